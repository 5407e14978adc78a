package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// A contender is a reviewer with the settings under which it is measured.
type contender struct {
	name          string
	finder        *catalog.Finder
	target        catalog.Target     // its Repository has the two reviewers
	first, second reviewers.Resolved // the second may be zero
	applier       *apply.Applier     // once there is consent
}

func (c *contender) recipients() []string {
	return slices.Compact(slices.DeleteFunc([]string{c.first.Recipient(), c.second.Recipient()}, func(r string) bool { return r == "" }))
}

// identity is a digest of all that shapes the passes of this contender's reviews.
func (c *contender) identity() string {
	return string(pr.DigestOf(string(c.target.Repository.Digest()), reviewerIdentity(c.first), reviewerIdentity(c.second), Version()))
}

// reviewerIdentity leaves out the timeout and the price, so that raising them repeats no finished work.
func reviewerIdentity(r reviewers.Resolved) string {
	s := r.Spec
	if s == nil {
		return ""
	}
	return string(pr.DigestOf(s.String(), r.Recipient(), s.Model, s.Effort, s.Protocol,
		fmt.Sprintf("%q %q %d %d", s.Command, s.Env, s.ContextTokens, s.ReplyTokens)))
}

// findReviewers sets the contenders and the judge, unless they are set.
func (b *BacktestSession) findReviewers(ctx context.Context) (err error) {
	if b.judge != nil {
		return nil
	}
	if b.contenders, err = b.findContenders(ctx); err != nil {
		return err
	}
	b.judge, err = b.findJudge(ctx)
	return err
}

// findContenders returns those that the flags name, or else the one that `review` would use.
func (b *BacktestSession) findContenders(ctx context.Context) ([]*contender, error) {
	names := b.Reviewers
	if len(names) == 0 {
		names = []string{""}
	}
	var all []*contender
	for _, name := range names {
		finder := *b.finder
		finder.Reviewer = name
		c, err := newContender(ctx, &finder, b.target)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other *contender) bool { return other.name == c.name }) {
			return nil, fmt.Errorf("-reviewer names %s twice; name two different reviewers to compare them", c.name)
		}
		all = append(all, c)
	}
	if b.Against == "" {
		return all, nil
	}
	other, err := b.otherWorkspace(ctx)
	if err != nil {
		return nil, fmt.Errorf("-against: %w", err)
	}
	return append(all, other), nil
}

func newContender(ctx context.Context, finder *catalog.Finder, target catalog.Target) (*contender, error) {
	first, err := finder.FindReviewer(ctx, target)
	if err != nil {
		return nil, err
	}
	second, err := finder.FindSecondReviewer(ctx, target, first)
	if err != nil {
		return nil, err
	}
	repo := *target.Repository
	repo.Reviewer, repo.SecondReviewer = first.Spec, second.Spec
	target.Repository = &repo
	return &contender{name: first.Spec.String(), finder: finder, target: target, first: first, second: second}, nil
}

// otherWorkspace returns the contender of -against. To name a workspace is to trust it, as with
// -workspace. It brings its reviewers, settings and consent, but not its state or its limits.
func (b *BacktestSession) otherWorkspace(ctx context.Context) (*contender, error) {
	finder, err := catalog.NewFinder(b.Against, b.app.values(), catalog.Choices{}, b.keyring)
	if err != nil {
		return nil, err
	}
	w, target := finder.Workspace, b.target
	b.app.User.Diagnose(w.Warnings)
	for _, consent := range b.finder.Workspace.Consents {
		w.Allow(consent)
	}
	account := target.Repository.Account
	if i := slices.IndexFunc(w.Accounts, func(a *spec.Account) bool { return a.String() == account.String() }); i >= 0 {
		account = w.Accounts[i]
	}
	if target.Repository, err = b.settingsIn(w, account); err != nil {
		return nil, err
	}
	c, err := newContender(ctx, finder, target)
	if err == nil {
		c.name = b.Against
	}
	return c, err
}

// findJudge returns the one reviewer that confirms the defects, and judges the findings of all contenders.
func (b *BacktestSession) findJudge(ctx context.Context) (*contender, error) {
	candidates := b.contenders
	if b.Judge != "" {
		finder := *b.finder
		finder.Choices = catalog.Choices{Account: b.Account, Reviewer: b.Judge}
		named, err := newContender(ctx, &finder, b.target)
		if err != nil {
			return nil, fmt.Errorf("-judge: %w", err)
		}
		candidates = []*contender{named}
	}
	for _, c := range candidates {
		if c.first.Model != nil && c.first.Spec.Protocol != spec.OpenMergeLens {
			return &contender{name: c.first.Spec.String(), finder: c.finder, target: c.target, first: c.first}, nil
		}
	}
	return nil, errors.New("a backtest needs a model to judge the findings, and " + candidates[0].name + " can only review; name another with -judge=NAME")
}

// engage readies the contenders and the judge. Those that lack consent make it fail.
func (b *BacktestSession) engage(watcher apply.Watcher) (err error) {
	var drafter apply.Drafter // shared, so that all of them together keep to the concurrency
	for _, c := range append(slices.Clone(b.contenders), b.judge) {
		w, repo := *c.finder.Workspace.Workspace, c.target.Repository
		w.Limits, w.Repositories = b.finder.Workspace.Limits, []*spec.Repository{repo}
		world := b.newWorld(&w, nil, reviewerSet{c.first.Spec: c.first, c.second.Spec: c.second})
		drafter = cmp.Or(drafter, world.Drafter)
		world.Drafter = drafter
		c.applier = &apply.Applier{World: world, Watcher: watcher}
		if err := world.Repository(repo).Err; err != nil && c != b.judge {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	if b.model, err = b.judge.applier.Model(b.judge.target.Repository); err != nil {
		return fmt.Errorf("%s: %w", b.judge.name, err)
	}
	b.model.Uncounted = true
	return nil
}

// getConsent fails unless each reviewer and the judge may read the code. It asks once for each recipient.
func (b *BacktestSession) getConsent(ctx context.Context) error {
	agreed := map[string]bool{}
	for _, c := range append(slices.Clone(b.contenders), b.judge) {
		for _, reviewer := range []*reviewers.Resolved{&c.first, &c.second} {
			recipient := strings.ToLower(reviewer.Recipient())
			if err := b.app.consentTo(ctx, c.finder, c.target, b.Consented || agreed[recipient], reviewer); err != nil {
				return err
			}
			agreed[recipient] = true
		}
	}
	b.Consented = true // so that the user is asked only once
	return nil
}
