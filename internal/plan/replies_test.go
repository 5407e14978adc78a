package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// disputed is a reviewed pull request with one unanswered reply, under replies = "draft".
func disputed() *plan.Case {
	c := &plan.Case{Repository: repository("me", "acme/api"), PullRequest: requested("acme/api", "1", time.Hour), Limits: limits, Now: now}
	c.Repository.Replies, c.PullRequest.Requests = spec.RepliesDraft, nil
	c.Record = pr.Record{
		Subject: pr.Subject{Ref: c.PullRequest.Ref},
		Drafts:  []pr.Draft{{ID: "d", Head: head, Status: pr.Sent, Content: pr.Content{Findings: []pr.Finding{{ID: "f", Placement: pr.Inline}}}}},
		Posts:   []pr.Post{{ID: "p", Draft: "d", Head: head, Status: pr.Posted}},
		Conversation: pr.Conversation{State: pr.Open, Head: head, Threads: []pr.FindingThread{
			{Finding: "f", ID: "t", Replies: []pr.Remark{{ID: "1", Author: "author"}}},
		}},
	}
	return c
}

func TestWhatAReplyLeadsTo(t *testing.T) {
	says := func(r pr.Remark) step {
		return func(c *plan.Case) {
			c.Record.Conversation.Threads[0].Replies = append(c.Record.Conversation.Threads[0].Replies, r)
		}
	}
	answer := func(status pr.DraftStatus) step {
		return func(c *plan.Case) {
			c.Record.Answers = []pr.Answer{{Finding: "f", Answers: "1", Head: head, Status: status}}
		}
	}
	reply := func(status pr.PostStatus, requests ...pr.Digest) step {
		return func(c *plan.Case) {
			post := pr.Post{ID: "r", Head: c.PullRequest.Head, Status: status, Requests: requests, Reply: &pr.Reply{Finding: "f"}}
			c.Record.Posts = append(c.Record.Posts, post)
		}
	}
	pushed := func(c *plan.Case) { c.PullRequest.Head, c.Record.Conversation.Head = oldHead, oldHead }
	merged := func(c *plan.Case) { c.PullRequest.State = pr.Merged }
	fails := func(c *plan.Case) {
		c.Record.Attempts = append(c.Record.Attempts, pr.Attempt{Head: head, Outcome: pr.Failed, Question: pr.Question{Finding: "f", Remark: "1"}})
	}
	paid := func(finding pr.Digest, remark string) step {
		return func(c *plan.Case) {
			c.Record.Attempts = append(c.Record.Attempts, pr.Attempt{
				StartedAt: now, Outcome: pr.Answered, Question: pr.Question{Finding: finding, Remark: remark}, Origin: pr.Origin{Usage: pr.Usage{USD: 1}},
			})
		}
	}
	const notDrafted = "up_to_date: already reviewed at aaaaaaa; no answer is drafted: "
	own := says(pr.Remark{ID: "2", Own: true})
	for name, test := range map[string]struct {
		steps   []step
		want    string // the start of "action or status: reason"
		replies int
	}{
		"an answer is drafted":  {nil, "answer: draft 1 answer", 1},
		"it is only shown":      {[]step{func(c *plan.Case) { c.Repository.Replies = spec.RepliesShow }}, "up_to_date", 1},
		"resolved":              {[]step{func(c *plan.Case) { c.Record.Conversation.Threads[0].Resolved = true }}, "up_to_date", 0},
		"answered by hand":      {[]step{own}, "up_to_date", 0},
		"a bot has the last":    {[]step{own, says(pr.Remark{ID: "3", Bot: true})}, "up_to_date", 0},
		"an answer is held":     {[]step{answer(pr.Manual)}, "up_to_date", 1},
		"held, then a push":     {[]step{answer(pr.Manual), pushed}, "skipped", 1},
		"held, then a bot":      {[]step{answer(pr.Manual), says(pr.Remark{ID: "2", Bot: true, Body: "Beep."})}, "up_to_date", 1},
		"a busy thread":         {[]step{paid("f", "x"), paid("f", "y")}, notDrafted + "the thread keeps changing", 1},
		"busy, and answered":    {[]step{paid("f", "x"), paid("f", "y"), says(pr.Remark{ID: "2", Own: true, At: now}), says(pr.Remark{ID: "3"})}, "answer", 1},
		"its share of runs":     {slices.Repeat([]step{paid("g", "x")}, 10), notDrafted + "this pull request's answers", 1},
		"its share of dollars":  {[]step{paid("g", "x"), func(c *plan.Case) { c.Limits.USDPerDay = 4 }}, notDrafted + "this pull request's answers", 1},
		"discarded":             {[]step{answer(pr.Discarded)}, "up_to_date", 1},
		"discarded, then more":  {[]step{answer(pr.Discarded), says(pr.Remark{ID: "2"})}, "answer", 2},
		"the day is used up":    {[]step{func(c *plan.Case) { c.Today.Reviews = 40 }}, "up_to_date: already reviewed at aaaaaaa; no answer is drafted: reviews_per_day", 1},
		"paused":                {[]step{func(c *plan.Case) { c.Repository.Pause.Until = now.Add(time.Hour) }}, "up_to_date", 1},
		"attempts are used up":  {[]step{fails, fails, fails}, "up_to_date: already reviewed at aaaaaaa; no answer is drafted: gave up", 1},
		"a reply is in flight":  {[]step{reply(pr.InFlight), merged}, "resume: a reply was interrupted", 0},
		"a reply is no review":  {[]step{pushed, own, reply(pr.Replied), trigger(spec.OnOpen)}, "review", 0},
		"it cleared a request":  {[]step{pushed, own, reply(pr.Replied, "request")}, "review: requested before your reply", 0},
		"that one was answered": {[]step{pushed, own, reply(pr.Replied, "request"), func(c *plan.Case) { c.Record.Posts[0].Requests = c.Answers() }}, "skipped", 0},
		"merged":                {[]step{merged}, "retire", 0},
		"the last read failed":  {[]step{merged, func(c *plan.Case) { c.ThreadsErr = errors.New("read the threads") }}, "deferred", 0},
	} {
		c := disputed()
		for _, step := range test.steps {
			step(c)
		}
		e := c.Decide()
		if got := string(e.Action) + string(e.Status) + ": " + e.Reason; !strings.HasPrefix(got, test.want) || e.Replies != test.replies {
			t.Errorf("%s: got %q with %d replies, want %q with %d", name, got, e.Replies, test.want, test.replies)
		}
	}
}

func TestAReviewGetsTheDaysLastPlaceBeforeAnAnswer(t *testing.T) {
	c := disputed()
	a := account("me", c.PullRequest, requested("acme/api", "2", time.Minute))
	a.Repositories, a.Records = []*plan.Repository{c.Repository}, map[pr.Key]pr.Record{c.PullRequest.Key: c.Record}
	a.Account = c.Repository.Account
	for spent, want := range map[int]string{38: "[review answer]", 39: "[review]"} {
		var got []plan.Action
		for _, e := range plan.Make(plan.Input{Now: now, Limits: limits, Today: pr.Spend{Reviews: spent}, Accounts: []plan.Account{a}}).Changes {
			got = append(got, e.Action)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("after %d reviews: got %v, want %s", spent, got, want)
		}
	}
}
