package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/sys/git"
)

const (
	maxDescribing = 50        // how many commits describe a past change
	maxPastText   = 256 << 10 // of a description, a message or a diff
	minCommitName = 4         // git's own least length of a short name
)

// resolve returns c with the full names of its commits. Its base becomes the commit where
// the head left it, because the base that a person names may have moved on, and hold the fix.
func (p *Past) resolve(ctx context.Context, c cases.Case) (_ cases.Case, err error) {
	if c.Head, err = p.commit(ctx, "head", c.Head); err != nil {
		return c, err
	}
	named, err := p.commit(ctx, "base", c.Base)
	if err != nil {
		return c, err
	}
	switch c.Base, err = p.mergeBase(ctx, named, c.Head); {
	case err != nil:
		return c, err
	case c.Base == "":
		return c, fmt.Errorf("base %s and head %s share no commit; check them, or run `git fetch --unshallow` in a shallow clone", named.Short(), c.Head.Short())
	case c.Base == c.Head:
		return c, fmt.Errorf("base %s already contains head %s, so there is no change; set base to the commit before the change", named.Short(), c.Head.Short())
	}
	c.Defects = slices.Clone(c.Defects)
	for i, d := range c.Defects {
		if c.Defects[i].FixedBy, err = p.laterFix(ctx, d.FixedBy, c.Head); err != nil {
			return c, err
		}
	}
	return c, nil
}

// laterFix resolves the name of a fix, which may be empty.
func (p *Past) laterFix(ctx context.Context, name, head pr.Commit) (pr.Commit, error) {
	if name == "" {
		return "", nil
	}
	fix, err := p.commit(ctx, "fixed_by", name)
	if err != nil {
		return "", err
	}
	common, err := p.mergeBase(ctx, fix, head)
	if common == fix {
		return "", fmt.Errorf("head %s already contains fixed_by %s; set head to a commit before the fix", head.Short(), fix.Short())
	}
	return fix, err
}

