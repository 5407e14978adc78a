package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// refusal explains the failures that any new review or comment can have. A 422 has
// nothing to go by but its words.
func (p *Provider) refusal(err error) error {
	switch status := forgehttp.Reply(err); {
	case status.Code == http.StatusNotFound && lacksScopes(status.Header, "repo", "public_repo"):
		return forgehttp.ReadOnly(p.scopeError())
	case status.Code == http.StatusUnprocessableEntity && strings.Contains(strings.ToLower(status.Message), "pending review"):
		return p.unsentError()
	}
	return err
}

func (p *Provider) unsentError() error {
	return providers.Errorf(providers.Refused, "%s has an unsent review here; submit or delete it in the browser", p.account)
}

// rejection sorts the failure of a new review.
func (p *Provider) rejection(ctx context.Context, pull pr.PullRequest, text pr.Text, err error) error {
	status := forgehttp.Reply(err)
	says := func(words string) bool { return strings.Contains(strings.ToLower(status.Message), words) }
	switch {
	case status.Code != http.StatusUnprocessableEntity, says("pending review"):
		return p.refusal(err)
	case slices.ContainsFunc([]string{"line", "path", "position", "hunk", "diff"}, says):
		return &providers.Error{
			Kind: providers.BadAnchor, Suspects: p.suspects(ctx, pull, text.Comments),
			Err: fmt.Errorf("%s refused the place of an inline comment: %w", p.account.Host, status),
		}
	case says("approve"), says("request changes"):
		return providers.Errorf(providers.BadVerdict, "%s answered %w", p.account.Host, status)
	}
	return err
}

// suspects finds the comments that lie outside the hunks that GitHub shows, since its
// refusal does not say which they are. It finds none if it cannot read those.
func (p *Provider) suspects(ctx context.Context, pull pr.PullRequest, comments []pr.Comment) []pr.Digest {
	if len(comments) < 2 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, providers.WriteTimeout)
	defer cancel()
	const maxFiles = 3000 // GitHub lists no more
	files, err := list[struct{ Filename, Patch string }](ctx, p, fmt.Sprintf("repos/%s/pulls/%s/files", pull.Address.Repo, pull.Address.Number), maxFiles)
	if err != nil {
		return nil
	}
	patches := map[string]string{}
	for _, file := range files {
		patches[file.Filename] = file.Patch
	}
	var suspects []pr.Digest
	for _, c := range comments {
		if !shows(patches[c.Anchor.Path], c.Anchor) {
			suspects = append(suspects, c.Finding)
		}
	}
	return suspects
}

// shows reports whether an anchor lies within one hunk of a file's patch. The patch
// of a file whose diff is too large is empty.
func shows(patch string, a pr.Anchor) bool {
	files, _, err := gitdiff.Parse(strings.NewReader("--- a\n+++ a\n" + patch + "\n"))
	return err == nil && len(files) > 0 && slices.ContainsFunc(files[0].TextFragments, func(hunk *gitdiff.TextFragment) bool {
		first, lines := hunk.NewPosition, hunk.NewLines
		if a.Side == pr.BaseSide {
			first, lines = hunk.OldPosition, hunk.OldLines
		}
		return first <= int64(a.Start.On(a.Side)) && int64(a.End.On(a.Side)) < first+lines
	})
}
