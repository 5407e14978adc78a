package simulation_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// flaws break a process's surroundings on purpose.
type flaws struct {
	forgets    string        // statements that start like this do nothing
	blind      bool          // it says yes to a draft without showing it
	trespasses bool          // neither a lock nor another's signature keeps it out
	lateness   time.Duration // that its late writes have beyond what is assumed

	garbles        *strings.Replacer // changes the drafts that it stores
	forgetsVersion bool              // it does not say which one the user has read

	hides              func(pr.Remark) bool // the replies that its forge leaves out
	wrapsReplies       bool                 // its forge shows each reply as a review too
	answersItself      bool                 // its reviewer sends the answers that it drafts
	forgetsWithdrawals bool                 // its reviewer does not look for them
}

func TestABrokenProtocolIsCaught(t *testing.T) {
	slow.Test(t)
	d := newDisks(t)
	for _, c := range []struct {
		name     string
		breaks   invariant
		sabotage func(*process)
	}{
		{"the forge hides markers", postedOnce, rereading(func(p *pr.PullRequest) {
			p.Reviews = slices.DeleteFunc(p.Reviews, func(r pr.Review) bool { return !r.Unsent })
		})},
		{"the forge hides unsent reviews", unsentSafe, rereading(func(p *pr.PullRequest) {
			p.Reviews = slices.DeleteFunc(p.Reviews, func(r pr.Review) bool { return r.Unsent })
		})},
		{"the forge invents requests", wanted, rereading(func(p *pr.PullRequest) {
			p.Requests = append(p.Requests, pr.Request{ID: "invented"})
		})},
		{"the forge hides requests", converges, rereading(func(p *pr.PullRequest) { p.Requests = nil })},
		{"the forge caches heads", freshHead, func(p *process) {
			heads := map[pr.Key]pr.Commit{}
			rereading(func(p *pr.PullRequest) {
				heads[p.Key] = cmp.Or(heads[p.Key], p.Head)
				p.Head = heads[p.Key]
			})(p)
		}},
		{"writes are retried", postedOnce, rewriting(func(text pr.Text, send sender) (pr.Review, error) {
			if review, err := send(text); providers.KindOf(err) != providers.Unavailable {
				return review, err
			}
			return send(text)
		})},
		{"words are changed", sameWords, rewriting(func(text pr.Text, send sender) (pr.Review, error) {
			text.Summary = strings.ReplaceAll(text.Summary, " Edited.", "")
			return send(text)
		})},
		{"comments are swallowed", summaryLast, rewriting(func(text pr.Text, send sender) (pr.Review, error) {
			if text.Summary == "" {
				return pr.Review{}, nil
			}
			return send(text)
		})},
		{"waits do nothing", postedOnce, func(p *process) { p.world.Clock = impatient{p} }},
		{"leases do not exclude", postedOnce, func(p *process) { p.trespasses = true }},
		{"the journal forgets", postedOnce, func(p *process) { p.forgets = "INSERT INTO posts" }},
		{"passes are forgotten", paidOnce, func(p *process) { p.forgets = "INSERT INTO passes" }},
		{"attempts are forgotten", limitsHold, func(p *process) { p.forgets = "INSERT INTO attempts" }},
		{"consent is taken for granted", consented, func(p *process) {
			p.world.Reviewers[p.world.Workspace.Reviewers[0]] = reviewers.Resolved{Spec: p.world.Workspace.Reviewers[0], Model: model{}, Consented: true}
		}},
		{"drafts are approved unseen", readFirst, func(p *process) { p.blind = true }},
		{"names are not pinned", consented, func(p *process) { p.forgets = "INSERT INTO repositories" }},
		{"mentions are made inert", ownWords, rewriting(func(text pr.Text, send sender) (pr.Review, error) {
			text.Summary = strings.ReplaceAll(text.Summary, "@author", "`@author`")
			return send(text)
		})},
		{"rewordings are not carried over", ownWords, func(p *process) { p.garbles = strings.NewReplacer(`"reworded":true`, `"reworded":false`) }},
		{"own drafts pass for ready ones", ownDrafts, func(p *process) {
			settings := p.world.Workspace.Repositories[0].Digest()
			p.garbles = strings.NewReplacer(`"unreviewed":true`, `"unreviewed":false`, `"status":"edited"`, `"status":"ready"`,
				`"settings":""`, `"settings":"`+string(settings)+`"`)
		}},
		{"the inbox forgets what was read", readVersion, func(p *process) { p.forgetsVersion = true }},
		{"the forge hides our replies", repliedOnce, func(p *process) { p.hides = func(r pr.Remark) bool { return r.Own } }},
		{"the forge hides the author's replies", repliesRead, func(p *process) { p.hides = func(r pr.Remark) bool { return !r.Own } }},
		{"the forge shows a reply as a review", converges, func(p *process) { p.wrapsReplies = true }},
		{"the reviewer sends its answer", attended, func(p *process) { p.answersItself = true }},
		{"withdrawals are forgotten", staysWithdrawn, func(p *process) { p.forgetsWithdrawals = true }},
		{"answers are forgotten", paidOnce, func(p *process) { p.forgets = "INSERT INTO answers" }},
		{"waits do nothing after a reply", repliedOnce, func(p *process) { p.world.Clock = impatient{p} }},

		// The assumptions are needed.
		{"a write lands a second too late", postedOnce, func(p *process) { p.lateness = time.Second }},
		{"the state is lost with a write in the air", postedOnce, func(p *process) {
			rewriting(func(text pr.Text, send sender) (pr.Review, error) {
				defer p.h.loseState()
				return send(text)
			})(p)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(3000) {
				found := play(seed, d, c.sabotage).violations
				if i := slices.IndexFunc(found, func(v violation) bool { return v.invariant == c.breaks }); i >= 0 {
					t.Logf("seed %d: %s", seed, found[i].detail)
					return
				}
			}
			t.Errorf("no history breaks %q", c.breaks)
		})
	}
}

type sender func(pr.Text) (pr.Review, error)

// A crooked forge changes what is read, or how a review is sent.
type crooked struct {
	client

	read func(*pr.PullRequest)
	send func(pr.Text, sender) (pr.Review, error)
}

func rereading(read func(*pr.PullRequest)) func(*process) {
	return crooked{read: read, send: func(text pr.Text, send sender) (pr.Review, error) { return send(text) }}.install
}

func rewriting(send func(pr.Text, sender) (pr.Review, error)) func(*process) {
	return crooked{read: func(*pr.PullRequest) {}, send: send}.install
}

func (c crooked) install(p *process) {
	c.process = p
	p.world.Forges[p.world.Workspace.Accounts[0]] = c
}

func (c crooked) Observe(ctx context.Context, q providers.Query) (providers.Observation, error) {
	o, err := c.client.Observe(ctx, q)
	for i := range o.PullRequests {
		c.read(&o.PullRequests[i])
	}
	return o, err
}

func (c crooked) PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error) {
	p, err := c.client.PullRequest(ctx, ref)
	c.read(&p)
	return p, err
}

func (c crooked) Submit(ctx context.Context, p pr.PullRequest, text pr.Text) (pr.Review, error) {
	return c.send(text, func(text pr.Text) (pr.Review, error) { return c.client.Submit(ctx, p, text) })
}

type impatient struct{ *process }

func (impatient) SleepUntil(context.Context, time.Time) error { return nil }
