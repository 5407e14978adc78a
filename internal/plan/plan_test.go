package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
)

var (
	now     = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	head    = pr.Commit(strings.Repeat("a", 40))
	oldHead = pr.Commit(strings.Repeat("b", 40))
	limits  = spec.Limits{ReviewsPerDay: 40, Attempts: 3}
)

func repository(user, name string) *plan.Repository {
	return &plan.Repository{Access: plan.Access{Recipient: "claude", Consent: "yes"}, Repository: &spec.Repository{
		Name: name, Account: &spec.Account{User: user, Host: "forge"}, Reviewer: &spec.Reviewer{}, Settings: spec.DefaultSettings(),
	}}
}

func requested(repo string, number pr.Number, age time.Duration) pr.PullRequest {
	return pr.PullRequest{
		Ref:   pr.Ref{Address: pr.Address{Host: "forge", Repo: repo, Number: number}, Key: pr.Key{RepoID: repo, Number: number}},
		State: pr.Open, Author: "Author", Head: head, Base: "base", UpdatedAt: now.Add(-age), Additions: 120, Deletions: 8,
		Requests: []pr.Request{{ID: "request", At: now.Add(-2 * time.Hour)}},
	}
}

// ours is a summary as the forge shows it.
func ours(on pr.Commit, request string) pr.Review {
	marker := comment.Marker{Head: on, Post: pr.NewID(), Requests: []pr.Digest{pr.DigestOf(request)}}
	return pr.Review{Body: comment.Mark(pr.Text{Summary: "Review"}, marker).Summary, Commit: on, At: now}
}

func ourComment() string {
	return comment.Mark(pr.Text{Comments: []pr.Comment{{Body: "Fault"}}}, comment.Marker{Head: head, Post: pr.NewID()}).Comments[0].Body
}

// A step changes a case.
type step func(c *plan.Case)

func shows(r pr.Review) step {
	return func(c *plan.Case) { c.PullRequest.Reviews = append(c.PullRequest.Reviews, r) }
}

func adopted(c *plan.Case) { c.Record.Posts = c.Unrecorded() }

func withdrawn(c *plan.Case) { c.PullRequest.Requests = nil }

func blind(c *plan.Case) { c.PullRequest.Requests = []pr.Request{{}} }

func replace(c *plan.Case) { c.Replace = true }

func trigger(t spec.Trigger) step { return func(c *plan.Case) { c.Repository.Trigger = t } }

func drafted(status pr.DraftStatus) step {
	return func(c *plan.Case) {
		c.Record.Drafts = []pr.Draft{{ID: "d", Head: head, Base: "base", MergeBase: "fork", Status: status, Settings: c.Repository.Digest()}}
	}
}

func baseMoved(mergeBase pr.Commit) step {
	return func(c *plan.Case) { c.PullRequest.Base, c.MergeBase = "moved", mergeBase }
}

func tried(on pr.Commit, outcomes ...pr.Outcome) step {
	return func(c *plan.Case) {
		for _, o := range outcomes {
			c.Record.Attempts = append(c.Record.Attempts, pr.Attempt{Head: on, Outcome: o, Error: "it crashed", Origin: pr.Origin{Usage: pr.Usage{USD: 1}}})
		}
	}
}

func counted(lines, limit int) step {
	return func(c *plan.Case) {
		c.Repository.MaxChangedLines = limit
		c.Record.Attempts = []pr.Attempt{{Head: head, Outcome: pr.Excused, TooLarge: new(c.Size(lines))}}
	}
}

