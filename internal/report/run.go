// Package report says what a run did. Its subpackages keep, log and announce that.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// How many reports are kept, and for how long.
const (
	MaxDays    = 30
	MaxReports = 100
)

// A LogEntry is one line of the log. Any of its text may be untrusted.
type LogEntry struct {
	Time    time.Time      `json:"time"`
	Level   string         `json:"level"`
	Event   string         `json:"event"`
	Run     pr.ID          `json:"run"`
	Address string         `json:"address,omitempty"`
	Details map[string]any `json:"details,omitempty"` // strings, numbers and booleans
}

// A Run is one apply, as reports and notifications tell of it. It holds no code
// and no findings.
type Run struct {
	ID        pr.ID     `json:"id"`
	Workspace string    `json:"workspace"` // its path; empty if none was found
	Scheduled bool      `json:"scheduled"`
	Partial   bool      `json:"partial,omitempty"` // it looked at only some of the workspace
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at"`
	Error     string    `json:"error,omitempty"` // why the run could not start, or go on
	Items     []Item    `json:"items"`
	Usage     pr.Usage  `json:"usage,omitzero"`

	// Unanswered pull requests have our review, and wait for the user's own verdict.
	Unanswered  []pr.Subject `json:"unanswered,omitempty"`
	LastGoodRun time.Time    `json:"last_good_run,omitzero"`
}

// An Item is what a run did about a pull request, a repository, an account or the
// schedule, or why it left it alone. Its title and reason are untrusted text.
type Item struct {
	Kind    Kind   `json:"kind"`
	Address string `json:"address"`
	Account string `json:"account,omitempty"`
	Title   string `json:"title,omitempty"`
	URL     string `json:"url,omitempty"` // of the review, or else of the pull request
	Result  string `json:"result"`        // as in the output of apply
	Reason  string `json:"reason,omitempty"`
	// Subject changes when what the item is about does, as with a new head or draft, and not
	// with the wording of Reason.
	Subject pr.Digest `json:"subject"`
	// DraftPage is the path of a page that shows its draft. It is set only to draw a report.
	DraftPage string `json:"-"`
}

// Kind sorts items by what they mean to the user.
type Kind string

// The kinds, the most urgent first.
const (
	Failure   Kind = "failure"   // it failed, or is blocked
	Attention Kind = "attention" // a draft waits for the user
	Reply     Kind = "reply"     // somebody has answered a comment of ours
	Reviewed  Kind = "reviewed"  // a review was posted
	Offline   Kind = "offline"   // a forge or a model could not be reached, which may pass
	Upkeep    Kind = "upkeep"    // a record was adopted or retired, or the schedule changed
	Quiet     Kind = "quiet"     // left alone, and nothing is needed
)

