package simulation_test

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
)

// A response is a reply command that the user has typed, perhaps more than once.
type response struct {
	apply.Response

	finding pr.Digest
	words   string  // that it is to post; empty if it only withdraws or resolves
	state   *folder // whose number for the finding it has

	guarded bool // it must not be sent past a reply that is newer than read
	read    int

	asked, landed int
}

// startTalk has the user deal with the threads of a pull request.
func (h *history) startTalk(target *pull) {
	switch n := h.rand.IntN(100); {
	case n < 35 && len(target.responses) > 0:
		h.startRepeat(target, target.responses[len(target.responses)-1])
	case n < 50 || !slices.ContainsFunc(target.threads(), (*thread).awaitsAnswer):
		h.startReply(target)
	default:
		h.startAnswer(target)
	}
}

// startOnThreads runs a command with the entry of a pull request, which may be closed.
func (h *history) startOnThreads(kind string, target *pull, command func(context.Context, *process, plan.Entry) error) {
	p := h.newDeskProcess()
	p.start(kind, target.String(), func(ctx context.Context) error {
		var e plan.Entry
		pass, err := reconcile.Plan(ctx, p.world, reconcile.Request{Targets: []string{target.String()}, Intent: plan.PostDraft})
		if err == nil {
			e, err = pass.Sole()
		}
		if errors.Is(err, reconcile.ErrNotOpen) {
			e, err = p.closedEntry(ctx, target)
		}
		if err != nil || e.Case == nil || h.forge.find(e.Case.PullRequest.Ref) != target {
			return err
		}
		return command(ctx, p, e)
	})
}

func (p *process) closedEntry(ctx context.Context, target *pull) (plan.Entry, error) {
	account := p.world.Workspace.Accounts[0]
	repo, err := p.world.Workspace.Repository(account.String(), target.ref().Address)
	if err != nil {
		return plan.Entry{}, err
	}
	shown, err := p.world.Forge(account).PullRequest(ctx, target.ref())
	c := &plan.Case{Repository: p.world.Repository(repo), PullRequest: shown, Now: p.h.now}
	return plan.Entry{Address: shown.Address.String(), Account: account.String(), Case: c}, err
}

// readThreads does what the threads command does, and returns the record that it shows.
func (p *process) readThreads(ctx context.Context, e plan.Entry) (pr.Record, error) {
	store, key := p.world.Store, e.Case.PullRequest.Key
	record, err := store.Record(ctx, key)
	if err != nil {
		return record, err
	}
	c, err := p.world.ReadConversation(ctx, e.Case.Repository, e.Case.PullRequest, record)
	if err != nil || len(c.Threads) == 0 {
		return pr.Record{}, err
	}
	record.Conversation = c
	if c = outcome.AsShown(record); record.Exists() {
		err = store.SaveConversation(ctx, key, c)
	} else {
		err = store.Save(ctx, pr.Record{Subject: e.Case.Subject(p.h.now), Conversation: c})
	}
	if err != nil {
		return record, err
	}
	if record, err = store.Record(ctx, key); err != nil {
		return record, err
	}
	return record, p.step(ctx, 100)
}

// pickFinding prefers one that has a reply.
func (h *history) pickFinding(record pr.Record) (_ outcome.Finding, ok bool) {
	posted := outcome.Posted(record)
	if len(posted) == 0 {
		return outcome.Finding{}, false
	}
	if i := slices.IndexFunc(posted, func(f outcome.Finding) bool { return len(f.Thread.Unanswered()) > 0 }); i >= 0 && h.chance(80) {
		return posted[i], true
	}
	return pick(h, posted...), true
}

// guard notes the last reply that the user has in front of them, as the inbox does.
func (r *response) guard(f outcome.Finding) {
	r.Read = f.Thread.Question()
	r.guarded, r.read = true, max(r.read, serialOf(r.Read.Remark))
}

func (h *history) newReplyWords() string {
	return fmt.Sprintf("Reply %d, for @author on #7.", h.forge.next())
}

// startReply reads the threads, and replies to a finding, withdraws it or resolves its thread.
func (h *history) startReply(target *pull) {
	h.startOnThreads("reply", target, func(ctx context.Context, p *process, e plan.Entry) error {
		record, err := p.readThreads(ctx, e)
		f, ok := h.pickFinding(record)
		if err != nil || !ok {
			return err
		}
		r := &response{finding: f.ID, state: p.state, Response: apply.Response{Number: f.Number, Withdraw: h.chance(40), Resolve: h.chance(30)}}
		if !r.Withdraw && !r.Resolve || f.Thread.ID == "" || h.chance(70) {
			r.words = h.newReplyWords()
		}
		if r.Message = r.words; h.chance(40) {
			r.guard(f)
		}
		p.respond(ctx, target, e, r)
		return nil
	})
}

// startRepeat runs a reply command again. After the state is lost, the user looks its number up.
func (h *history) startRepeat(target *pull, r *response) {
	h.startOnThreads("reply again", target, func(ctx context.Context, p *process, e plan.Entry) error {
		if r.state != p.state {
			record, err := p.readThreads(ctx, e)
			posted := outcome.Posted(record)
			i := slices.IndexFunc(posted, func(f outcome.Finding) bool { return f.ID == r.finding })
			if err != nil || i < 0 || p.state.lost {
				return err
			}
			r.Number, r.state = posted[i].Number, p.state
		}
		p.respond(ctx, target, e, r)
		return nil
	})
}

func (p *process) respond(ctx context.Context, target *pull, e plan.Entry, r *response) {
	h := p.h
	if r.asked++; r.asked == 1 {
		target.responses = append(target.responses, r)
	}
	h.note("response", "%s: %q about %s; withdraw %t, resolve %t, read %d", p.name, r.words, r.finding, r.Withdraw, r.Resolve, r.read)
	switch o := (&apply.Applier{World: p.world, Watcher: p}).Reply(ctx, e, r.Response); {
	case p.dead:
	case o.Unread:
		h.happened["unread reply"]++
	case o.Result != plan.Replied && o.Result != plan.Result(plan.UpToDate) || r.words == "":
	case r.landed == 0:
		h.violate(repliedOnce, "%s says that %q is posted, and it is not", p.name, r.words)
	case !o.Sent:
		h.happened["reply was there"]++
	}
}
