package post

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// journal makes post the session's own once it is safely stored.
func (s *session) journal(ctx context.Context, post pr.Post, drafts ...pr.Draft) error {
	return s.journalWith(ctx, post, pr.Record{Drafts: drafts})
}

// journalWith stores a post in one step with the part of the record that it changes.
func (s *session) journalWith(ctx context.Context, post pr.Post, part pr.Record) error {
	part.Subject, part.Posts = s.Case.Subject(s.Clock.Now()), []pr.Post{post}
	if post.Reply != nil && post.Status != pr.InFlight && s.Case.PullRequest.State != pr.Open {
		part.RetiredAt = s.Case.Record.RetiredAt // no run has anything left to do here
	}
	if post.Draft == "" || !s.Case.SameDiff(s.Draft).Holds {
		part.BaseBranch = "" // the post does not cover this base, so the next run must read the pull request
	}
	if err := s.Store.Save(ctx, part); err != nil {
		return fmt.Errorf("journal the post: %w", err)
	}
	s.post = post
	return nil
}

// finish closes the journal of a post that has landed. Threads are resolved first,
// so that a crash leaves that to the run that resumes the post.
func (s *session) finish(ctx context.Context, review pr.Review) error {
	if err := s.addVerdict(ctx); err != nil {
		return err
	}
	post, d := s.post, s.Draft
	if err := s.resolveFixed(ctx); providers.Passing(err) || ctx.Err() != nil && err != nil {
		return err
	} else if err != nil {
		post.Note = strings.TrimPrefix(post.Note+"; fixed threads could not be resolved: "+err.Error(), "; ")
	}
	if post.Text.Verdict != d.Text.Verdict {
		why := cmp.Or(s.verdictRefusal, s.whyNoVerdict(), "it was not allowed at the time")
		post.Note = strings.TrimPrefix(fmt.Sprintf("%s; sent without the verdict %s: %s", post.Note, d.Text.Verdict, why), "; ")
	}
	post.Status, post.URL, d.Status = pr.Posted, review.URL, draft.Next(d.Status, draft.Post)
	return s.journal(ctx, post, d)
}

func (s *session) resolveFixed(ctx context.Context) error {
	if !s.Case.Repository.ResolveFixed || !s.Forge.Capabilities().Resolve || s.post.Unsent {
		return nil
	}
	var refusals error
	for _, earlier := range s.Draft.Earlier {
		if !earlier.Fixed || earlier.Thread == "" {
			continue
		}
		err := s.write(ctx, "resolve", func(ctx context.Context) error { return s.Forge.Resolve(ctx, s.Case.PullRequest, earlier.Thread) })
		switch {
		case errors.Is(err, errors.ErrUnsupported): // this server is too old for it
			return nil
		case providers.Passing(err):
			return err
		}
		refusals = cmp.Or(refusals, err)
	}
	return refusals
}

// abandon gives up a post that is known not to be on the forge, and returns cause.
func (s *session) abandon(ctx context.Context, cause error) error {
	if s.post.Status != pr.InFlight {
		return cause
	}
	post := s.post
	post.Status, post.Note = pr.Abandoned, cause.Error()
	if s.isPlaced(post.Writing) && !slices.Contains(post.Placed, post.Writing) {
		post.Placed = append(post.Placed, post.Writing) // it landed after its run had ended
	}
	return errors.Join(cause, s.journal(ctx, post))
}
