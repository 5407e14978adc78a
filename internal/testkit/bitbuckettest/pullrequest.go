package bitbuckettest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A PullRequest is one of the author's, to main.
type PullRequest struct {
	target string // empty for main

	s            *Server
	repo, source *Repository
	branch       providertest.Branch

	id               int
	title, state     string
	created, updated time.Time
	head             pr.Commit
	base             pr.Commit // as of the last push, however main has moved since
	requested        bool
	verdict          string
	participated     time.Time
	activity         []func() object // oldest first
	comments         []*comment
}

// Open returns a *PullRequest from a branch of the repository itself.
func (r *Repository) Open(title string, files gittest.Files) providertest.PullRequest {
	return r.OpenFrom(r, title, files)
}

// OpenFrom is Open for a branch of source, which may be a Fork.
func (r *Repository) OpenFrom(source *Repository, title string, files gittest.Files) *PullRequest {
	s := r.s
	s.mu.Lock()
	name := fmt.Sprint("feature/", s.newID())
	s.mu.Unlock()
	p := &PullRequest{s: s, repo: r, source: source, title: title, state: "OPEN", requested: true}
	p.branch = providertest.NewBranch(source.checkout.Repo, name, title, files)
	p.pushed(p.branch.Head())

	defer s.lock()()
	r.pulls = append(r.pulls, p)
	p.id, p.created = len(r.pulls), p.updated
	return p
}

func (p *PullRequest) pushed(head pr.Commit) pr.Commit {
	base := pr.Commit(p.source.checkout.Git("rev-parse", p.destination()))
	defer p.s.lock()()
	at := p.s.stamp()
	p.head, p.base, p.updated = head, base, at
	p.activity = append(p.activity, func() object {
		return object{"update": object{"date": at, "source": object{"commit": object{"hash": short(head)}}}}
	})
	return head
}

func short(c pr.Commit) string { return string(c[:12]) }

func (p *PullRequest) change(edit func()) {
	defer p.s.lock()()
	p.updated = p.s.stamp()
	edit()
}

// Number returns the pull request's id.
func (p *PullRequest) Number() pr.Number { return pr.Number(strconv.Itoa(p.id)) }

// Head returns the source branch's tip.
func (p *PullRequest) Head() pr.Commit {
	defer p.s.lock()()
	return p.head
}

// Push adds a commit. It resets neither the request nor a verdict.
func (p *PullRequest) Push(files gittest.Files) pr.Commit { return p.pushed(p.branch.Push(files)) }

// MoveBase adds a commit to main, which a fork follows.
func (p *PullRequest) MoveBase(files gittest.Files) pr.Commit {
	p.repo.checkout.Git("checkout", "-q", "main")
	tip := p.repo.checkout.Commit("Move on", files)
	if p.source != p.repo {
		p.source.follow(p.repo)
	}
	return tip
}

// Rebase force-pushes the branch, rebased on main.
func (p *PullRequest) Rebase() pr.Commit { return p.pushed(p.branch.Rebase()) }

// Sync merges main into the branch, and returns the new head.
func (p *PullRequest) Sync() pr.Commit {
	p.source.checkout.Git("checkout", "-q", p.branch.Name)
	p.source.checkout.Git("merge", "-q", "--no-ff", "-m", "Sync", "main")
	return p.pushed(p.branch.Head())
}

// Retarget points the pull request at a new branch.
func (p *PullRequest) Retarget(branch string, at pr.Commit) {
	p.repo.checkout.Git("branch", branch, string(at))
	p.change(func() { p.target = branch })
	p.pushed(p.branch.Head())
}

func (p *PullRequest) destination() string { return cmp.Or(p.target, "main") }

// Close declines the pull request.
func (p *PullRequest) Close() { p.change(func() { p.state = "DECLINED" }) }

// Merge merges the pull request, and deletes its branch.
func (p *PullRequest) Merge() {
	p.branch.Merge()
	p.source.checkout.Git("branch", "-q", "-D", p.branch.Name)
	if p.source != p.repo {
		p.repo.follow(p.source)
	}
	p.change(func() { p.state = "MERGED" })
}

// Squash merges the pull request as one new commit, and deletes its branch. Git can
// then no longer fetch the head.
func (p *PullRequest) Squash() {
	p.branch.Squash()
	p.repo.ServeTipsOnly()
	p.change(func() { p.state = "MERGED" })
}

// Request makes the reviewer one afresh, without a verdict.
func (p *PullRequest) Request() { p.change(func() { p.requested, p.verdict = true, "" }) }

// Withdraw removes the reviewer.
func (p *PullRequest) Withdraw() { p.change(func() { p.requested = false }) }

