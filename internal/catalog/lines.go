package catalog

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// LineURL returns the forge's page for the lines of a finding, at the commit that was reviewed.
// It is empty if there is none. The state does not record the type of a forge, so
// that is told from the pull request's URL.
func LineURL(s pr.Subject, d pr.Draft, f pr.Finding) string {
	path, side, first, last := f.Path, f.Side, f.Line, f.EndLine
	if a := f.Anchor; a != nil {
		path, side, first, last = a.Path, a.Side, a.Start.On(a.Side), a.End.On(a.Side)
		if side == pr.BaseSide {
			path = cmp.Or(a.OldPath, a.Path)
		}
	}
	commit := d.Head
	if side == pr.BaseSide {
		commit = d.MergeBase
	}
	// A model may name any path, and one with ".." would lead to another page of the forge.
	if f.Outdated || commit == "" || !fs.ValidPath(path) {
		return ""
	}
	for _, kind := range Forges() {
		if repository, ok := strings.CutSuffix(s.URL, "/"+kind.Page+"/"+string(s.Address.Number)); ok && kind.Lines.Path != "" {
			return kind.Lines.URL(repository, commit, path, first, last)
		}
	}
	return ""
}
