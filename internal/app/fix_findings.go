package app

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/fix"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/finding"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/view"
)

// FixFindings proposes edits for each finding of a pull request that still stands, and offers
// them. With nobody to ask, they are in the result. There is a result after ErrFailed too.
func (s *FixSession) FixFindings(ctx context.Context, address string) (view.Fix, error) {
	record, err := s.reviewedRecord(ctx, address)
	if err != nil {
		return view.Fix{}, err
	}
	findings := finding.Standing(record)
	if len(findings) == 0 {
		s.app.User.Tell(fmt.Sprintf("The last review of %s has no findings.", record.Address))
		return s.newJob().result(ctx)
	}
	if err := s.checkCheckout(ctx, record, findings); err != nil {
		return view.Fix{}, err
	}
	s.Agent.Disclosure.Address, s.Agent.Disclosure.Account = record.Address, record.Account
	s.app.User.Tell(fmt.Sprintf("%s  %s", record.Address, record.Title))
	return s.newJob().fixAll(ctx, findings)
}

// FixReview is FixFindings for a review of this checkout. Consent that the user gave
// for that review's run holds for the same recipient.
func (s *FixSession) FixReview(ctx context.Context, review Review) (view.Fix, error) {
	s.agreed = review.agreed
	return s.newJob().fixAll(ctx, finding.Standing(pr.Record{Drafts: []pr.Draft{*review.Draft}}))
}

func (j *fixJob) fixAll(ctx context.Context, findings []pr.Finding) (view.Fix, error) {
	for i, f := range findings {
		result := view.FixFinding{ID: f.ID, Path: f.Path, Title: f.Title, Result: view.FixLeft}
		if !j.quit && ctx.Err() == nil {
			at, err := finding.Locate(ctx, j.set, f)
			j.User.Finding(i, len(findings), f, at.Line)
			j.fail(err)
			if result.Line = at.Line; err == nil {
				result.Result, result.Reason, err = j.fixFinding(ctx, f, at)
			}
			if err != nil {
				result.Result, result.Reason = view.FixFailed, err.Error()
			}
		}
		j.doc.Findings = append(j.doc.Findings, result)
	}
	return j.result(ctx)
}

// fixFinding plans the edits for one finding, and offers them. With nobody to ask, they stay
// in the set, and the next finding builds on them. It has reported the error that it returns.
func (j *fixJob) fixFinding(ctx context.Context, f pr.Finding, at finding.Place) (_ view.FixResult, reply string, _ error) {
	if at.Gone {
		j.User.Step("its code has changed since the review")
		return view.FixGone, "", nil
	}
	before := j.set.Changes()
	suggested, err := finding.Suggest(ctx, j.set, f, at)
	if suggested {
		j.User.Step("the review's own suggestion fits, so no model is needed")
	} else {
		reply, err = j.askModel(ctx, f, at)
	}
	j.fail(err)
	result, edited := view.FixProposed, !slices.Equal(before, j.set.Changes())
	if j.app.User.CanAnswer() {
		written, writeErr := j.offer(ctx)
		if result, err = view.FixDeclined, errors.Join(err, writeErr); written {
			result = view.FixWritten
		}
	}
	if !edited {
		result = view.FixNoEdit
	}
	return result, reply, err
}

func (j *fixJob) askModel(ctx context.Context, f pr.Finding, at finding.Place) (reply string, err error) {
	if j.noModel != nil {
		cause, _, _ := strings.Cut(j.noModel.Error(), "\n")
		return "", fmt.Errorf("this one needs the model too: %s", cause)
	}
	if j.noModel = j.NeedModel(ctx); j.noModel != nil {
		return "", j.noModel
	}
	turn, err := j.turn(func() (fix.Turn, error) { return j.Agent.FixFinding(ctx, j.set, f, at.Line) })
	if _, down := errors.AsType[*reviewers.UnavailableError](err); down || errors.Is(err, reviewers.ErrOverBudget) {
		j.noModel = err
	}
	return turn.Reply, err
}

// AddressIn tells a pull request from a task. A bare number is one of the checkout's repository.
func (s *FixSession) AddressIn(request string) (string, bool) {
	if regexp.MustCompile(`^#?\d+$`).MatchString(request) {
		return s.target.Address.Repository().String() + "#" + strings.TrimPrefix(request, "#"), true
	}
	return request, regexp.MustCompile(`^(\w+://\S+|\S+/\S+[#!]\S+|[\w.-]+(#\S+|!\d+))$`).MatchString(request)
}

// reviewedRecord returns the record with the newest review of a pull request.
func (s *FixSession) reviewedRecord(ctx context.Context, address string) (pr.Record, error) {
	const advice = "fix works from a review in this machine's state; `mergelens review URL` makes one, without posting it"
	l := s.of(s.Account)
	subjects, err := l.subjects(ctx, address)
	if err != nil {
		return pr.Record{}, fmt.Errorf("%w\n%s", err, advice)
	}
	if named, err := l.resolve(ctx, address); err != nil || named.Number == "" {
		return pr.Record{}, errors.Join(err, fmt.Errorf("%s is a repository; name one of its pull requests", address))
	}
	records, err := l.records(ctx, subjects)
	if err != nil {
		return pr.Record{}, err
	}
	for _, record := range records {
		if draft, ok := record.Newest(); ok && draft.Status != pr.Discarded {
			return record, nil
		}
	}
	return pr.Record{}, fmt.Errorf("%s has no review here\n%s", subjects[0].Address, advice)
}

// checkCheckout wants the reviewed commit in the checkout's history. After a rebase,
// it makes do with the same repository and the code of a finding.
func (s *FixSession) checkCheckout(ctx context.Context, record pr.Record, findings []pr.Finding) error {
	draft, _ := record.Newest()
	if s.Agent.Project.Contains(ctx, draft.Head) {
		return nil
	}
	isHere := func(f pr.Finding) bool {
		at, err := finding.Locate(ctx, change.NewSet(s.Agent.Project), f)
		return err == nil && at.Line > 0
	}
	if !s.target.Address.Repository().Covers(record.Address) || !slices.ContainsFunc(findings, isHere) {
		return fmt.Errorf("this checkout is not the code of %s, which was reviewed at %s; check out its branch first", record.Address, draft.Head.Short())
	}
	s.app.User.Warn(fmt.Sprintf("The reviewed commit %s is not in this branch's history, but some of its code is here.", draft.Head.Short()))
	return nil
}
