// Package proof runs the tests that a verifier writes, and decides which of them
// reproduce a finding. It goes only by what it sees in the sandbox.
package proof

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// These keep a test small enough to be shown whole in a comment on every forge.
const (
	maxContent = 8000
	maxName    = 300 // bytes in its path or its command
)

// A Test is one new file, and the command that runs it from the top of the repository.
type Test struct {
	Path, Content, Command string
}

var (
	sourceFile = lazy.Compile(`\.(?:go|py|rs|[cm]?[jt]sx?)$`)
	testFile   = lazy.Compile(`(?:^|/)test[_-][^/]+$|[._-](?:test|spec)\.\w+$|(?:^|/)(?:tests?|__tests__|spec)/.*\.(?:rs|[cm]?[jt]sx?)$`)
	foreignDir = lazy.Compile(`(?i)(?:^|/)(?:\.[^/]*|node_modules|vendor|site-packages|__mocks__)/`)
	readsFile  = lazy.Compile(`\b(?:ReadFile|ParseFile|[oO]pen|read_text|read_bytes|readFile|readFileSync|read_to_string|include_str!|Command|execSync)\(|go:embed`)
	importLine = lazy.Compile(`^\s*(?:// |# |import |from |\} from )|\b(?:require|import|mock)\(`)
	goPackage  = lazy.Compile(`(?m)^package \S+`)
	ownSource  = lazy.Compile(`\bgetsource(?:lines)?\(`)
)

// check refuses a test that could not prove anything. The error is for the model.
func (t Test) check(ctx context.Context, snap *snapshot.Snapshot) error {
	switch {
	case t.Path == "" || strings.TrimSpace(t.Content) == "" || t.Command == "":
		return errors.New("`path`, `content` and `command` are all required")
	case len(t.Content) > maxContent:
		return fmt.Errorf("`content` may have at most %d bytes; write the smallest test that shows the fault", maxContent)
	case max(len(t.Path), len(t.Command)) > maxName:
		return fmt.Errorf("`path` and `command` may have at most %d bytes each", maxName)
	case !fs.ValidPath(t.Path) || foreignDir.Get().MatchString(t.Path):
		return errors.New("`path` must be a plain path from the top of the repository, outside hidden folders and dependencies")
	case !sourceFile.Get().MatchString(t.Path) || !testFile.Get().MatchString(t.Path):
		return errors.New("`path` must be named as a test, like cart_test.go, test_cart.py, cart.test.js or tests/cart.rs")
	}
	for _, side := range []pr.Side{pr.HeadSide, pr.BaseSide} {
		paths, err := snap.List(ctx, side, "")
		if err != nil {
			return err
		}
		// Some file systems ignore case.
		if slices.ContainsFunc(paths, func(p string) bool { return strings.EqualFold(p, t.Path) }) {
			return fmt.Errorf("%q exists at the %s, and a test may not replace a file; choose a new name", t.Path, side)
		}
	}
	if t.readsSource(snap.Files) {
		return errors.New("this test reads changed code as text, which only tells the two versions apart; call the code, and check what it does")
	}
	return nil
}

// readsSource reports whether the test seems to look at the text of changed code.
func (t Test) readsSource(changed []*snapshot.File) bool {
	if ownSource.Get().MatchString(t.Content) {
		return true
	}
	if !readsFile.Get().MatchString(t.Content) {
		return false
	}
	lines := slices.DeleteFunc(strings.Split(t.Content, "\n"), func(line string) bool {
		return importLine.Get().MatchString(line) && !readsFile.Get().MatchString(line)
	})
	return slices.ContainsFunc(changed, func(f *snapshot.File) bool {
		return sourceFile.Get().MatchString(f.Path) &&
			slices.ContainsFunc(lines, regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(path.Base(f.Path), ""))+`\b`).MatchString)
	})
}

// defines reports whether a test of this title is written in the file, so that the
// failure of another test cannot pass for its own.
func (t Test) defines(title string) bool {
	name := regexp.QuoteMeta(strings.ToValidUTF8(strings.ReplaceAll(title, `\`, ""), ""))
	return regexp.MustCompile(`(?:^|\W)` + name + `(?:\W|$)`).MatchString(strings.ReplaceAll(t.Content, `\`, ""))
}

// emptied returns the least text that a runner accepts in place of the file's content.
func (t Test) emptied() string {
	if path.Ext(t.Path) == ".go" {
		return goPackage.Get().FindString(t.Content) + "\n"
	}
	return ""
}
