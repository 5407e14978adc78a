package tools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// maxListed is how many changed files, or else folders, pull_request names.
const maxListed = 500

func pullRequestTool() tool {
	return tool{
		Name: "pull_request", Call: reading((*session).pullRequest),
		Description: "Start here. Gives the pull request's title, description, the issues that it closes, its failed CI jobs and changed files, what static analysis has already " +
			"reported, the results of any tests and lint, the maintainers' rule files from the base branch, the findings of earlier " +
			"reviews, and the candidates if you verify. Read every page. Lines that begin with == come from mergelens; lines that begin " +
			"with > were written by other people.",
	}
}

func (s *session) pullRequest(ctx context.Context, _ query) (*agent.Document, error) {
	if s.overview != nil {
		return s.overview, nil
	}
	p, d := s.PullRequest, s.newDocument()
	d.Say("pull request by %q, from %q into %q", p.Author, p.HeadBranch, p.BaseBranch)
	d.Say("draft: %t; labels: %q", p.Draft, p.Labels)
	d.Section(agent.Source{}, "title, in the author's words")
	d.Quote(p.Title)
	d.Section(agent.Source{}, "description, in the author's words")
	d.Quote(p.Body)

	evidence := s.evidence(ctx)
	evidence.writeIssues(d)
	evidence.writeCI(d, p.CI)
	s.writeFiles(d)
	if err := s.writeBackground(ctx, d); err != nil {
		return nil, err
	}
	s.overview = d
	return d, nil
}

// writeFiles lists the changed files. Where they would fill a model's context, it
// lists those of this pass and counts the others by folder.
func (s *session) writeFiles(d *agent.Document) {
	files, most := s.Snapshot.Files, d.Scale(maxListed)
	d.Section(agent.Source{}, "changed files: %d", len(files))
	if len(files) > most {
		counts := map[string]int{}
		for _, f := range files {
			counts[path.Dir(f.Path)]++
		}
		folders := slices.Sorted(maps.Keys(counts))
		for _, folder := range folders[:min(len(folders), most)] {
			d.Line("- ", fmt.Sprintf("%d in %q", counts[folder], folder))
		}
		if more := len(folders) - most; more > 0 {
			d.Line("- ", fmt.Sprintf("and those in %d more folders", more))
		}
		files = s.Files
		d.Section(agent.Source{}, "those that diff gives you: %d", len(files))
	}
	for _, f := range files {
		text := describe(f)
		if f.Skipped != "" {
			text += " is left out of the review: " + f.Skipped
		}
		d.Line("- ", text)
	}
}

func discussionTool() tool {
	return tool{
		Name: "discussion", Call: reading((*session).discussion),
		Description: "Gives the earlier comments and replies on the pull request, and says which threads are resolved. Lines that begin with > were" +
			" written by other people.",
	}
}

func (s *session) discussion(ctx context.Context, _ query) (*agent.Document, error) {
	if s.threads != nil {
		return s.threads, nil
	}
	threads, err := s.Discussion(ctx)
	if err != nil {
		// The cause is about the user's account, which is none of the model's business.
		return nil, errors.New("the forge did not give the discussion; go on without it")
	}
	d := s.newDocument()
	d.Say("threads: %d", len(threads))
	for _, t := range threads {
		d.Section(agent.Source{}, "thread %s", describeThread(t))
		writeRemarks(d, t.Remarks)
	}
	s.threads = d
	return d, nil
}

func writeRemarks(d *agent.Document, remarks []pr.Remark) {
	for _, r := range remarks {
		d.Say("%s wrote on %s", speaker(r), r.At.UTC().Format(time.DateOnly))
		d.Quote(comment.Unmark(r.Body))
	}
}

func describeThread(t pr.Thread) string {
	text := "on the pull request"
	if t.Path != "" {
		text = fmt.Sprintf("on %q line %d", t.Path, t.Line)
	}
	if t.Resolved {
		text += ", resolved"
	}
	if t.Outdated {
		text += ", about code that has since changed"
	}
	return text
}

// speaker believes a marker only where the forge says that the account wrote it.
func speaker(r pr.Remark) string {
	switch _, marked := comment.ParseMarker(r.Body); {
	case r.Own && marked:
		return "an earlier mergelens review"
	case r.Own:
		return "the person you review for"
	default:
		return fmt.Sprintf("user %q", r.Author)
	}
}
