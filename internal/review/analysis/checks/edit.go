package checks

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

var errNoResult = errors.New("the build timed out or could not run")

// A built is a build step with its result at the head.
type built struct {
	step step
	head attempt
}

// buildsOf returns the builds that have a result at the head, and that an edit of a file could break.
func (l *Lab) buildsOf(file string) []built {
	return slices.DeleteFunc(slices.Clone(l.head.builds), func(b built) bool {
		if b.step.folder.dir != "" && !strings.HasPrefix(file, b.step.folder.dir+"/") {
			return true
		}
		return b.head.Status != pr.CheckPassed && (b.head.Status != pr.CheckFailed || len(b.head.failures) == 0)
	})
}

// Compiles reports whether [Lab.Breaks] has a build to try for a file. A nil Lab has none.
func (l *Lab) Compiles(file string) bool { return l != nil && len(l.buildsOf(file)) > 0 }

// Breaks reports whether the head's build gets a new error if a file has this text.
// A build that gives no result is an error.
func (l *Lab) Breaks(ctx context.Context, file, text string) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, b := range l.buildsOf(file) {
		edited, err := l.head.attemptInCopy(ctx, b.step, map[string]string{file: text})
		switch {
		case err != nil:
			return false, err
		case edited.Status == pr.CheckPassed:
		case edited.Status != pr.CheckFailed:
			return false, errNoResult
		case b.head.Status == pr.CheckPassed, addsError(b.head, edited, file):
			return true, nil
		}
	}
	return false, nil
}

// addsError compares two failed builds. An edit that mends one error can uncover others,
// so it is then blamed only for those in its own file.
func addsError(before, after attempt, file string) bool {
	left := map[identity]int{}
	for _, f := range before.failures {
		left[f.identity()]++
	}
	var added []failure
	for _, f := range after.failures {
		if left[f.identity()]--; left[f.identity()] < 0 {
			added = append(added, f)
		}
	}
	mended := len(after.failures)-len(added) < len(before.failures)
	return slices.ContainsFunc(added, func(f failure) bool { return !mended || f.diagnostics[0].path == file })
}
