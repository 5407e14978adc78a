package providertest

import (
	"os"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A Branch does the git half of a PullRequest's actions in the author's checkout.
type Branch struct {
	Name     string
	checkout *gittest.Repo
}

// NewBranch commits the files to a new branch from main.
func NewBranch(checkout *gittest.Repo, name, message string, files gittest.Files) Branch {
	checkout.Git("checkout", "-q", "-b", name, "main")
	checkout.Commit(message, files)
	return Branch{Name: name, checkout: checkout}
}

// Head returns the branch's tip.
func (b Branch) Head() pr.Commit {
	return pr.Commit(b.checkout.Git("rev-parse", "refs/heads/"+b.Name))
}

// Push adds a commit to the branch.
func (b Branch) Push(files gittest.Files) pr.Commit {
	b.checkout.Git("checkout", "-q", b.Name)
	return b.checkout.Commit("Revise", files)
}

// MoveBase adds a commit to main.
func (b Branch) MoveBase(files gittest.Files) pr.Commit {
	b.checkout.Git("checkout", "-q", "main")
	return b.checkout.Commit("Move on", files)
}

// Rebase rebases the branch on main.
func (b Branch) Rebase() pr.Commit {
	b.checkout.Git("rebase", "-q", "main", b.Name)
	return b.Head()
}

// Merge merges the branch into main, and returns main's new tip.
func (b Branch) Merge() pr.Commit {
	b.checkout.Git("checkout", "-q", "main")
	b.checkout.Git("merge", "-q", "--no-ff", "-m", "Merge "+b.Name, b.Name)
	return pr.Commit(b.checkout.Git("rev-parse", "HEAD"))
}

// Squash adds the branch's changes to main as one commit, deletes the branch, and
// returns main's new tip.
func (b Branch) Squash() pr.Commit {
	b.checkout.Git("checkout", "-q", "main")
	b.checkout.Git("merge", "-q", "--squash", b.Name)
	b.checkout.Git("branch", "-q", "-D", b.Name)
	return b.checkout.Commit("Squash "+b.Name, nil)
}

// NetworkEnv returns the user's proxy and certificate variables, which git needs to
// reach a real forge.
func NetworkEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return !strings.HasSuffix(name, "_PROXY") && !strings.HasPrefix(name, "SSL_CERT_") && !strings.HasPrefix(name, "GIT_SSL_")
	})
}
