package simulation_test

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	host = "forge.test"
	user = "me"
)

// A kind is a way for a forge to behave.
type kind struct {
	pr.Capabilities

	name   string
	clears bool // a review takes the request away
	// loose says that a review is built unsent and then published. So a failure can leave
	// part of it behind, and any review that was unsent before goes out with it.
	loose bool
}

var kinds = []kind{
	{name: "like GitHub", clears: true, Capabilities: pr.Capabilities{Teams: true, Unsent: true, Resolve: true, WriteInterval: time.Second}},
	{name: "like Gitea", loose: true, Capabilities: pr.Capabilities{CostlyReads: true}},
	{name: "like GitLab", Capabilities: pr.Capabilities{Piecewise: true, Resolve: true, CostlyReads: true, WriteInterval: time.Second}},
	{name: "like Bitbucket", Capabilities: pr.Capabilities{Piecewise: true, BlindRequests: true, Resolve: true, CostlyReads: true}},
}

type forge struct {
	kind

	repositories []*repository
	pulls        []*pull
	flights      []flight
	limitedUntil time.Time
	serial       int
	// targets says for which target branch each merge base was one. A later merge base
	// of one branch descends from the earlier, and not from those of another.
	targets map[pr.Commit]int
}

// A flight is a write that has been sent and will land.
type flight struct {
	landsAt time.Time
	land    func()
}

type repository struct {
	id, name string
	former   []string
}

type pull struct {
	talk

	repo   *repository
	number pr.Number
	state  pr.State

	head, base pr.Commit
	heads      []pr.Commit             // all that it has had
	mergeBases map[pr.Commit]pr.Commit // by base
	target     int                     // the branch that it points at
	moves      int                     // how often its diff has changed
	updatedAt  time.Time

	request     int // 0 for none
	requestedAt time.Time
	items       []item
	rejection   rejection

	summaries []item // all that ever landed, even if deleted since
	failures  map[pr.Commit]int
	discarded []pr.Commit
	wishes    []wish
	opened    view // in the inbox
}

// An item is something of the account's on a pull request, with what only the model
// knows about it.
type item struct {
	pr.Review

	words   string    // of its body and its inline comments
	byHand  bool      // it has words of the user's own
	given   bool      // it is a verdict by itself, or its message
	draft   *draft    // that it is a piece of
	finding pr.Digest // set for a comment by itself
	own     bool      // that comment is one that the user added to a draft
	threads []*thread // of its inline comments
	answers int       // the request that was open all the way from its drafting
}

func (it item) isSummary() bool { return it.draft != nil && it.finding == "" }

func (p *pull) String() string { return p.repo.name + "#" + string(p.number) }

func (p *pull) ref() pr.Ref {
	return pr.Ref{
		Address: pr.Address{Host: host, Repo: p.repo.name, Number: p.number},
		Key:     pr.Key{Host: host, UserID: "1", RepoID: p.repo.id, Number: p.number},
	}
}

func (p *pull) has(matches func(item) bool) bool { return slices.ContainsFunc(p.items, matches) }

// unsent returns the account's one unsent review, or nil.
func (p *pull) unsent() *item {
	if i := slices.IndexFunc(p.items, func(it item) bool { return it.Unsent }); i >= 0 {
		return &p.items[i]
	}
	return nil
}

func (p *pull) remove(id string) {
	p.items = slices.DeleteFunc(p.items, func(it item) bool { return it.ID == id })
}

func (p *pull) summariesOn(head pr.Commit) (n int) {
	for _, it := range p.items {
		if it.isSummary() && it.Commit == head {
			n++
		}
	}
	return n
}

// summariesOf counts those of a draft's head and target branch.
func (p *pull) summariesOf(d *draft) (n int) {
	for _, it := range p.items {
		if it.isSummary() && it.Commit == d.head && it.draft.target == d.target {
			n++
		}
	}
	return n
}

// shows reports whether a finding is there as a comment by itself.
func (p *pull) shows(head pr.Commit, finding pr.Digest) bool {
	return p.has(func(it item) bool { return it.finding == finding && it.Commit == head })
}

// showsModels is like shows, but for the user's own comment, which may have a finding's ID.
func (p *pull) showsModels(head pr.Commit, finding pr.Digest) bool {
	return p.has(func(it item) bool { return it.finding == finding && it.Commit == head && !it.own })
}

func (f *forge) next() int {
	f.serial++
	return f.serial
}

func (f *forge) newCommit() pr.Commit { return pr.Commit(fmt.Sprintf("c%06d", f.next())) }

func (h *history) newName() string { return fmt.Sprint("acme/r", h.forge.next()) }

func (h *history) newRepository(name string) *repository {
	repo := &repository{id: strconv.Itoa(h.forge.next()), name: name}
	h.forge.repositories = append(h.forge.repositories, repo)
	return repo
}

// named follows the redirect from a former name, unless another has taken it.
func (f *forge) named(name string) *repository {
	i := slices.IndexFunc(f.repositories, func(r *repository) bool { return r.name == name })
	if i < 0 {
		i = slices.IndexFunc(f.repositories, func(r *repository) bool { return slices.Contains(r.former, name) })
	}
	return f.repositories[i]
}

// find returns nil if there is no such pull request.
func (f *forge) find(ref pr.Ref) *pull {
	id := ref.Key.RepoID
	if id == "" {
		id = f.named(ref.Address.Repo).id
	}
	for _, p := range f.pulls {
		if p.repo.id == id && p.number == ref.Address.Number {
			return p
		}
	}
	return nil
}

// add puts an item on a pull request, and returns it as the forge would.
func (h *history) add(p *pull, it item) pr.Review {
	it.ID, it.At, p.updatedAt = strconv.Itoa(h.forge.next()), h.now, h.now
	p.items = append(p.items, it)
	if h.forge.clears && !it.Unsent {
		p.endRequest()
	}
	return it.Review
}
