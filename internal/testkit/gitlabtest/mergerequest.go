package gitlabtest

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A MergeRequest is one that the user "author" has opened.
type MergeRequest struct {
	target      string // empty for main
	description *string

	project *Project
	iid     int
	title   string
	state   string
	updated time.Time

	branch   providertest.Branch
	head     pr.Commit
	versions []*version // newest first
	lag      int        // how many of the newest are not shown yet

	reviewerSince time.Time // zero unless the reviewer is one
	approved      bool
	threads       []*thread
	drafts        []providertest.Piece
	quickActions  []string
}

// A version is the diff as of one push.
type version struct {
	base, start, head pr.Commit
	at                time.Time
	diff              forgetest.Diff
}

// Open returns a *MergeRequest that asks the reviewer for a review.
func (p *Project) Open(title string, files gittest.Files) providertest.PullRequest {
	m := &MergeRequest{project: p, title: title, state: "opened"}
	defer m.lock()()
	p.mrs = append(p.mrs, m)
	m.iid = len(p.mrs)
	m.branch = providertest.NewBranch(p.checkout.Repo, fmt.Sprint("change-", m.iid), title, files)
	m.pushed(m.branch.Head())
	m.addReviewer()
	return m
}

// lock also marks the merge request as updated.
func (m *MergeRequest) lock() (unlock func()) {
	unlock = m.project.s.lock()
	m.updated = m.project.s.now()
	return unlock
}

// pushed makes a new version, and carries over to it the threads on files that
// have not changed.
func (m *MergeRequest) pushed(head pr.Commit) pr.Commit {
	s, checkout := m.project.s, m.project.checkout
	v := &version{start: m.project.tip(m.target), head: head, at: s.now()}
	var err error
	if v.base, err = checkout.MergeBase(s.tb.Context(), v.start, head); err == nil {
		v.diff, err = checkout.Diff(s.tb.Context(), v.start, head)
	}
	if err != nil {
		s.tb.Errorf("gitlabtest: %v", err)
	}
	for _, t := range m.threads {
		if t.at == nil || t.at.Head != m.head {
			continue
		}
		if checkout.Git("diff", "--name-only", string(m.head), string(head), "--", t.at.NewPath) == "" {
			t.at.Base, t.at.Start, t.at.Head = v.base, v.start, v.head
			continue
		}
		if s.resolvesOutdated && t.resolved.IsZero() {
			t.resolved = s.now()
		}
		m.add(t, &note{by: author, body: "changed this line in a later version of the diff", system: true})
	}
	m.head, m.versions = head, slices.Insert(m.versions, 0, v)
	return head
}

// Number returns the merge request's iid.
func (m *MergeRequest) Number() pr.Number { return pr.Number(strconv.Itoa(m.iid)) }

// Head returns the latest commit.
func (m *MergeRequest) Head() pr.Commit {
	defer m.project.s.lock()()
	return m.head
}

// Push adds a commit.
func (m *MergeRequest) Push(files gittest.Files) pr.Commit {
	defer m.lock()()
	return m.pushed(m.branch.Push(files))
}

// Rename adds a commit that moves a file, and then writes the files.
func (m *MergeRequest) Rename(from, to string, files gittest.Files) pr.Commit {
	defer m.lock()()
	m.project.checkout.Git("checkout", "-q", m.branch.Name)
	m.project.checkout.Git("mv", from, to)
	return m.pushed(m.branch.Push(files))
}

// Lag hides the diffs of the last n pushes, as GitLab has not made them yet.
// diff_refs is then stale, or null if none is left.
func (m *MergeRequest) Lag(n int) {
	defer m.project.s.lock()()
	m.lag = n
}

// MoveBase adds a commit to main. As on GitLab, that makes no new version.
func (m *MergeRequest) MoveBase(files gittest.Files) pr.Commit {
	defer m.project.s.lock()()
	m.project.main = m.branch.MoveBase(files)
	return m.project.main
}

// Rebase force-pushes the branch, rebased on main.
func (m *MergeRequest) Rebase() pr.Commit {
	defer m.lock()()
	return m.pushed(m.branch.Rebase())
}

// Retarget points the merge request at a new branch, which makes a new version.
func (m *MergeRequest) Retarget(branch string, at pr.Commit) {
	defer m.lock()()
	m.project.checkout.Git("branch", branch, string(at))
	m.project.branches[branch], m.target = at, branch
	m.pushed(m.head)
}

// Close closes the merge request. Its reviewer stays.
func (m *MergeRequest) Close() {
	defer m.lock()()
	m.state = "closed"
}

// Merge merges the merge request into main.
func (m *MergeRequest) Merge() {
	defer m.lock()()
	m.project.main, m.state = m.branch.Merge(), "merged"
}

// Squash merges the merge request as one new commit, and deletes its branch.
func (m *MergeRequest) Squash() {
	defer m.lock()()
	m.project.main, m.state = m.branch.Squash(), "merged"
}

// Request adds the reviewer or, if they are one, asks them again. That leaves
// their entry as it was.
func (m *MergeRequest) Request() {
	defer m.lock()()
	if m.reviewerSince.IsZero() {
		m.addReviewer()
		return
	}
	body := "requested review from @reviewer"
	if m.approved {
		body += " and removed approval"
	}
	m.approved = false
	m.record(author, body)
}

func (m *MergeRequest) addReviewer() {
	m.reviewerSince = m.project.s.now()
	m.record(author, "requested review from @reviewer")
}

// Withdraw removes the reviewer.
func (m *MergeRequest) Withdraw() {
	defer m.lock()()
	m.reviewerSince = time.Time{}
	m.record(author, "removed review request for @reviewer")
}

// Record adds a system note for something else that the author has done.
func (m *MergeRequest) Record(body string) {
	defer m.lock()()
	m.record(author, body)
}
