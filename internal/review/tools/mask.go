package tools

import (
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// learnDiff finds the credentials of the whole pull request before any of it is served,
// since a value that one file shows to be a credential may stand bare in another.
func (s *session) learnDiff(ctx context.Context) {
	for _, f := range s.Snapshot.Files {
		var text strings.Builder
		for line := range f.Lines() {
			text.WriteString(line.Text + "\n")
		}
		s.mask.Skim(f.Path, text.String())
	}
	for _, f := range s.Files {
		s.learnAround(ctx, f)
	}
}

// learnAround learns from both versions of a file, which may be nil, if its hunks
// alone may not show what is a credential.
func (s *session) learnAround(ctx context.Context, f *snapshot.File) {
	if f == nil || !slices.ContainsFunc(f.Hunks, needsContext) {
		return
	}
	s.mask.Learn(f.Path, s.Snapshot.Text(ctx, f, pr.BaseSide))
	s.mask.Learn(f.Path, s.Snapshot.Text(ctx, f, pr.HeadSide))
}

// encodedSetting matches a line such as those of a Kubernetes Secret.
var encodedSetting = lazy.Compile(`^ +[\w.-]+: +["']?[A-Za-z0-9+/]{10,}=*["']?$`)

func needsContext(h snapshot.Hunk) bool {
	return mask.MayBePartOfKey(h.Section) || slices.ContainsFunc(h.Lines, func(l pr.Line) bool {
		return mask.MayBePartOfKey(l.Text) || encodedSetting.Get().MatchString(l.Text)
	})
}
