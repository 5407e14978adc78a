package github

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// rejection sorts the failure of a new review. A 422 has nothing to go by but its words.
func (p *Provider) rejection(ctx context.Context, pull pr.PullRequest, text pr.Text, err error) error {
	status := forgehttp.Reply(err)
	says := func(words string) bool { return strings.Contains(strings.ToLower(status.Message), words) }
	switch {
	case status.Code == http.StatusNotFound && lacksScopes(status.Header, "repo", "public_repo"):
		return forgehttp.ReadOnly(p.scopeError())
	case status.Code != http.StatusUnprocessableEntity:
		return err
	case says("pending review"):
		return providers.Errorf(providers.Refused, "%s has an unsent review here; submit or delete it in the browser", p.account)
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
	hunks := map[string][]hunk{} // a file whose diff is too large has none
	for _, file := range files {
		hunks[file.Filename] = hunksOf(file.Patch)
	}
	var suspects []pr.Digest
	for _, c := range comments {
		if !slices.ContainsFunc(hunks[c.Anchor.Path], func(h hunk) bool { return h.holds(c.Anchor) }) {
			suspects = append(suspects, c.Finding)
		}
	}
	return suspects
}

// A hunk has the lines from first up to, but without, end.
type hunk struct{ first, end pr.Position }

func (h hunk) holds(a pr.Anchor) bool {
	return h.first.On(a.Side) <= a.Start.On(a.Side) && a.End.On(a.Side) < h.end.On(a.Side)
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

func hunksOf(patch string) []hunk {
	var hunks []hunk
	for _, match := range hunkHeader.FindAllStringSubmatch(patch, -1) {
		number := func(i int) int {
			n, err := strconv.Atoi(match[i])
			if err != nil {
				return 1 // a count of one is left out
			}
			return n
		}
		hunks = append(hunks, hunk{
			first: pr.Position{Base: number(1), Head: number(3)},
			end:   pr.Position{Base: number(1) + number(2), Head: number(3) + number(4)},
		})
	}
	return hunks
}