// commit returns the full name for a SHA of any length and letter case.
func (p *Past) commit(ctx context.Context, field string, name pr.Commit) (pr.Commit, error) {
	sha := strings.ToLower(strings.TrimSpace(string(name)))
	if len(sha) < minCommitName || strings.Trim(sha, "0123456789abcdef") != "" {
		return "", fmt.Errorf("%s is %.80q, which is not a commit's SHA; `git rev-parse NAME` prints the SHA of a branch or tag", field, name)
	}
	// Unlike --verify, this cannot take the SHA for a branch that has the same name.
	objects, err := p.repo.Output(ctx, nil, "rev-parse", "--disambiguate="+sha)
	if err != nil {
		return "", err
	}
	types, err := p.repo.Output(ctx, strings.NewReader(objects), "cat-file", "--batch-check=%(objecttype) %(objectname)")
	if err != nil {
		return "", err
	}
	var found []pr.Commit
	for line := range strings.Lines(types) {
		if commit, ok := strings.CutPrefix(strings.TrimSpace(line), "commit "); ok && len(sha) <= len(commit) {
			found = append(found, pr.Commit(commit))
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return "", fmt.Errorf("%s %s could mean %d commits; write more of the SHA", field, sha, len(found))
	case p.folder == "":
		return "", fmt.Errorf("%s %.64s is not a commit on any branch of %s; for a change that was squashed or rebased, name the commits that landed", field, sha, p.address)
	}
	return "", fmt.Errorf("%s %.64s is not a commit in %s; check the SHA, or fetch it (in a shallow clone, run `git fetch --unshallow`)", field, sha, p.folder)
}

// mergeBase returns nothing for commits that share no history.
func (p *Past) mergeBase(ctx context.Context, a, b pr.Commit) (pr.Commit, error) {
	common, err := p.repo.line(ctx, "", "merge-base", string(a), string(b))
	if git.Exited(err, 1) {
		return "", nil
	}
	return pr.Commit(common), err
}

// A PastChange is a case as a reviewer would have met it.
type PastChange struct {
	PullRequest pr.PullRequest
	MergeBase   pr.Commit
}

// Change presents a case as an open pull request, which is fetched from p's Remote. It takes
// nothing from the case but its two commits: the name and the defects would give the answer away.
func (p *Past) Change(ctx context.Context, c cases.Case) (PastChange, error) {
	c, err := p.resolve(ctx, c)
	if err != nil {
		return PastChange{}, err
	}
	ref := pr.Ref{Address: p.address, Key: changesKey(p.address)}
	ref.Address.Number, ref.Key.Number = pr.Number(c.Head.Short()), pr.Number(c.Head)
	pull := pr.PullRequest{
		Ref: ref, State: pr.Open, Past: true,
		Head: c.Head, HeadBranch: c.Head.Short(), Base: c.Base, BaseBranch: c.Base.Short(),
	}
	if p.folder != "" {
		// A commit that was never merged may have been fetched from a stranger.
		common, err := p.mergeBase(ctx, c.Head, p.Tip)
		if err != nil {
			return PastChange{}, err
		}
		pull.Fork = common != c.Head
	}
	log := func(options ...string) (string, error) {
		text, _, err := p.text(ctx, slices.Concat([]string{"log", "--topo-order"}, options, []string{string(c.Base + ".." + c.Head), "--"})...)
		return strings.TrimSpace(text), err
	}
	// The subject of a merge names only a branch, so the title is that of the first real commit.
	summaries, summariesErr := log("--reverse", "--no-merges", "--format=%an%x00%s")
	pull.Body, err = log("--reverse", fmt.Sprint("--max-count=", maxDescribing), "--format=%B")
	first, _, _ := strings.Cut(summaries, "\n")
	pull.Author, pull.Title, _ = strings.Cut(first, "\x00")
	return PastChange{pull, c.Base}, cmp.Or(summariesErr, err)
}

// A Fix is the commit that mended a defect. Its text is untrusted and unmasked, and no
// reviewer of the case may see it.
type Fix struct {
	Commit  pr.Commit
	Message string
	Diff    string // against its first parent, with the defect's file first
	Cut     bool   // the diff is too long, and its end is missing
}

// Fix reads the fix of a defect. It is zero if the defect names none.
func (p *Past) Fix(ctx context.Context, d cases.Defect) (fix Fix, err error) {
	if d.FixedBy == "" {
		return fix, nil
	}
	if fix.Commit, err = p.commit(ctx, "fixed_by", d.FixedBy); err != nil {
		return fix, err
	}
	about, _, err := p.text(ctx, "log", "--max-count=1", "--format=%P%n%B", string(fix.Commit), "--")
	if err != nil {
		return fix, err
	}
	parents, message, _ := strings.Cut(about, "\n")
	first, _, _ := strings.Cut(parents, " ")
	if first == "" {
		return fix, fmt.Errorf("the commit before fixed_by %s is missing; in a shallow clone, run `git fetch --unshallow`", fix.Commit.Short())
	}
	fix.Message = strings.TrimSpace(message)
	own, cut, err := p.Diff(ctx, pr.Commit(first), fix.Commit, d.Path)
	if fix.Diff, fix.Cut = own, cut; err != nil || cut {
		return fix, err
	}
	rest, cut, err := p.diff(ctx, pr.Commit(first), fix.Commit, ":(exclude,literal)"+d.Path)
	fix.Diff, fix.Cut = own+rest, cut
	return fix, err
}

// Diff returns the unified diff between two resolved commits: that of the paths, or with
// none that of all files. It reports whether the end is cut off.
func (p *Past) Diff(ctx context.Context, from, to pr.Commit, paths ...string) (diff string, cut bool, err error) {
	if err := p.obtain(ctx, from, to); err != nil {
		return "", false, err
	}
	pathspecs := make([]string, len(paths))
	for i, path := range paths {
		pathspecs[i] = ":(literal)" + path
	}
	return p.diff(ctx, from, to, pathspecs...)
}

func (p *Past) diff(ctx context.Context, from, to pr.Commit, pathspecs ...string) (string, bool, error) {
	args := []string{"-c", "core.quotePath=false", "diff-tree", "-r", "--patch", "--find-renames", "--end-of-options", string(from), string(to), "--"}
	return p.text(ctx, append(args, pathspecs...)...)
}

// obtain downloads what a partial clone lacks of the commits' files.
func (p *Past) obtain(ctx context.Context, commits ...pr.Commit) error {
	if !p.partial || p.supply == nil {
		return nil
	}
	return p.supply(ctx, commits...)
}

// text returns git's output as valid UTF-8. If that is over maxPastText, it is cut after a line.
func (p *Past) text(ctx context.Context, args ...string) (text string, cut bool, err error) {
	errEnough := errors.New("the rest is not needed")
	var start strings.Builder
	err = p.repo.Stream(ctx, nil, func(out *bufio.Reader) error {
		n, err := io.Copy(&start, io.LimitReader(out, maxPastText+1))
		if n > maxPastText {
			return errEnough
		}
		return err
	}, args...)
	if text, cut = start.String(), errors.Is(err, errEnough); cut {
		text, err = text[:strings.LastIndexByte(text, '\n')+1], nil
	}
	return strings.ToValidUTF8(text, "\uFFFD"), cut, err
}
