package pr

import (
	"slices"
	"strings"
	"time"
)

// A Record is one account's whole history with one pull request. Its lists are
// in the order in which things began.
type Record struct {
	Subject

	Attempts []Attempt `json:"attempts"`
	Drafts   []Draft   `json:"drafts"`
	Posts    []Post    `json:"posts"`
	Answers  []Answer  `json:"answers,omitempty"`

	Conversation Conversation `json:"conversation,omitzero"`
	// Numbers are those that posted findings have been given. The state adds to them, and never changes one.
	Numbers map[Digest]int `json:"numbers,omitempty"`
}

// A Subject is the pull request that a record is about, as it was last seen.
type Subject struct {
	Ref

	Account    string    `json:"account"`
	Head       Commit    `json:"head"`
	BaseBranch string    `json:"base_branch,omitempty"`
	Title      string    `json:"title"`
	URL        string    `json:"url,omitempty"`
	UpdatedAt  time.Time `json:"updated_at"`
	RetiredAt  time.Time `json:"retired_at,omitzero"`
	// PostsAtWithdrawal is how many posts there were when it was last seen without a
	// request. Where requests have no ids, only later posts answer an open one.
	PostsAtWithdrawal int `json:"posts_at_withdrawal,omitempty"`
	// SeenHead is the head that the user last opened in the inbox. Saving a record leaves it as it is.
	SeenHead Commit `json:"seen_head,omitempty"`
}

// ProvisionalKey keys an imported record until the forge has shown its ids.
func ProvisionalKey(account string, a Address) Key {
	return Key{Host: a.Host, UserID: provisional + account, RepoID: provisional + a.Fold().Repo, Number: a.Number}
}

const provisional = "by name: "

// IsProvisional reports whether ProvisionalKey made k.
func (k Key) IsProvisional() bool { return strings.HasPrefix(k.RepoID, provisional) }

