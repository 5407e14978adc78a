package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/view"
)

// Threads reads what became of the findings that were posted on a pull request, and stores
// it. It needs no record and no workspace. The account may be empty.
func (a *App) Threads(ctx context.Context, account, address string) (_ view.Threads, err error) {
	in, err := a.OpenInbox(ctx, account)
	if err != nil {
		return view.Threads{}, err
	}
	defer func() { err = in.Close(err) }()
	subject, err := in.subjectAt(ctx, address)
	if err != nil {
		return view.Threads{}, err
	}
	return in.ReadThreads(ctx, subject)
}

// subjectAt finds one pull request in the state, or else in the workspace. In that case it has no key.
func (in *Inbox) subjectAt(ctx context.Context, address string) (pr.Subject, error) {
	subjects, err := in.subjects(ctx, address)
	if _, ambiguous := errors.AsType[*pr.AmbiguousError](err); ambiguous {
		return pr.Subject{}, err
	} else if err != nil {
		target, err := in.finder.PullRequest(ctx, in.spellOut(ctx, in.finder.Workspace.Workspace, address))
		if err != nil {
			return pr.Subject{}, err
		}
		// Where no workspace has the account, the address is a URL, which names the forge.
		return pr.Subject{Ref: pr.Ref{Address: target.Address}, Account: target.Repository.Account.String(), URL: address}, nil
	}
	// A repository that moved leaves two records that no flag can tell apart. The first is the newer.
	first := subjects[0]
	if named, err := in.resolve(ctx, address); err == nil && named.Number == "" {
		return first, fmt.Errorf("%s is not one pull request; name one, such as %s", address, first.Address.Short())
	}
	if slices.ContainsFunc(subjects, func(s pr.Subject) bool { return s.Account != first.Account }) {
		return first, fmt.Errorf("several accounts have reviewed %s; pick one, such as -account=%s", address, first.Account)
	}
	return first, nil
}

// StoredThreads returns a pull request's threads as they were last read. It contacts no forge.
func (in *Inbox) StoredThreads(ctx context.Context, s pr.Subject) (view.Threads, error) {
	record, err := in.store.Record(ctx, s.Key)
	if !record.Exists() {
		record.Subject = s
	}
	return threadsOf(record), err
}

// ReadThreads reads a pull request's threads from the forge, and stores them. If the forge
// cannot be read, it returns the stored ones, which then say why.
func (in *Inbox) ReadThreads(ctx context.Context, s pr.Subject) (view.Threads, error) {
	forge := &forgeLink{inbox: in, subject: s}
	record, err := in.readConversation(ctx, forge)
	if err != nil {
		stored, storeErr := in.StoredThreads(ctx, s)
		if storeErr != nil || s.Key == (pr.Key{}) || ctx.Err() != nil {
			return view.Threads{}, errors.Join(err, storeErr)
		}
		stored.Stale = secret.Redact(err.Error(), in.keyring.Values()...)
		return stored, nil
	}
	if stored, err := in.saveConversation(ctx, record); err != nil {
		in.app.User.Warn(fmt.Sprintf("the threads could not be stored: %v", err))
	} else if stored.Exists() {
		record = stored // the state gives each finding its number
	}
	threads := threadsOf(record)
	threads.Title = forge.pull.Title
	if err := forge.addLostCode(ctx, threads.Threads); err != nil {
		in.log.Warn("code of findings not shown", "address", s.Address, "error", err)
	}
	return threads, nil
}

// readConversation returns a pull request's record with the conversation as it is now.
func (in *Inbox) readConversation(ctx context.Context, forge *forgeLink) (pr.Record, error) {
	if err := forge.connect(ctx); err != nil {
		return pr.Record{}, err
	}
	s, p, world := forge.subject, forge.pull, forge.world
	record, err := in.store.Record(ctx, cmp.Or(s.Key, p.Key))
	if err != nil {
		return record, err
	}
	if !record.Exists() {
		record.Subject = pr.Subject{Ref: p.Ref, Account: s.Account, Head: p.Head, Title: p.Title, URL: p.URL, UpdatedAt: world.Clock.Now()}
		if p.State != pr.Open {
			record.RetiredAt = record.UpdatedAt
		}
	}
	ctx, charge := world.CountCalls(ctx, forge.repo.Account)
	defer charge()
	record.Conversation, err = world.ReadConversation(ctx, world.Repository(forge.repo), p, record)
	return record, err
}

