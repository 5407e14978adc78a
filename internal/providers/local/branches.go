package local

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

const (
	localBranches  = "refs/heads/"
	remoteBranches = "refs/remotes/"
	originBranches = remoteBranches + "origin/"
)

// A branch is a name and the commit at its tip.
type branch struct {
	name                  string
	tip                   pr.Commit
	author, subject, body string
	committed             time.Time
}

// readBranches adds to o the branches that the default branch does not contain.
func (r repository) readBranches(ctx context.Context, o *providers.Observation) error {
	bases, err := r.bases(ctx)
	if err != nil {
		return err
	}
	var query []string
	for _, base := range bases {
		query = append(query, "--no-merged="+string(base.tip))
	}
	branches, err := r.branches(ctx, localBranches, append(query, localBranches)...)
	if err != nil {
		return err
	}
	notes, err := r.readNotes(ctx)
	if err != nil {
		return err
	}
	providers.ReadEach(o, branches, r.address, func(b branch) (pr.PullRequest, error) { return r.describe(ctx, bases, b, notes) })
	return nil
}

func (r repository) address(b branch) pr.Address {
	return pr.Address{Host: host, Repo: r.name, Number: pr.Number(b.name)}
}

func (r repository) pullRequest(ctx context.Context, name string) (pr.PullRequest, error) {
	bases, err := r.bases(ctx)
	if err != nil {
		return pr.PullRequest{}, err
	}
	b, err := r.branch(ctx, localBranches, name)
	if err != nil {
		return pr.PullRequest{}, err
	}
	notes, err := r.readNotes(ctx)
	if err != nil {
		return pr.PullRequest{}, err
	}
	return r.describe(ctx, bases, b, notes)
}

func (r repository) describe(ctx context.Context, bases []branch, b branch, notes notes) (pr.PullRequest, error) {
	base, err := r.nearest(ctx, bases, b.tip)
	if err != nil {
		return pr.PullRequest{}, err
	}
	c, err := r.compare(ctx, base.tip, b.tip)
	if err != nil {
		return pr.PullRequest{}, err
	}
	pull := pr.PullRequest{
		Ref:   providers.NewRef(r.address(b), userID, r.id),
		Title: b.subject, Body: b.body, Author: b.author, State: c.state, UpdatedAt: b.committed,
		Head: b.tip, HeadBranch: b.name, Base: base.tip, BaseBranch: base.name,
		Additions: c.additions, Deletions: c.deletions,
		Fork: true, // nothing tells a branch that was fetched from a stranger
	}
	if pull.State == pr.Open {
		pull.Requests = []pr.Request{{ID: string(b.tip), At: b.committed}}
	}
	for _, e := range notes.entries[b.name] {
		if e.kind == reviewEntry {
			pull.Reviews = append(pull.Reviews, e.review())
		}
	}
	return pull, nil
}

// branch reads one branch. It has no tip if it does not exist.
func (r repository) branch(ctx context.Context, prefix, name string) (branch, error) {
	matches, err := r.branches(ctx, prefix, prefix+name)
	if i := slices.IndexFunc(matches, func(b branch) bool { return b.name == name }); i >= 0 {
		return matches[i], nil
	}
	return branch{name: name}, err
}

// branches lists the refs that the arguments of for-each-ref pick, and names
// them without the prefix.
func (r repository) branches(ctx context.Context, prefix string, args ...string) ([]branch, error) {
	fields := []string{"%(refname)", "%(objectname)", "%(authorname)", "%(subject)", "%(contents:body)", "%(committerdate:unix)"}
	out, err := r.git(ctx, "", append([]string{"for-each-ref", "--format=" + strings.Join(fields, "%00") + "%00"}, args...)...)
	var branches []branch
	for f := range slices.Chunk(strings.Split(out, "\x00"), len(fields)) {
		if len(f) < len(fields) {
			break
		}
		seconds, _ := strconv.ParseInt(f[5], 10, 64) // a malformed date counts as long ago
		branches = append(branches, branch{
			name: strings.TrimPrefix(strings.TrimPrefix(f[0], "\n"), prefix), tip: pr.Commit(f[1]),
			author: f[2], subject: f[3], body: strings.TrimSpace(f[4]), committed: time.Unix(seconds, 0),
		})
	}
	return branches, err
}
