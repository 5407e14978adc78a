package providers

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// A LinePage is the form of a forge's URL for some lines of a file at a commit.
type LinePage struct {
	Path  string // between the repository and the commit
	Query string // asks for the source of a file that the forge would render, such as Markdown
	Line  string // the fragment for one line, with a %d
	Range string // the fragment for several lines, with a %d for the first and the last
}

// URL returns the page of the lines from first to last. If first is 0, it is that of the whole file.
func (p LinePage) URL(repositoryURL string, commit pr.Commit, path string, first, last int) string {
	parts := []string{repositoryURL, p.Path, url.PathEscape(string(commit))}
	for name := range strings.SplitSeq(path, "/") {
		parts = append(parts, url.PathEscape(name))
	}
	page := strings.Join(parts, "/")
	if p.Query != "" {
		page += "?" + p.Query
	}
	switch {
	case first <= 0:
		return page
	case last <= first:
		return page + "#" + fmt.Sprintf(p.Line, first)
	default:
		return page + "#" + fmt.Sprintf(p.Range, first, last)
	}
}
