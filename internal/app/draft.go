package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A DraftSession changes the newest draft of one pull request. It must be closed.
type DraftSession struct {
	*run

	Record pr.Record // as it was when the session was opened, with the session's own changes
	// Head, if set, is the commit that the user is reading. Add and SetVerdict then
	// work on that commit or fail.
	Head pr.Commit

	world *apply.World
}

// OpenDraft finds the draft at an address. It needs no workspace, since the draft may
// come from `review URL`. The account may be empty.
func (a *App) OpenDraft(ctx context.Context, account, address string) (*DraftSession, error) {
	r, finder, err := a.startWithFinder(ctx, catalog.Choices{Account: account}, func() (string, error) { return a.stateWorkspace(ctx) })
	if err != nil {
		return nil, err
	}
	s := &DraftSession{run: r}
	if s.Record, err = r.of(account).Drafted(ctx, address); err == nil {
		s.world, err = r.worldOf(s.Record.Subject, finder)
	}
	if err != nil {
		return nil, r.Close(err)
	}
	return s, nil
}

// worldOf returns a world whose one repository is that of a pull request.
func (r *run) worldOf(s pr.Subject, finder *catalog.Finder) (*apply.World, error) {
	repo, err := finder.Recorded(s)
	if err != nil {
		return nil, err
	}
	var token secret.Getter
	if !slices.Contains(finder.Workspace.Accounts, repo.Account) {
		token = finder.TokenOf(repo.Account)
	}
	forge, err := finder.Connect(repo, token)
	if err != nil {
		return nil, err
	}
	w := *finder.Workspace.Workspace
	w.Repositories = []*spec.Repository{repo}
	return r.newWorld(&w, forgeSet{repo.Account: forge}, nil), nil
}

// AsPosted returns a draft with the verdict that the workspace allows today, and
// reports whether it takes `review -post` to post it that way.
func (a *App) AsPosted(ctx context.Context, s pr.Subject, d pr.Draft) (_ pr.Draft, byReview bool) {
	var w *spec.OnDemand
	path, err := a.stateWorkspace(ctx)
	if err == nil {
		w, err = spec.LoadOnDemand(path, catalog.Types(), a.values())
	}
	if err != nil || !d.Waits() { // a fault in the workspace does not keep anyone from reading
		return d, d.Origin.Workspace == ""
	}
	repo, err := w.Repository(s.Account, s.Address)
	switch {
	case err != nil:
		return d, s.URL != ""
	case d.VerdictByFlag && !slices.Contains(repo.Verdicts, d.Verdict) && d.Verdict != pr.NoVerdict:
		return d, true
	}
	d.Content = verdict.Under(repo, d.Content)
	d.Text.Verdict = d.Verdict
	return d, false
}

// Discard throws the draft away. It also reports whether comments stay public that a
// post wrote before it broke off.
func (s *DraftSession) Discard(ctx context.Context) (d pr.Draft, partlyPublic bool, err error) {
	d, err = s.world.Discard(ctx, s.Record.Key)
	return d, apply.BrokeOff(s.Record, d), err
}

// Drop takes findings out of the draft, by their numbers. A correction that is not empty
// is added to the repository's learnings, in the file that is returned.
func (s *DraftSession) Drop(ctx context.Context, seen pr.Digest, numbers []int, correction string) (_ pr.Draft, file string, _ error) {
	// Every check comes first, so that a refusal changes nothing.
	repo, err := s.world.Workspace.Repository(s.Record.Account, s.Record.Address)
	if err != nil {
		return pr.Draft{}, "", err
	}
	if correction != "" && s.world.Workspace.Path == "" {
		return pr.Draft{}, "", errors.New("-learn needs a workspace to keep the correction in; `mergelens init` makes one")
	}
	file, err = s.world.Workspace.LearningsFile(repo)
	if err != nil && correction != "" {
		return pr.Draft{}, "", err
	}

	draft, err := s.change(ctx, seen, func(c pr.Content) (pr.Content, error) { return edit.Drop(c, numbers) })
	if err != nil {
		return pr.Draft{}, "", err
	}
	if correction != "" {
		err = spec.AddLearning(file, correction)
	}
	return draft, file, err
}

// revise changes the newest draft of the record, unless another has been made since
// the record was read.
func (s *DraftSession) revise(ctx context.Context, change func(pr.Draft) (pr.Content, error)) (pr.Draft, error) {
	meant, _ := s.Record.Newest()
	return s.note(s.world.Revise(ctx, s.Record.Key, func(d pr.Draft) (pr.Content, error) {
		if d.ID != meant.ID {
			return pr.Content{}, fmt.Errorf("a new draft has just been made, and %w; read it with `mergelens draft show %s`",
				apply.ErrCancelled, s.Record.Address.Short())
		}
		return change(d)
	}))
}

// CommandLine spells a command for a message. It quotes the words that a shell would take for more.
func CommandLine(words ...string) string {
	for i, word := range words {
		if strings.ContainsAny(word, " \"'$&();<>|*?!`\\") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
