package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

// A Like is a finding in a waiting draft that a correction seems to be about.
type Like struct {
	Subject pr.Subject
	Version pr.Digest // of the draft
	Number  int
	Finding pr.Finding
}

// LikeFindings searches the waiting drafts of a repository, or of all if it is zero, for
// findings that match a correction or resemble the dropped ones. No model runs.
func (a *App) LikeFindings(ctx context.Context, repository pr.Address, correction string, dropped ...pr.Finding) ([]Like, error) {
	records, err := a.OpenRecords(ctx, "")
	if err != nil {
		return nil, err
	}
	defer records.Close()
	subjects, err := records.store.Waiting(ctx)
	if err != nil {
		return nil, err
	}
	var likes []Like
	for _, s := range subjects {
		if repository != (pr.Address{}) && !repository.Repository().Covers(s.Address) {
			continue
		}
		r, err := records.store.Record(ctx, s.Key)
		if err != nil {
			return nil, err
		}
		d, ok := r.Newest()
		if !ok || !d.Waits() || d.Head != r.Head {
			continue
		}
		for _, n := range edit.Like(d.Content, correction, dropped) {
			likes = append(likes, Like{r.Subject, d.Version(), n, d.Findings[n-1]})
		}
	}
	return likes, nil
}

// DropLike drops findings from their drafts, which are then held. A draft that has
// changed since LikeFindings is left alone, and named in the error.
func (a *App) DropLike(ctx context.Context, likes []Like) error {
	var drafts []Like
	numbers := map[pr.Key][]int{}
	for _, l := range likes {
		if numbers[l.Subject.Key] == nil {
			drafts = append(drafts, l)
		}
		numbers[l.Subject.Key] = append(numbers[l.Subject.Key], l.Number)
	}
	var failures []error
	for _, l := range drafts {
		s, err := a.OpenDraft(ctx, l.Subject.Account, l.Subject.Address.String())
		if err == nil {
			_, err = s.world.DropUnread(ctx, l.Subject.Key, l.Version, numbers[l.Subject.Key])
			err = s.Close(err)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", l.Subject.Address.Short(), err))
		}
	}
	return errors.Join(failures...)
}
