package local_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/local"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// newRepo returns a repository in which the branch topic changes a.txt.
func newRepo(t *testing.T) (*gittest.Repo, providertest.Branch) {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"a.txt": "a\n", "sub/b.txt": "b\n"})
	return repo, providertest.NewBranch(repo, "topic", "Change a\n\nAnd why.", gittest.Files{"a.txt": "changed\n"})
}

func connect(path string) *local.Provider {
	return local.New(account(), map[string]string{"app": path})
}

func observe(t *testing.T, path string) providers.Observation {
	t.Helper()
	o, err := connect(path).Observe(t.Context(), providers.Query{Repositories: []providers.Repository{{Name: "app"}}})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func read(t *testing.T, path, branch string) pr.PullRequest {
	t.Helper()
	p, err := connect(path).PullRequest(t.Context(), pr.Ref{Address: pr.Address{Host: "local", Repo: "app", Number: pr.Number(branch)}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStateOfBranch(t *testing.T) {
	t.Parallel()
	squash := func(repo *gittest.Repo, topic providertest.Branch) {
		topic.Push(gittest.Files{"c.txt": "c\n"})
		topic.MoveBase(gittest.Files{"d.txt": "d\n"})
		repo.Git("merge", "-q", "--squash", "topic")
		repo.Commit("Squashed", nil)
	}
	for name, test := range map[string]struct {
		act  func(*gittest.Repo, providertest.Branch)
		want pr.State
	}{
		"in conflict": {func(_ *gittest.Repo, b providertest.Branch) { b.MoveBase(gittest.Files{"a.txt": "other\n"}) }, pr.Open},
		"undone":      {func(_ *gittest.Repo, b providertest.Branch) { b.Push(gittest.Files{"a.txt": "a\n"}) }, pr.Closed},
		"squashed":    {squash, pr.Merged},
		"squashed, then changed on main": {func(r *gittest.Repo, b providertest.Branch) {
			squash(r, b)
			b.MoveBase(gittest.Files{"a.txt": "later\n"})
		}, pr.Merged},
		"squashed, then continued": {func(r *gittest.Repo, b providertest.Branch) {
			squash(r, b)
			b.Push(gittest.Files{"e.txt": "e\n"})
		}, pr.Open},
		"picked commit by commit": {func(r *gittest.Repo, b providertest.Branch) {
			b.Push(gittest.Files{"c.txt": "c\n"})
			b.MoveBase(gittest.Files{"d.txt": "d\n"})
			r.Git("cherry-pick", "main..topic")
		}, pr.Merged},
		"unrelated": {func(r *gittest.Repo, _ providertest.Branch) {
			r.Git("checkout", "-q", "--orphan", "pages")
			r.Commit("Pages", nil)
			r.Git("branch", "-M", "topic")
		}, pr.Closed},
		"gone, with a tag and a longer name left": {func(r *gittest.Repo, _ providertest.Branch) {
			r.Git("branch", "-m", "topic/more")
			r.Git("tag", "topic")
		}, pr.Closed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, topic := newRepo(t)
			test.act(repo, topic)
			p := read(t, repo.Dir, "topic")
			listed := slices.ContainsFunc(observe(t, repo.Dir).PullRequests, func(q pr.PullRequest) bool { return q.Key == p.Key })
			if open := test.want == pr.Open; p.State != test.want || listed != open || (len(p.Requests) > 0) != open {
				t.Errorf("got %s (listed: %t, requests: %v), want %s", p.State, listed, p.Requests, test.want)
			}
		})
	}
}

func TestNewHeadIsNewRequest(t *testing.T) {
	t.Parallel()
	repo, topic := newRepo(t)
	if p := read(t, repo.Dir, "topic"); p.Title != "Change a" || p.Body != "And why." || p.Requests[0].ID != string(topic.Head()) {
		t.Errorf("got %+v", p)
	}
	head := topic.Push(gittest.Files{"c.txt": "c\n"})
	if p := read(t, repo.Dir, "topic"); p.Title != "Revise" || p.Requests[0].ID != string(head) {
		t.Errorf("after a commit, got %+v", p)
	}
}

func TestDefaultBranch(t *testing.T) {
	t.Parallel()
	const origin = "update-ref refs/remotes/origin/trunk main; symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk"
	for commands, want := range map[string]string{
		"checkout -q --detach":  "main",
		"branch -m main master": "master",
		"update-ref refs/remotes/origin/master main; checkout -q --detach; branch -D main": "master",
		"branch develop main; config init.defaultBranch develop":                           "develop",
		origin:                            "trunk",
		origin + "; branch -m main trunk": "trunk",
	} {
		repo, _ := newRepo(t)
		for command := range strings.SplitSeq(commands, ";") {
			repo.Git(strings.Fields(command)...)
		}
		if o := observe(t, repo.Dir); len(o.PullRequests) != 1 || o.PullRequests[0].BaseBranch != want {
			t.Errorf("after %q, want one pull request against %s, got %+v", commands, want, o)
		}
	}
}

func TestUnusablePath(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(t)
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing"): "set the repository's path",
		filepath.Join(repo.Dir, "sub"):        "only a folder inside",
		gittest.New(t).Dir:                    "init.defaultBranch",
	} {
		if err := observe(t, path).Repositories[0].Err; err == nil || providers.Passing(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a lasting error with %q", path, err, want)
		}
	}
}

func TestIdentityIsTheGitFolder(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(t)
	before := read(t, repo.Dir, "topic")
	worktree := filepath.Join(t.TempDir(), "worktree")
	repo.Git("worktree", "add", "-q", worktree, "main")
	other, _ := newRepo(t)

	after, err := local.New(account(), map[string]string{"app": other.Dir, "renamed": worktree}).PullRequest(t.Context(), before.Ref)
	if err != nil || after.Key != before.Key || after.Address.Repo != "renamed" {
		t.Errorf("under another name and path, got %+v, %v", after.Ref, err)
	}
	if _, err := connect(other.Dir).PullRequest(t.Context(), before.Ref); providers.KindOf(err) != providers.NotFound {
		t.Errorf("with the name on another repository, got %v", err)
	}
}
