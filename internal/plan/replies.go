package plan

import (
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// RepliesReason says how many replies wait, and how to read them.
func RepliesReason(address string, replies int) string {
	if replies == 1 {
		return "1 reply waits for you; read it with " + ThreadsCommand(address)
	}
	return fmt.Sprintf("%d replies wait for you; read them with %s", replies, ThreadsCommand(address))
}

// ThreadsCommand returns the command that shows the replies on an entry's pull request.
func ThreadsCommand(address string) string {
	var a pr.Address
	if a.UnmarshalText([]byte(address)) == nil {
		address = a.Short()
	}
	return "`mergelens threads " + address + "`"
}

// Replies counts those of all entries.
func (p Plan) Replies() (n int) {
	for _, e := range slices.Concat(p.Changes, p.Unchanged) {
		n += e.Replies
	}
	return n
}

func (e *Entry) setReplies(c pr.Conversation) {
	e.Waiting = c.Unanswered()
	e.Replies = len(e.Waiting)
}

// HasFindings reports whether the record or the forge shows a posted finding, which the
// author could answer.
func HasFindings(p pr.PullRequest, r pr.Record) bool {
	return len(outcome.Posted(r)) > 0 || slices.ContainsFunc(p.Reviews, func(review pr.Review) bool {
		asThread := []pr.Thread{{Remarks: []pr.Remark{{Own: true, Body: review.Body}}}}
		return !review.Unsent && isOurs(review.Body) && (review.Inline > 0 || len(comment.Recall(asThread)) > 0)
	})
}

// explainReplies ends the reason of each entry that has replies with the next step.
func explainReplies(entries []Entry) {
	for i, e := range entries {
		if e.Replies > 0 {
			entries[i].Reason += "; " + RepliesReason(e.Address, e.Replies)
		}
	}
}

// addWaiting gives the entries of an account the replies that were seen in earlier runs. It
// adds one for each pull request that has replies, and that this run had no cause to read.
func (a *accountPlanner) addWaiting(entries []Entry) []Entry {
	for _, r := range a.account.Waiting {
		address := r.Address.String()
		switch i := slices.IndexFunc(entries, func(e Entry) bool { return e.Address == address }); {
		case i >= 0 && (entries[i].Case == nil || entries[i].Case.Unread):
			entries[i].setReplies(r.Conversation)
		case i < 0 && a.covers(r.Address):
			e := a.leftAlone(address, UpToDate, "no change was seen")
			e.Title, e.URL, e.Head, e.Unseen = r.Title, r.URL, r.Head, true
			e.setReplies(r.Conversation)
			entries = append(entries, e)
		}
	}
	return entries
}

// AnswersDue returns the findings whose last reply has no drafted answer yet, if the
// settings ask for one and attempts are left.
func (c *Case) AnswersDue() []outcome.Finding {
	return slices.DeleteFunc(c.undraftedAnswers(), func(f outcome.Finding) bool {
		_, affordable := c.AnswerBudget(f.Thread.Question())
		return !affordable || c.tooBusy(f.Thread) || len(c.Record.AnswerFailures(c.PullRequest.Head, f.Thread.Question())) >= c.Limits.Attempts
	})
}

func (c *Case) undraftedAnswers() []outcome.Finding {
	repo := c.Repository
	if repo.Replies != spec.RepliesDraft || repo.OnlyReviews() || c.PullRequest.State != pr.Open {
		return nil
	}
	return slices.DeleteFunc(outcome.Posted(c.Record), func(f outcome.Finding) bool {
		// A push alone pays for no second answer to the same reply.
		drafted := slices.ContainsFunc(c.Record.Answers, func(a pr.Answer) bool { return a.Question() == f.Thread.Question() })
		return drafted || f.Outcome == pr.FindingWithdrawn || !c.Record.NeedsAnswer(f.Thread)
	})
}

// MayDraftAnswers checks that answers are due, and that nothing stands in their way. It
// has no Detail if none is wanted.
func (c *Case) MayDraftAnswers() Condition {
	const name = "an answer is due"
	switch pause := c.Repository.Pause; {
	case c.SkipUpkeep || c.ReleaseHeld || len(c.undraftedAnswers()) == 0:
		return fails(name, UpToDate, "")
	case len(c.AnswersDue()) == 0 && c.tooBusy(c.undraftedAnswers()[0].Thread):
		return fails(name, Deferred, "the thread keeps changing; "+c.draftCommand()+" drafts one")
	case len(c.AnswersDue()) == 0:
		return fails(name, Blocked, "gave up after failed attempts; "+c.draftCommand()+" tries again")
	case !c.WithinAnswerShare().Holds:
		return c.WithinAnswerShare()
	case pause.Lasts(c.Now):
		return fails(name, Deferred, c.Repository.Recipient+" is "+PausedReason(pause, c.Now))
	default:
		return c.WithinDailyLimits(c.Today)
	}
}

// orAnswer turns an entry that is left alone into the change that drafts answers, if any are due.
func (c *Case) orAnswer(e Entry) Entry {
	if may := c.MayDraftAnswers(); !may.Holds {
		if may.Detail != "" {
			e.Reason += "; no answer is drafted: " + may.Detail
		}
		return e
	}
	e = c.entry()
	var questions []string
	for _, f := range c.AnswersDue() {
		questions = append(questions, fmt.Sprint(f.Thread.Question()))
	}
	room, _ := c.answerShareLeft()
	e.Action, e.ModelRuns, e.Questions = Answer, min(len(questions), room), pr.DigestOf(questions...)
	if e.Reason = "draft 1 answer, and hold it for you"; e.ModelRuns > 1 {
		e.Reason = fmt.Sprintf("draft %d answers, and hold them for you", e.ModelRuns)
	}
	return e
}

// ClearableRequests names the open requests that a reply in a thread may take off the forge.
// They are those for teams, since a provider still shows a direct request after a reply.
func (c *Case) ClearableRequests() (requests []pr.Digest) {
	for _, r := range c.requests() {
		if r.Team != "" {
			requests = append(requests, pr.DigestOf(r.ID))
		}
	}
	return requests
}

// owed returns the requests that the forge cleared because of a reply of ours, and that
// nothing else has ended.
func (c *Case) owed() (requests []pr.Digest) {
	for _, reply := range c.Record.Posts {
		if reply.Status != pr.Replied || len(reply.Requests) == 0 ||
			slices.ContainsFunc(c.handReviews(), func(r pr.Review) bool { return r.At.After(reply.SentAt) && (r.Body != "" || r.Verdict != pr.NoVerdict) }) {
			continue
		}
		for _, request := range reply.Requests {
			answers := func(p pr.Post) bool { return slices.Contains(p.Requests, request) }
			ended := slices.ContainsFunc(c.PullRequest.EndedRequests, func(id string) bool { return pr.DigestOf(id) == request })
			if !ended && !slices.ContainsFunc(c.posts(), answers) && !slices.Contains(requests, request) {
				requests = append(requests, request)
			}
		}
	}
	return requests
}
