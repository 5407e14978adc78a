package local

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Discussion implements [providers.Reader]. It consists of the branch's reviews and replies.
func (p *Provider) Discussion(ctx context.Context, pull pr.PullRequest) ([]pr.Thread, error) {
	_, entries, err := p.entries(ctx, pull)
	if err != nil {
		return nil, err
	}
	var threads []pr.Thread
	for _, e := range entries {
		if i := slices.IndexFunc(threads, func(t pr.Thread) bool { return t.ID == e.thread }); i >= 0 {
			threads[i].Remarks = append(threads[i].Remarks, p.remark(e, 0))
			continue
		}
		for i, s := range e.sections {
			remark := p.remark(e, i)
			threads = append(threads, pr.Thread{
				ID: remark.ID, Path: s.path, Line: s.line, Outdated: s.path != "" && e.commit != pull.Head, Remarks: []pr.Remark{remark},
			})
		}
	}
	return threads, nil
}

// Reply implements [providers.Writer]. The reply joins the note of the thread's review, so
// the branch need not exist any more.
func (p *Provider) Reply(ctx context.Context, pull pr.PullRequest, thread pr.Thread, body string) (pr.Remark, error) {
	ctx, cancel := context.WithTimeout(ctx, providers.WriteTimeout)
	defer cancel()
	repo, entries, err := p.entries(ctx, pull)
	if err != nil {
		return pr.Remark{}, err
	}
	if len(entries) == 0 {
		return pr.Remark{}, providers.Errorf(providers.NotFound, "%s has no review in %s, so there is nothing to answer", pull.Address, notesRef)
	}
	reply := newEntry(pull, pr.Text{Summary: body})
	reply.kind, reply.commit = replyEntry, entries[len(entries)-1].commit
	if i := slices.IndexFunc(entries, func(e entry) bool { return strings.HasPrefix(thread.ID, fmt.Sprintf("%d.", e.number)) }); i >= 0 {
		reply.commit = entries[i].commit
	}
	if thread.Path != "" {
		reply.thread = thread.ID
	}
	if reply, err = repo.appendEntry(ctx, reply); err != nil {
		return pr.Remark{}, err
	}
	return p.remark(reply, 0), nil
}

// entries returns those of a branch, oldest first, and its repository.
func (p *Provider) entries(ctx context.Context, pull pr.PullRequest) (repository, []entry, error) {
	repo, err := p.find(ctx, pull.Ref)
	if err != nil {
		return repo, nil, err
	}
	notes, err := repo.readNotes(ctx)
	return repo, notes.entries[string(pull.Address.Number)], err
}

func (p *Provider) remark(e entry, section int) pr.Remark {
	return pr.Remark{ID: fmt.Sprintf("%d.%d", e.number, section), Author: p.account.User, Own: true, Body: e.sections[section].body, At: e.at}
}
