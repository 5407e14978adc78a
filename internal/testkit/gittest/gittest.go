// Package gittest builds real git repositories for tests.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/proc"
)

// Config is the author's git configuration. Without maintenance, a commit takes one
// process and not two, and nothing is left running when a test's folder is removed.
const Config = `[user]
name = author
email = author@example.invalid
[maintenance]
auto = false
[gc]
auto = 0
[core]
fsync = none
[init]
defaultRefFormat = files
`

// A Repo is a checkout in a temporary folder, untouched by the user's settings.
type Repo struct {
	Dir string
	Env []string
	tb  testing.TB
}

// Files maps paths to their content.
type Files map[string]string

// New returns an empty repository on the branch main.
func New(tb testing.TB) *Repo {
	tb.Helper()
	home := tb.TempDir()
	r := &Repo{Dir: tb.TempDir(), tb: tb, Env: []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + home,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.invalid",
		"GIT_COMMITTER_NAME=author", "GIT_COMMITTER_EMAIL=author@example.invalid",
	}}
	r.write(filepath.Join(home, ".gitconfig"), Config)
	r.Git("init", "-q", "--template=", "-b", "main")
	r.write(filepath.Join(r.Dir, ".git", "info", "exclude"), "") // all that tests need of git's template
	return r
}

// Git runs git in the checkout, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.tb.Helper()
	out, err := proc.Output(r.tb.Context(), proc.Command{Argv: append([]string{"git"}, args...), Dir: r.Dir, Env: r.Env})
	if err != nil {
		r.tb.Fatalf("git %s: %v", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out))
}

// Commit writes the files, and commits them with any other change in the checkout.
func (r *Repo) Commit(message string, files Files) pr.Commit {
	r.tb.Helper()
	for name, content := range files {
		r.write(filepath.Join(r.Dir, filepath.FromSlash(name)), content)
	}
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	// A commit leaves its ref in a file. Reading that saves one process in three.
	head := r.readRef("HEAD")
	if branch, ok := strings.CutPrefix(head, "ref: "); ok {
		head = r.readRef(branch)
	}
	return pr.Commit(head)
}

func (r *Repo) readRef(name string) string {
	r.tb.Helper()
	text, err := os.ReadFile(filepath.Join(r.Dir, ".git", filepath.FromSlash(name)))
	if err != nil {
		r.tb.Fatal(err)
	}
	return strings.TrimSpace(string(text))
}

func (r *Repo) write(path, content string) {
	r.tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.tb.Fatal(err)
	}
}
