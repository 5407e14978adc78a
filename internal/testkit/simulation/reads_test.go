package simulation_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

const team = "acme/reviewers"

// A client is the forge as one process sees it.
type client struct {
	providers.Provider // for the methods that a run has no use for
	*process
}

// A sight is a pull request as a process last read it.
type sight struct {
	pull

	fresh bool // it was read by itself, and nothing was drafted or submitted since
}

func (c client) Capabilities() pr.Capabilities {
	can := c.h.forge.Capabilities
	can.MaxBody, can.MaxComments, can.Verdicts = 30000, 30, true
	return can
}

// read lets anything happen both before the forge answers and before the answer arrives.
func (c client) read(ctx context.Context, answer func() error) error {
	if err := c.step(ctx, 30); err != nil {
		return err
	}
	if err := c.checkLimit(); err != nil {
		return err
	}
	if c.h.oneIn(20) {
		c.h.note("failed read", "%s", c.name)
		return providers.Errorf(providers.Unavailable, "offline")
	}
	if err := answer(); err != nil {
		return err
	}
	return c.step(ctx, 50)
}

func (c client) checkLimit() error {
	h := c.h
	if h.oneIn(60) {
		h.forge.limitedUntil = h.now.Add(pick(h, time.Second, time.Minute))
	}
	if !h.now.Before(h.forge.limitedUntil) {
		return nil
	}
	h.note("rate limit", "%s", c.name)
	return &providers.Error{Kind: providers.RateLimited, RetryAt: h.forge.limitedUntil, Err: errors.New("slow down")}
}

func (c client) Observe(ctx context.Context, q providers.Query) (o providers.Observation, err error) {
	err = c.read(ctx, func() error {
		f, scopes := &c.h.forge, map[string]providers.Scope{}
		for _, asked := range q.Repositories {
			repo := f.named(asked.Name)
			o.Repositories = append(o.Repositories, providers.RepositoryStatus{Declared: asked.Name, Name: repo.name, ID: repo.id})
			scopes[asked.Name] = asked.Scope
		}
		for _, p := range f.pulls {
			c.names[p.repo] = p.repo.name
			isThis := func(ref pr.Ref) bool { return f.find(ref) == p }
			scope, asked := scopes[p.repo.name]
			listed := p.state == pr.Open && (p.showsRequest() || scope == providers.All || scope == providers.Followed && len(p.items) > 0)
			watch, watched := q.Watched[p.ref().Key]
			switch sighting := (providers.Sighting{Ref: p.ref()}); {
			case watched && (p.state != pr.Open || watch.Changed(p.updatedAt)):
				c.h.happened["watched change"]++
				o.PullRequests = append(o.PullRequests, c.show(p))
			case listed && asked && q.Settled[p.ref().Key].Head == p.head && q.Settled[p.ref().Key].BaseBranch == p.branch():
				c.h.happened["settled head"]++
				o.Settled = append(o.Settled, sighting)
			case listed && asked || slices.ContainsFunc(q.Tracked, isThis) || slices.ContainsFunc(q.Answered, isThis):
				o.PullRequests = append(o.PullRequests, c.show(p))
			case listed:
				o.Elsewhere = append(o.Elsewhere, sighting)
			}
		}
		c.h.note("observe", "%s", c.name)
		return nil
	})
	if err != nil {
		return providers.Observation{}, err
	}
	return o, nil
}

func (c client) PullRequest(ctx context.Context, ref pr.Ref) (shown pr.PullRequest, err error) {
	err = c.read(ctx, func() error {
		p := c.h.forge.find(ref)
		shown = c.show(p)
		c.seen[p].fresh = true
		c.release(p)
		c.h.note("read", "%s, %s", c.name, p)
		return nil
	})
	if err != nil {
		return pr.PullRequest{}, err
	}
	return shown, nil
}

func (c client) MergeBase(ctx context.Context, p pr.PullRequest) (pr.Commit, error) {
	if err := c.read(ctx, func() error { return nil }); err != nil {
		return "", err
	}
	return c.h.forge.find(p.Ref).mergeBases[p.Base], nil
}

func (c client) CommonAncestor(ctx context.Context, _ pr.PullRequest, a, b pr.Commit) (pr.Commit, error) {
	if err := c.read(ctx, func() error { return nil }); err != nil {
		return "", err
	}
	if c.h.forge.targets[a] != c.h.forge.targets[b] {
		return "root", nil
	}
	return min(a, b), nil
}

func (p *pull) branch() string { return "branch " + strconv.Itoa(p.target) }

func (c client) show(p *pull) pr.PullRequest {
	seen := &sight{pull: *p}
	seen.items, c.seen[p] = slices.Clone(p.items), seen

	shown := pr.PullRequest{
		Ref: p.ref(), Author: "author", State: p.state, Head: p.head, Base: p.base, BaseBranch: p.branch(),
		UpdatedAt: p.updatedAt, Additions: 1,
	}
	switch {
	case !p.showsRequest():
	case c.h.forge.BlindRequests:
		shown.Requests = []pr.Request{{}}
	default:
		shown.Requests = []pr.Request{{ID: strconv.Itoa(p.request), At: p.requestedAt}}
	}
	if c.h.forge.Teams { // a reply can clear no other kind of request
		shown.EndedRequests = slices.Clone(p.ended)
		for i := range shown.Requests {
			shown.Requests[i].Team = team
		}
	}
	for _, it := range p.items {
		shown.Reviews = append(shown.Reviews, it.Review)
	}
	return shown
}