// saveConversation returns the record as it is then stored. It starts one if the state has
// lost it, so that the findings keep the numbers that the user is shown.
func (in *Inbox) saveConversation(ctx context.Context, record pr.Record) (pr.Record, error) {
	stored, err := in.store.Record(ctx, record.Key)
	if err == nil && !stored.Exists() && len(record.Conversation.Threads) > 0 {
		err = in.store.WithRecord(ctx, record.Key, func(_ *state.Lease, stored pr.Record) error {
			if stored.Exists() {
				return nil
			}
			return in.store.Save(ctx, pr.Record{Subject: record.Subject})
		})
	}
	if err == nil {
		err = in.store.SaveConversation(ctx, record.Key, outcome.AsShown(record))
	}
	if err != nil {
		return stored, err
	}
	return in.store.Record(ctx, record.Key)
}

func threadsOf(r pr.Record) view.Threads {
	c := r.Conversation
	threads := view.Threads{Subject: r.Subject, State: c.State, ReadAt: c.ReadAt}
	threads.Head = cmp.Or(c.Head, r.Head)
	for _, f := range outcome.Posted(r) {
		t := view.Thread{Finding: f}
		if c.State == pr.Open {
			t.Unanswered = f.Thread.Unanswered()
		}
		if a, ok := r.HeldAnswer(f.ID); ok {
			t.Answer, t.Outdated = &a, a.Outdated(c)
		}
		t.Unconfirmed = slices.ContainsFunc(r.Posts, func(p pr.Post) bool {
			return p.Status == pr.InFlight && p.Reply != nil && p.Reply.Finding == f.ID
		})
		threads.Threads = append(threads.Threads, t)
	}
	return threads
}

// linesAround is how many lines addLostCode shows on each side of a finding's own.
const linesAround = 2

// addLostCode gives the findings that only the forge remembers their code, where the head still has it.
func (f *forgeLink) addLostCode(ctx context.Context, threads []view.Thread) error {
	lost := func(t view.Thread) bool { return t.Anchor == nil && t.Thread.Recalled != nil && t.Thread.Line > 0 }
	if !slices.ContainsFunc(threads, lost) {
		return nil
	}
	mergeBase, err := f.MergeBase(ctx, f.pull)
	if err != nil {
		return err
	}
	p := view.PullRequest{MergeBase: mergeBase, Base: f.pull.Base}
	p.Ref, p.Head = f.pull.Ref, f.pull.Head
	return f.withSnapshot(ctx, p, func(s *snapshot.Snapshot) (failures error) {
		for i, t := range threads {
			if !lost(t) {
				continue
			}
			text, err := s.Read(ctx, pr.HeadSide, t.Thread.Path)
			failures = errors.Join(failures, err)
			at := pr.Position{Base: t.Thread.Line, Head: t.Thread.Line}
			threads[i].Anchor = &pr.Anchor{Path: t.Thread.Path, Side: pr.HeadSide, Start: at, End: at}
			threads[i].Excerpt = around(review.Mask(text, f.inbox.keyring.Values()...), at.Head)
		}
		return failures
	})
}

func around(text string, line int) (excerpt []pr.Line) {
	n := 0
	for l := range strings.Lines(text) {
		if n++; n >= line-linesAround && n <= line+linesAround {
			excerpt = append(excerpt, pr.Line{Position: pr.Position{Base: n, Head: n}, Text: strings.TrimRight(l, "\r\n")})
		}
	}
	return excerpt
}