// Add tells of a plan, and of the outcomes of its changes, in the same order.
func (r *Run) Add(p plan.Plan, outcomes []plan.Outcome) {
	for i, o := range outcomes {
		e := p.Changes[i]
		if o.Draft != nil {
			e.Draft = o.Draft.ID
		}
		e.URL, e.Reason = cmp.Or(o.URL, e.URL), o.Reason
		r.Items = append(r.Items, newItem(e, kindOfOutcome(o), string(o.Result)))
		r.Usage = r.Usage.Plus(o.Usage)
	}
	for _, e := range p.Unchanged {
		r.Items = append(r.Items, newItem(e, kindOfEntry(e), string(e.Status)))
	}
	for _, e := range slices.Concat(p.Changes, p.Unchanged) {
		for _, reply := range e.Waiting {
			r.Items = append(r.Items, replyItem(e, reply))
		}
	}
	order := []Kind{Failure, Attention, Reply, Reviewed, Offline, Upkeep, Quiet}
	slices.SortStableFunc(r.Items, func(a, b Item) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
}

func newItem(e plan.Entry, kind Kind, result string) Item {
	subject := pr.DigestOf(string(kind), string(e.Head), string(e.Draft))
	if kind == Failure {
		// Giving up on a head is news, though its failing was told already.
		subject = pr.DigestOf(result, string(e.Head))
	}
	return Item{
		Kind: kind, Address: e.Address, Account: e.Account, Title: e.Title, URL: e.URL,
		Result: result, Reason: e.Reason, Subject: subject,
	}
}

// replyItem leaves out the reply's words, since they may quote code.
func replyItem(e plan.Entry, reply pr.Remark) Item {
	return Item{
		Kind: Reply, Address: e.Address, Account: e.Account, Title: e.Title, URL: cmp.Or(reply.URL, e.URL), Result: "unanswered",
		Reason:  fmt.Sprintf("%s replied; read it with %s", cmp.Or(reply.Author, "somebody"), plan.ThreadsCommand(e.Address)),
		Subject: pr.DigestOf(reply.ID, reply.Author, reply.At.UTC().String()),
	}
}

func kindOfOutcome(o plan.Outcome) Kind {
	switch {
	case o.Passing:
		return Offline
	case o.Result == plan.Failed || o.Result == plan.Result(plan.Blocked):
		return Failure
	case o.Result == plan.Pending || o.Result == plan.Result(plan.Held):
		return Attention
	case o.Result == plan.Posted:
		return Reviewed
	default:
		return Upkeep
	}
}

func kindOfEntry(e plan.Entry) Kind {
	switch {
	case e.Status == plan.Blocked:
		return Failure
	case e.Status == plan.Held && e.Draft != "":
		return Attention
	case e.Status == plan.Deferred && e.Case == nil:
		return Offline
	default:
		return Quiet
	}
}

// HasNews reports whether a run did or spent something, or met with an item that
// the run before it did not.
func (r Run) HasNews(previous Run) bool {
	if r.Error != "" && r.Error != previous.Error || r.Usage != (pr.Usage{}) {
		return true
	}
	known := map[Item]bool{}
	for _, item := range previous.Items {
		known[item.withoutWording()] = true
	}
	return slices.ContainsFunc(r.Items, func(item Item) bool {
		return item.Kind == Reviewed || item.Kind == Upkeep || item.Kind != Quiet && !known[item.withoutWording()]
	})
}

// withoutWording returns what makes two items the same.
func (i Item) withoutWording() Item {
	return Item{Kind: i.Kind, Address: i.Address, Account: i.Account, Subject: i.Subject}
}

// Of returns the items of one kind.
func (r Run) Of(kind Kind) []Item {
	return slices.DeleteFunc(slices.Clone(r.Items), func(item Item) bool { return item.Kind != kind })
}

// Summary says in a line what came of a run, as in "1 failed, 2 reviewed".
func (r Run) Summary() string {
	var parts []string
	if r.Error != "" {
		parts = append(parts, "stopped by an error")
	}
	for _, k := range []struct {
		kind  Kind
		words string
	}{
		{Failure, "failed or blocked"},
		{Attention, "waiting for you"},
		{Reply, "to answer"},
		{Reviewed, "reviewed"},
		{Offline, "unreachable"},
	} {
		if n := len(r.Of(k.kind)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, k.words))
		}
	}
	counts := map[string]int{}
	for _, item := range r.Of(Upkeep) {
		counts[item.upkeepWords()]++
	}
	for _, words := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[words], words))
	}
	if len(parts) == 0 {
		return "nothing to do"
	}
	return strings.Join(parts, ", ")
}

// upkeepWords says what happened to an item of the kind Upkeep.
func (i Item) upkeepWords() string {
	switch plan.Result(i.Result) {
	case plan.Retired:
		return i.Reason // "merged" or "closed"
	case plan.Adopted:
		return "already reviewed"
	case plan.Scheduled, plan.Removed:
		return "schedule change"
	default:
		return strings.ReplaceAll(i.Result, "_", " ")
	}
}
