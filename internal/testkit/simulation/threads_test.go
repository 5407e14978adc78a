package simulation_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
)

// A talk is what people have said and done in the threads of a pull request.
type talk struct {
	plain     []pr.Remark        // our replies about findings that have no thread
	responses []*response        // that the user has asked for
	withdrawn map[pr.Digest]bool // false once the user has restored the finding in a draft
	cleared   int                // the last request that a reply took off the forge, though it still stands
	ended     []string           // the requests that were withdrawn, made again or answered
}

// A thread begins with an inline comment. The IDs of its remarks are numbers that grow with time.
type thread struct {
	pr.Thread

	finding pr.Digest
	toggled bool // the author has resolved it, perhaps only for a while
}

func (t *thread) awaitsAnswer() bool { return !t.Remarks[len(t.Remarks)-1].Own }

func (h *history) newRemarkOf(author, body string) pr.Remark {
	return pr.Remark{ID: strconv.Itoa(h.forge.next()), Author: author, Own: author == user, Body: body, At: h.now}
}

// serialOf is 0 for no remark.
func serialOf(remark string) int {
	n, _ := strconv.Atoi(remark)
	return n
}

func (h *history) newThreads(comments []pr.Comment) (threads []*thread) {
	for _, c := range comments {
		first := h.newRemarkOf(user, c.Body)
		threads = append(threads, &thread{
			Thread: pr.Thread{ID: "t" + first.ID, Path: "a.go", Line: c.Anchor.End.Head, Remarks: []pr.Remark{first}}, finding: c.Finding,
		})
	}
	return threads
}

// threads returns those that the author can see.
func (p *pull) threads() (threads []*thread) {
	for _, it := range p.items {
		if !it.Unsent {
			threads = append(threads, it.threads...)
		}
	}
	return threads
}