func TestDecide(t *testing.T) {
	byHand := func(on pr.Commit, ago time.Duration, body string) step {
		return shows(pr.Review{Commit: on, At: now.Add(-ago), Body: body})
	}
	unsent := func(bodies ...string) step {
		return shows(pr.Review{Unsent: true, Inline: len(bodies), InlineBodies: bodies})
	}
	thrice := tried(head, pr.Failed, pr.Failed, pr.Failed)
	for name, test := range map[string]struct {
		steps        []step
		want, reason string
	}{
		"requested":              {nil, "review", "requested 2 h ago, +120 -8"},
		"reviewed, state lost":   {[]step{shows(ours(head, "request"))}, "adopt", ""},
		"reviewed":               {[]step{shows(ours(head, "request")), adopted}, "up_to_date", "already reviewed at aaaaaaa"},
		"same head, new request": {[]step{shows(ours(head, "earlier")), adopted}, "up_to_date", ""},
		"review deleted":         {[]step{shows(ours(head, "request")), adopted, func(c *plan.Case) { c.PullRequest.Reviews = nil }}, "up_to_date", ""},
		"still requested":        {[]step{shows(ours(oldHead, "request")), adopted}, "skipped", "not requested again; the old request is still open"},
		"requested again":        {[]step{shows(ours(oldHead, "earlier"))}, "review", ""},
		"answered by hand":       {[]step{byHand(oldHead, time.Hour, "Fine")}, "up_to_date", "yourself"},
		"asked after a hand one": {[]step{byHand(head, 3*time.Hour, "Fine")}, "review", ""},

		"blind, pushed":       {[]step{blind, shows(ours(oldHead, "")), adopted}, "skipped", "your removal"},
		"blind, removal seen": {[]step{blind, shows(ours(oldHead, "")), func(c *plan.Case) { c.Record.PostsAtWithdrawal = 1 }}, "review", ""},
		"a loose remark":      {[]step{shows(pr.Review{Loose: true, At: now, Body: "Hm."})}, "review", ""},

		"push, after a review":   {[]step{trigger(spec.OnPush), withdrawn, shows(ours(oldHead, "request"))}, "review", "pushed"},
		"push, never requested":  {[]step{trigger(spec.OnPush), withdrawn}, "skipped", "no review is requested"},
		"open":                   {[]step{trigger(spec.OnOpen), withdrawn}, "review", "open"},
		"open, reviewed by hand": {[]step{trigger(spec.OnOpen), withdrawn, byHand(head, 0, "Fine")}, "up_to_date", ""},
		"open, only replied":     {[]step{trigger(spec.OnOpen), withdrawn, byHand(head, 0, "")}, "review", ""},

		"draft pull request": {[]step{func(c *plan.Case) { c.PullRequest.Draft, c.Repository.Drafts = true, false }}, "skipped", "drafts = false"},
		"author":             {[]step{func(c *plan.Case) { c.Repository.SkipAuthors = []string{"author"} }}, "skipped", "skip_authors"},
		"label": {[]step{func(c *plan.Case) {
			c.PullRequest.Labels, c.Repository.SkipLabels = []string{"WIP"}, []string{"wip"}
		}}, "skipped", `"WIP"`},
		"stale":                      {[]step{func(c *plan.Case) { c.PullRequest.UpdatedAt = now.AddDate(0, 0, -31) }}, "skipped", "31 days ago"},
		"too large":                  {[]step{counted(128, 127)}, "blocked", "128 changed lines"},
		"limit raised":               {[]step{counted(128, 128)}, "review", ""},
		"large by the forge's count": {[]step{func(c *plan.Case) { c.Repository.MaxChangedLines = 127 }}, "review", ""},
		"large, then ignored":        {[]step{counted(128, 127), func(c *plan.Case) { c.Repository.Ignore = []string{"*.csv"} }}, "review", ""},

		"ready":               {[]step{drafted(pr.Ready)}, "post", ""},
		"ready, withdrawn":    {[]step{drafted(pr.Ready), withdrawn}, "skipped", ""},
		"base moved on":       {[]step{drafted(pr.Ready), baseMoved("fork")}, "post", ""},
		"merge base moved":    {[]step{drafted(pr.Ready), baseMoved("other")}, "review", ""},
		"declined":            {[]step{drafted(pr.Declined)}, "held", "draft show acme/api#1"},
		"made under manual":   {[]step{drafted(pr.Manual)}, "held", ""},
		"now manual":          {[]step{drafted(pr.Ready), func(c *plan.Case) { c.Repository.Post = spec.PostManual }}, "held", ""},
		"prompt changed":      {[]step{drafted(pr.Ready), func(c *plan.Case) { c.Repository.Prompt = "new" }}, "held", "settings changed"},
		"released":            {[]step{drafted(pr.Manual), withdrawn, func(c *plan.Case) { c.ReleaseHeld = true }}, "post", ""},
		"nothing to release":  {[]step{func(c *plan.Case) { c.ReleaseHeld = true }}, "skipped", "no draft to post"},
		"discarded":           {[]step{drafted(pr.Discarded)}, "skipped", "-replace"},
		"discarded, replaced": {[]step{drafted(pr.Discarded), withdrawn, replace}, "review", ""},

		"own unsent review": {[]step{unsent("Mine")}, "deferred", "unsent review"},
		"mixed with ours":   {[]step{unsent(ourComment(), "Mine")}, "deferred", ""},
		"empty":             {[]step{unsent()}, "deferred", ""},
		"our leftover":      {[]step{unsent(ourComment())}, "review", ""},

		"out of attempts":        {[]step{thrice}, "blocked", "it crashed"},
		"excused attempts":       {[]step{tried(head, pr.Failed, pr.Excused, pr.Excused)}, "review", "attempt 2 of 3"},
		"killed attempts":        {[]step{tried(head, pr.CutShort, pr.Unfinished, pr.Unfinished)}, "blocked", "attempt 3"},
		"pause of a wrong clock": {[]step{func(c *plan.Case) { c.Repository.Pause.Until = now.AddDate(30, 0, 0) }}, "review", ""},
		"pause, and -replace":    {[]step{replace, func(c *plan.Case) { c.Repository.Pause.Until = now.Add(time.Hour) }}, "review", ""},
		"pushed since":           {[]step{tried(oldHead, pr.Failed, pr.Failed, pr.Failed)}, "review", ""},
		"replaced since":         {[]step{thrice, replace}, "review", ""},
		"head's budget spent":    {[]step{tried(head, pr.Failed, pr.Excused), func(c *plan.Case) { c.Limits.USDPerReview = 2 }}, "blocked", "$2.00 is spent"},
		"day's budget spent":     {[]step{func(c *plan.Case) { c.Limits.USDPerDay, c.Today.USD = 5, 5.5 }}, "deferred", "usd_per_day = 5"},
		"reviewer paused":        {[]step{func(c *plan.Case) { c.Repository.Pause.Until = now.Add(time.Hour) }}, "deferred", "Mar 1 13:00"},
	} {
		t.Run(name, func(t *testing.T) {
			c := &plan.Case{Repository: repository("me", "acme/api"), PullRequest: requested("acme/api", "1", 0), Limits: limits, Now: now}
			for _, step := range test.steps {
				step(c)
			}
			e := c.Decide()
			if got := string(e.Action) + string(e.Status); got != test.want || !strings.Contains(e.Reason, test.reason) || e.Reason == "" {
				t.Errorf("got %s (%s), want %s (%s)", got, e.Reason, test.want, test.reason)
			}
		})
	}
}

