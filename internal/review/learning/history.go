package learning

import (
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// maxHistory is how many lessons and declined proposals a History keeps.
const maxHistory = 1000

// A History is what earlier runs have read and proposed for one repository. With it, the
// same evidence is not paid for again, and a declined proposal does not come back.
type History struct {
	Studied  []pr.Digest `json:"studied"`
	Open     []offer     `json:"open"` // neither accepted nor declined
	Declined []refusal   `json:"declined"`
}

// An offer is a proposal that names its evidence, and so holds none of that text.
type offer struct {
	Add      string      `json:"add"`
	Remove   []string    `json:"remove"`
	Why      string      `json:"why"`
	Evidence []pr.Digest `json:"evidence"`
}

type refusal struct {
	Change   pr.Digest   `json:"change"`
	Evidence []pr.Digest `json:"evidence"`
}

func changeOf(add string, remove []string) pr.Digest {
	return pr.DigestOf(append([]string{add}, remove...)...)
}

func digestsOf(lessons []pr.Lesson) []pr.Digest {
	digests := make([]pr.Digest, len(lessons))
	for i, l := range lessons {
		digests[i] = pr.DigestOf(string(l.Address.Number), string(l.ID), string(l.Kind))
	}
	return digests
}

func hasAll(all, some []pr.Digest) bool {
	return !slices.ContainsFunc(some, func(d pr.Digest) bool { return !slices.Contains(all, d) })
}

// HasStudied reports whether a model has read all of some lessons.
func (h *History) HasStudied(lessons []pr.Lesson) bool { return hasAll(h.Studied, digestsOf(lessons)) }

// NoteRun records what a model has read and proposed. It returns the proposals that are new to
// the user. One that rests only on the evidence of a declined one is taken for a rewording of that.
func (h *History) NoteRun(lessons []pr.Lesson, proposals []pr.Proposal) (fresh []pr.Proposal) {
	read := digestsOf(lessons)
	h.Studied = newest(append(slices.DeleteFunc(h.Studied, func(d pr.Digest) bool { return slices.Contains(read, d) }), read...))
	h.Open = slices.DeleteFunc(h.Open, func(o offer) bool { return hasAll(read, o.Evidence) }) // the model has judged these afresh
	for _, p := range proposals {
		change, evidence := changeOf(p.Add, p.Remove), digestsOf(p.Evidence)
		repeats := func(r refusal) bool { return r.Change == change || len(evidence) > 0 && hasAll(r.Evidence, evidence) }
		if !slices.ContainsFunc(h.Declined, repeats) {
			fresh, h.Open = append(fresh, p), append(h.Open, offer{Add: p.Add, Remove: p.Remove, Why: p.Why, Evidence: evidence})
		}
	}
	h.Open = newest(h.Open)
	return fresh
}

// Undecided returns the open proposals whose evidence is in a material, and whose line is not in force.
func (h *History) Undecided(m *Material) (proposals []pr.Proposal) {
	digests := digestsOf(m.Lessons)
	for _, o := range h.Open {
		if !hasAll(digests, o.Evidence) || o.Add != "" && slices.Contains(m.inForce, o.Add) {
			continue
		}
		p := pr.Proposal{Add: o.Add, Remove: o.Remove, Why: o.Why}
		for _, d := range o.Evidence {
			p.Evidence = append(p.Evidence, m.Lessons[slices.Index(digests, d)])
		}
		proposals = append(proposals, p)
	}
	return proposals
}

// NoteAnswer records that the user has accepted or declined a proposal.
func (h *History) NoteAnswer(p pr.Proposal, declined bool) {
	change := changeOf(p.Add, p.Remove)
	h.Open = slices.DeleteFunc(h.Open, func(o offer) bool { return changeOf(o.Add, o.Remove) == change })
	if declined {
		h.Declined = newest(append(h.Declined, refusal{Change: change, Evidence: digestsOf(p.Evidence)}))
	}
}

func newest[T any](list []T) []T { return list[max(0, len(list)-maxHistory):] }