// thread returns nil if there is no such thread.
func (p *pull) thread(id string) *thread {
	for _, t := range p.threads() {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// showsRequest reports whether the forge shows a request for review.
func (p *pull) showsRequest() bool { return p.request != 0 && p.request != p.cleared }

// endRequest ends the request for review in a way that the forge keeps a trace of.
func (p *pull) endRequest() {
	p.ended, p.request = append(p.ended, strconv.Itoa(p.request), strconv.Itoa(p.cleared)), 0
}

// forgetCleared ends a request that only the state knew of.
func (p *pull) forgetCleared() {
	if !p.showsRequest() {
		p.request = 0
	}
}

func (p *pull) discussion() (all []pr.Thread) {
	for _, it := range p.items {
		if it.Unsent {
			continue
		}
		if it.finding == "" && it.Body != "" {
			all = append(all, pr.Thread{ID: it.ID, Remarks: []pr.Remark{{ID: it.ID, Author: user, Own: true, Body: it.Body, At: it.At}}})
		}
		for _, t := range it.threads {
			shown := t.Thread
			shown.Remarks = slices.Clone(t.Remarks)
			shown.Remarks[0].At = it.At
			all = append(all, shown)
		}
	}
	for _, r := range p.plain {
		all = append(all, pr.Thread{ID: r.ID, Remarks: []pr.Remark{r}})
	}
	return all
}

func (c client) Discussion(ctx context.Context, shown pr.PullRequest) (threads []pr.Thread, err error) {
	err = c.read(ctx, func() error {
		p := c.h.forge.find(shown.Ref)
		threads, c.heard[p] = p.discussion(), c.h.forge.serial
		if c.hides != nil {
			for i, t := range threads {
				threads[i].Remarks = slices.Concat(t.Remarks[:1], slices.DeleteFunc(t.Remarks[1:], c.hides))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return threads, nil
}

// converse has the author reply, resolve a thread or merge.
func (h *history) converse(p *pull) {
	threads := p.threads()
	if len(threads) == 0 {
		return
	}
	switch t, n := pick(h, threads...), h.rand.IntN(100); {
	case n < 85:
		h.object(p, t)
	case n < 95:
		t.Resolved, t.toggled = !t.Resolved, true // no forge shows this as a change of the pull request
		h.note("author resolves", "%s on %s: %t", t.ID, p, t.Resolved)
	case p.state == pr.Open:
		p.state, p.updatedAt = pr.Merged, h.now
		h.note("merge", "%s", p)
	}
}

func (h *history) object(p *pull, t *thread) {
	r := h.newRemarkOf("author", "Are you sure?")
	t.Remarks, p.updatedAt = append(t.Remarks, r), h.now
	h.note("author replies", "%s in %s on %s", r.ID, t.ID, p)
}

// Reply adds nothing to the account's reviews, since the providers hide what a forge wraps a reply in.
func (c client) Reply(ctx context.Context, shown pr.PullRequest, to pr.Thread, body string) (pr.Remark, error) {
	if c.dead {
		return pr.Remark{}, errKilled
	}
	h, p := c.h, c.h.forge.find(shown.Ref)
	t, request := p.thread(to.ID), c.seen[p].request
	r := c.judgeReply(p, t, body)
	refusal := providers.Errorf(providers.Refused, "there is an unsent review")
	if r == nil || h.forge.loose && p.unsent() != nil { // the provider for Gitea looks just before it writes
		return pr.Remark{}, refusal
	}
	var remark pr.Remark
	err := c.send(ctx, "reply on "+p.String(), func() error {
		switch unsent := p.unsent(); {
		case p.rejection != noRejection:
			return h.reject(p, pr.Text{})
		case t == nil:
		case unsent != nil && !h.forge.loose:
			return refusal
		case unsent != nil:
			unsent.Unsent, unsent.InlineBodies = false, nil
		case h.forge.loose && h.chance(h.faults):
			h.note("leftover of a reply", "%s", p)
			h.add(p, item{Review: pr.Review{Unsent: true, Inline: 1, InlineBodies: []string{body}}})
			return providers.Errorf(providers.Unavailable, "failed half way")
		}
		remark = h.landReply(p, t, r, body)
		if h.forge.clears && t != nil && request != 0 && request == p.request && h.chance(50) {
			p.cleared = request
			h.note("reply clears request", "%s", p)
		}
		if c.wrapsReplies {
			h.add(p, item{Review: pr.Review{Commit: p.head, Body: "A reply."}})
		}
		return nil
	})
	if err != nil {
		return pr.Remark{}, err
	}
	return remark, nil
}

// landReply takes a nil thread for a plain comment.
func (h *history) landReply(p *pull, t *thread, r *response, body string) pr.Remark {
	kind, remarks := "plain reply landed", &p.plain
	if t != nil {
		kind, remarks = "reply landed", &t.Remarks
	}
	h.note(kind, "%q about %s on %s", r.words, r.finding, p)
	h.judgeRepeat(r, *remarks)
	remark := h.newRemarkOf(user, body)
	*remarks, p.updatedAt = append(*remarks, remark), h.now
	if r.Withdraw {
		p.withdrawn[r.finding] = true
		h.happened["withdrawn"]++
	}
	if r.Answer != "" {
		h.happened["answer sent"]++
	}
	return remark
}

func (c client) Resolve(ctx context.Context, shown pr.PullRequest, id string) error {
	if c.dead {
		return errKilled
	}
	if !c.h.forge.Resolve {
		return errors.ErrUnsupported
	}
	p := c.h.forge.find(shown.Ref)
	t := p.thread(id) // nil for that of a fixed finding, which the model reviewer makes up
	if t != nil && !slices.ContainsFunc(p.responses, func(r *response) bool { return r.Resolve && r.finding == t.finding }) {
		c.h.violate(attended, "%s resolves %s unasked", c.name, id)
	}
	return c.send(ctx, "resolution of "+id, func() error {
		if c.h.note("resolved", "%s", id); t != nil {
			t.Resolved = true
			c.h.happened["resolved by a reply"]++
		}
		return nil
	})
}

// inSummary reports whether a finding has been posted with no thread of its own.
func (p *pull) inSummary(finding pr.Digest) bool {
	return p.has(func(it item) bool {
		return it.isSummary() && slices.ContainsFunc(it.draft.content.Findings, func(f pr.Finding) bool {
			return f.ID == finding && strings.Contains(it.Body, f.Comment)
		})
	})
}

// beginTalk starts a history with a review that the author has objected to, as few would get that far by chance.
func (h *history) beginTalk() {
	faults, post, p := h.faults, h.workspace.post, h.forge.pulls[0]
	h.faults, h.workspace.post, h.findingLines = 0, spec.PostAuto, []int{1, pick(h, 2, 2, invalidLine)}
	h.applyTimes(1)
	h.advance(time.Minute)
	h.converse(p)
	if h.chance(50) {
		h.push(p)
		if h.chance(50) { // a draft waits that has the same findings
			h.newProcess(reconcile.Request{Intent: plan.Preview}).startPass("plan -review", "")
			h.drain()
		}
	}
	h.faults, h.workspace.post, h.findingLines = faults, post, nil
}
