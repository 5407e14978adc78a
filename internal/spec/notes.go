package spec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const commonLearnings = "learnings/all.md"

// notes finds the prompts and learnings that a workspace keeps under their
// conventional names.
type notes struct {
	*loader

	files  textfile.Finder
	common string // the learnings for every repository
}

func newNotes(l *loader) *notes {
	n := &notes{loader: l, files: textfile.Finder{Dir: l.workspace.Dir}}
	n.common = n.text(commonLearnings)
	return n
}

// fill completes the prompt and the learnings of a repository.
func (n *notes) fill(t *template) {
	if !t.hasPrompt {
		t.Prompt = n.text(t.promptName())
	}
	if !t.hasLearnings {
		t.learnsFromFile = true
		t.Learnings = n.text(t.learningsName())
	}
	if t.Learnings == "" {
		t.Learnings = n.common
	} else if n.common != "" {
		t.Learnings = n.common + "\n\n" + t.Learnings
	}
}

func (r *Repository) promptName() string {
	return "prompts/" + hostFolder(r.Account) + "/" + r.Name + ".md"
}

func (r *Repository) learningsName() string {
	return learningsFolder(r.Account) + "/" + r.Name + ".md"
}

func learningsFolder(a *Account) string { return "learnings/" + hostFolder(a) + "/" + a.User }

// hostFolder has no colon, which Windows does not allow in a name.
func hostFolder(a *Account) string {
	return strings.ReplaceAll(a.Host, ":", "_")
}

// text returns what a file of the workspace says after any guide, or nothing if
// there is no such file.
func (n *notes) text(name string) string {
	path, exists, err := n.files.Find(fold(name))
	if err != nil {
		n.errorf(nowhere, "Unreadable folder", "%s", sentence(err))
	}
	if !exists {
		return ""
	}
	text, err := textfile.Read(path)
	if err != nil {
		n.errorf(nowhere, "Unreadable file", "%s", sentence(err))
	}
	from, to := guideIn(text)
	return strings.TrimSpace(text[:from] + text[to:])
}

// guideIn returns where the guide of a text starts and ends. Both are 0 if it has none.
func guideIn(text string) (from, to int) {
	before, rest, _ := strings.Cut(text, guideStart)
	if _, after, ok := strings.Cut(rest, guideEnd); ok {
		return len(before), len(text) - len(after)
	}
	return 0, 0
}

// A guide is the comment that a seeded file opens with. It reaches no model.
const (
	guideStart = "<!-- mergelens:"
	guideEnd   = "-->"
)

const (
	promptGuide = `the prompt for %s.
Below this comment, say what a review should stress, and in which tone and language. For example:
  This service moves money. Look hardest at rounding and at retries.`
	learningsGuide = `corrections for %s.
Below this comment, list what reviews should stop getting wrong; ` + "`mergelens learn`" + ` adds to it. For example:
  - Handlers are authenticated by the gateway; do not ask for checks in them.`
)

// Seed gives the workspace, and some of its repositories, prompt and learnings
// files to fill in. It leaves alone any that exist.
func Seed(w *Workspace, repos []*Repository) error {
	files := &textfile.Finder{Dir: w.Dir}
	err := seed(files, commonLearnings, fmt.Sprintf(learningsGuide, "every repository"))
	for _, repo := range repos {
		if repo.IsPattern() {
			continue
		}
		if err == nil && repo.Prompt == "" {
			err = seed(files, repo.promptName(), fmt.Sprintf(promptGuide, repo.Address()))
		}
		if err == nil && repo.learnsFromFile {
			err = seed(files, repo.learningsName(), fmt.Sprintf(learningsGuide, repo.Address()))
		}
	}
	return err
}

func seed(files *textfile.Finder, name, guide string) error {
	path, exists, err := files.Find(fold(name))
	if exists || err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "%s %s\nThe reviewer never sees this comment.\n%s\n", guideStart, guide, guideEnd)
	return errors.Join(err, f.Close())
}