// An Attempt is one try at drafting a review or an answer.
type Attempt struct {
	ID        ID        `json:"id"`
	Head      Commit    `json:"head"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	Outcome   Outcome   `json:"outcome"`
	Error     string    `json:"error,omitempty"`
	Replace   bool      `json:"replace,omitempty"` // failures are counted afresh from here
	Origin    Origin    `json:"origin"`
	// TooLarge is set if the diff was refused for its size.
	TooLarge *Size `json:"too_large,omitempty"`
	// Question is set if the attempt was at an answer.
	Question Question `json:"question,omitzero"`
}

// A Size is how much of a diff is for a model to read.
type Size struct {
	Lines   int    `json:"lines"`
	Counted Digest `json:"counted"` // names the diff and the settings that it was counted under
}

// An Outcome says how an attempt ended.
type Outcome string

// The outcomes of an attempt.
const (
	Unfinished Outcome = "unfinished" // still running, or its process was killed
	Drafted    Outcome = "drafted"
	Failed     Outcome = "failed"
	Excused    Outcome = "excused"   // it stopped before a model began, and counts against no limit
	CutShort   Outcome = "cut_short" // an outage or an interrupt stopped a model at work
)

// A Post is the journal of sending one review, verdict or reply to the forge.
type Post struct {
	ID       ID         `json:"id"`
	Draft    ID         `json:"draft,omitempty"` // empty if it was adopted
	Head     Commit     `json:"head"`
	Requests []Digest   `json:"requests,omitempty"` // those that it answers
	Baseline Baseline   `json:"baseline,omitzero"`
	Override *Override  `json:"override,omitempty"`
	Unsent   bool       `json:"unsent,omitempty"` // it is left for the user to finish on the forge
	Text     Text       `json:"text"`             // exactly as it is sent
	Status   PostStatus `json:"status"`
	Note     string     `json:"note,omitempty"`
	URL      string     `json:"url,omitempty"`
	Reply    *Reply     `json:"reply,omitempty"` // set if the post is a reply, and no review

	// These name findings: those whose comments are known to have landed one by one,
	// those moved into the summary, and the one that the last write was about.
	Placed  []Digest `json:"placed,omitempty"`
	Folded  []Digest `json:"folded,omitempty"`
	Writing Digest   `json:"writing,omitempty"`

	// Failures say why its writes have failed since it last got further. Those that were
	// the account's fault, or fell in an outage of the whole forge, are left out.
	Failures []string `json:"failures,omitempty"`

	RequestedAt time.Time `json:"requested_at,omitzero"` // of the oldest request that it answers, if the forge says
	SentAt      time.Time `json:"sent_at"`               // when the last write began
	FailedAt    time.Time `json:"failed_at,omitzero"`    // when that write was seen to fail
}

// PostStatus says what is known of a post.
type PostStatus string

// The statuses of a post.
const (
	InFlight  PostStatus = "in_flight" // it may or may not be on the forge
	Posted    PostStatus = "posted"
	Adopted   PostStatus = "adopted"   // found on the forge, with no journal
	Abandoned PostStatus = "abandoned" // not on the forge, and not to be sent again
)

// Landed reports whether the post is known to have reached the forge.
func (p Post) Landed() bool {
	return p.Status == Posted || p.Status == Adopted
}

// A Spend is what a period's reviews have used of the limits.
type Spend struct {
	Reviews int     `json:"reviews"` // started, but for the excused ones
	USD     float64 `json:"usd"`
}

// Exists reports whether anything has been recorded.
func (r Record) Exists() bool {
	return r.Key != Key{}
}

// InFlight returns the post whose outcome is not known yet.
func (r Record) InFlight() (Post, bool) {
	return last(r.Posts, func(p Post) bool { return p.Status == InFlight })
}

// Draft returns the draft with an id.
func (r Record) Draft(id ID) (Draft, bool) {
	return last(r.Drafts, func(d Draft) bool { return d.ID == id })
}

// Newest returns the last draft made, which supersedes all others.
func (r Record) Newest() (Draft, bool) {
	return last(r.Drafts, func(Draft) bool { return true })
}

// IsDiscarded reports whether the user has discarded the draft of a head. A draft that they
// start afterwards does not take that back, since it asks for no review.
func (r Record) IsDiscarded(head Commit) bool {
	d, _ := last(r.Drafts, func(d Draft) bool { return d.Head == head && (!d.Unreviewed || !d.Waits()) })
	return d.Status == Discarded
}

// Tries returns the attempts at a head's review since it was last drafted or started afresh.
func (r Record) Tries(head Commit) []Attempt { return r.tries(head, Question{}) }

// AnswerFailures is to an answer what Failures is to a review.
func (r Record) AnswerFailures(head Commit, q Question) []Attempt {
	return slices.DeleteFunc(r.tries(head, q), func(a Attempt) bool { return a.Outcome == Excused })
}

func (r Record) tries(head Commit, q Question) []Attempt {
	var tries []Attempt
	for _, a := range r.Attempts {
		switch {
		case a.Head != head || a.Question != q:
		case a.Outcome == Drafted || a.Outcome == Answered:
			tries = nil
		case a.Replace:
			tries = []Attempt{a}
		default:
			tries = append(tries, a)
		}
	}
	return tries
}

// Failures returns those of Tries that count against the limit. A killed run cannot
// record how it ended, so an unfinished attempt counts.
func (r Record) Failures(head Commit) []Attempt {
	return slices.DeleteFunc(r.Tries(head), func(a Attempt) bool { return a.Outcome == Excused })
}

// FailedWrites returns the Failures of all the posts of a draft.
func (r Record) FailedWrites(draft ID) []string {
	var failures []string
	for _, p := range r.Posts {
		if p.Draft == draft {
			failures = append(failures, p.Failures...)
		}
	}
	return failures
}

// Remembered returns the findings that must not be raised again: those that were
// published, and those that the user dropped. One that was withdrawn counts as dropped.
func (r Record) Remembered() []Finding {
	var findings []Finding
	withdrawn := r.Withdrawn()
	for _, d := range r.Drafts {
		published := slices.ContainsFunc(r.Posts, func(p Post) bool { return p.Draft == d.ID && p.Landed() && !p.Unsent })
		for _, f := range d.Findings {
			if f.Dropped || published && f.Placement != Withheld {
				f.Dropped = f.Dropped || withdrawn[f.ID]
				findings = append(findings, f)
			}
		}
		findings = append(findings, d.DroppedEarlier()...)
	}
	return findings
}

func last[T any](items []T, matches func(T) bool) (found T, ok bool) {
	for _, item := range slices.Backward(items) {
		if matches(item) {
			return item, true
		}
	}
	return found, false
}

// WasSeen reports whether the user is known to have had the draft in front of them.
func (d Draft) WasSeen() bool { return d.Seen || d.Status == Edited }

// Waits reports whether the draft is neither posted nor discarded.
func (d Draft) Waits() bool { return d.Status != Sent && d.Status != Discarded }

// Mistakable returns the draft that the user may take d for: one that they saw or
// edited, and that d has replaced without their seeing it.
func (r Record) Mistakable(d Draft) (Draft, bool) {
	if d.WasSeen() {
		return Draft{}, false
	}
	for _, earlier := range slices.Backward(r.draftsBefore(d)) {
		// A draft that was meant to be shown counts, in case the showing went unrecorded.
		if earlier.Waits() && (earlier.WasSeen() || earlier.Previewed || earlier.Status == Declined) {
			return earlier, true
		}
		if earlier.Seen {
			break // the user saw it, and it was posted or discarded
		}
	}
	return Draft{}, false
}

// SawOther returns the head that the user last read or acted on, if they are not known
// to have seen this one.
func (r Record) SawOther(head Commit) (Commit, bool) {
	seen := r.SeenHeads()
	if len(seen) == 0 || slices.Contains(seen, head) {
		return "", false
	}
	return seen[len(seen)-1], true
}

// SeenHeads returns the heads that the user is known to have read or acted on.
func (r Record) SeenHeads() (seen []Commit) {
	for _, d := range r.Drafts {
		if d.WasSeen() {
			seen = append(seen, d.Head)
		}
	}
	if r.SeenHead != "" {
		seen = append(seen, r.SeenHead)
	}
	for _, p := range r.Posts {
		if p.Override != nil || p.Status == Given {
			seen = append(seen, p.Head)
		}
	}
	return seen
}

// draftsBefore returns all drafts if the record was read before d was made.
func (r Record) draftsBefore(d Draft) []Draft {
	if i := slices.IndexFunc(r.Drafts, func(other Draft) bool { return other.ID == d.ID }); i >= 0 {
		return r.Drafts[:i]
	}
	return r.Drafts
}

// HasUnsentEdit reports whether the user has edited a draft, or opened one in the inbox,
// since the last one that was posted or discarded.
func (r Record) HasUnsentEdit() bool {
	d, ok := last(r.Drafts, func(d Draft) bool { return d.Status == Edited || d.Seen && d.Head == r.SeenHead || !d.Waits() })
	return ok && d.Waits()
}