func account(user string, pulls ...pr.PullRequest) plan.Account {
	a := plan.Account{
		Repositories: []*plan.Repository{repository(user, "a/busy"), repository(user, "a/quiet")},
		Seen:         providers.Observation{PullRequests: pulls},
	}
	a.Account = a.Repositories[0].Account
	return a
}

func names(entries []plan.Entry) []string {
	var list []string
	for _, e := range entries {
		list = append(list, strings.TrimSuffix(e.Account, "@forge")+" "+strings.TrimPrefix(e.Address, "forge/")+" "+string(e.Status))
	}
	return list
}

func TestWorkGoesRoundRobinUpToTheDailyLimit(t *testing.T) {
	p := plan.Make(plan.Input{Now: now, Limits: limits, Today: pr.Spend{Reviews: 36}, Accounts: []plan.Account{
		account("work", requested("a/busy", "3", 3), requested("a/busy", "1", 1), requested("a/busy", "2", 2), requested("a/quiet", "8", 8)),
		account("home", requested("a/busy", "9", 9)),
	}})
	want := []string{"work a/busy#1 ", "home a/busy#9 ", "work a/quiet#8 ", "work a/busy#2 ", "work a/busy#3 deferred"}
	if got := names(append(p.Changes, p.Unchanged...)); !slices.Equal(got, want) || p.Failed() {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatCannotBeReadIsNamedAndStopsNothingElse(t *testing.T) {
	failure := func(kind providers.Kind) error { return &providers.Error{Kind: kind, Err: errors.New("no")} }
	offline, partly := account("offline"), account("partly", requested("a/busy", "1", 0), requested("a/quiet", "2", 0))
	offline.Err = failure(providers.Unavailable)
	partly.Seen.Repositories = []providers.RepositoryStatus{{Declared: "A/Quiet", Err: failure(providers.NotFound)}}
	partly.Seen.Gaps = []string{"search was cut short"}

	p := plan.Make(plan.Input{Now: now, Limits: limits, Accounts: []plan.Account{offline, partly}})
	want := []string{"partly a/busy#1 ", "partly a/quiet blocked", "partly a/quiet#2 blocked", "offline offline@forge deferred"}
	if got := names(append(p.Changes, p.Unchanged...)); !slices.Equal(got, want) || !p.Failed() || len(p.Warnings) != 1 {
		t.Errorf("got %q with warnings %q, want %q", got, p.Warnings, want)
	}
}