// ReviewByHand has the reviewer remark and approve.
func (p *PullRequest) ReviewByHand(body string) {
	p.change(func() { p.add(&comment{user: p.s.reviewer, body: body}) })
	p.judge("approved", "approval")
}

// RequestChanges has the reviewer ask for changes.
func (p *PullRequest) RequestChanges() { p.judge("changes_requested", "changes_requested") }

func (p *PullRequest) judge(state, event string) {
	p.change(func() { p.noteVerdict(state, event) })
}

func (p *PullRequest) page() string {
	return fmt.Sprintf("%s/%s/pull-requests/%d", p.s.URL, p.repo.name, p.id)
}

// link leads to the diff or diffstat of the present commits.
func (p *PullRequest) link(kind string) string {
	return fmt.Sprintf("%s/2.0/repositories/%s/%s/%s:%s%%0D%s?from_pullrequest_id=%d&topic=true",
		p.s.URL, p.repo.name, kind, p.source.name, short(p.head), short(p.base), p.id)
}

func redirectTo(kind string) func(call) reply {
	return func(c call) reply {
		return reply{status: http.StatusFound, body: []byte{}, location: c.pull.link(kind)}
	}
}

func (p *PullRequest) json() object {
	reviewers, participants := []object{}, []object{}
	part := object{"type": "participant", "user": p.s.reviewer.json(), "role": "PARTICIPANT", "approved": p.verdict == "approved"}
	if p.requested {
		reviewers, part["role"] = append(reviewers, p.s.reviewer.json()), "REVIEWER"
	}
	if p.verdict != "" {
		part["state"] = p.verdict
	}
	if !p.participated.IsZero() {
		part["participated_on"] = p.participated
	}
	if p.requested || !p.participated.IsZero() {
		participants = append(participants, part)
	}
	endpoint := func(repo *Repository, branch string, commit pr.Commit) object {
		return object{"repository": repo.json(), "branch": object{"name": branch}, "commit": object{"hash": short(commit)}}
	}
	return object{
		"type": "pullrequest", "id": p.id, "title": p.title, "summary": object{"raw": "About: " + p.title}, "state": p.state,
		"draft": false, "author": p.s.author.json(), "created_on": p.created, "updated_on": p.updated, "comment_count": len(p.comments),
		"source": endpoint(p.source, p.branch.Name, p.head), "destination": endpoint(p.repo, p.destination(), p.base),
		"reviewers": reviewers, "participants": participants,
		"links": object{"html": object{"href": p.page()}, "diff": object{"href": p.link("diff")}, "diffstat": object{"href": p.link("diffstat")}},
	}
}

// listPullRequests knows two filters. With q, the usual state of OPEN is not implied.
func listPullRequests(c call) reply {
	pulls := slices.Clone(c.repo.pulls)
	query := c.URL.Query()
	if !query.Has("q") {
		query.Set("q", `state="OPEN"`)
	}
	for term := range strings.SplitSeq(query.Get("q"), " AND ") {
		field, quoted, _ := strings.Cut(term, "=")
		value, err := strconv.Unquote(quoted)
		if err != nil || field != "state" && field != "reviewers.uuid" {
			return failure(http.StatusBadRequest, fmt.Sprintf("Field %q does not support filtering", field))
		}
		pulls = slices.DeleteFunc(pulls, func(p *PullRequest) bool {
			if field == "state" {
				return p.state != value
			}
			return !p.requested || value != c.s.reviewer.uuid
		})
	}
	if query.Get("sort") != "id" {
		slices.SortFunc(pulls, func(a, b *PullRequest) int { return b.updated.Compare(a.updated) })
	}
	var items []object
	for _, p := range pulls {
		item := p.json()
		item["reviewers"], item["participants"] = optional{item["reviewers"]}, optional{item["participants"]}
		items = append(items, item)
	}
	return c.page(items, PageSize)
}

func listActivity(c call) reply {
	var items []object
	for _, entry := range slices.Backward(c.pull.activity) {
		items = append(items, entry())
	}
	return c.page(items, 50)
}

// listCommits is empty once the source branch has gone.
func listCommits(c call) reply {
	out, _ := c.pull.source.checkout.Output(c.Context(), "rev-list", "--parents", c.pull.destination()+".."+c.pull.branch.Name)
	var items []object
	for line := range strings.Lines(out) {
		hashes := strings.Fields(line)
		item, parents := commitJSON(hashes[0]), []object{}
		for _, hash := range hashes[1:] {
			parents = append(parents, commitJSON(hash))
		}
		item["parents"] = parents
		items = append(items, item)
	}
	return c.page(items, 100)
}
