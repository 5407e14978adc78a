package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const author = "author"

// A PullRequest is one that the user "author" has opened.
type PullRequest struct {
	target    string // if it is not main
	targetTip pr.Commit

	repo    *Repository
	id      int64
	number  int
	title   string
	body    string
	state   string
	draft   bool
	fork    bool
	labels  []string
	hidden  []string // files whose diff is not shown
	updated time.Time

	branch               providertest.Branch
	head, baseAtLastPush pr.Commit
	additions, deletions int

	requests []request // the open ones
	events   []event
	reviews  []*review
	comments []*remark
}

type request struct {
	id       int64
	reviewer string // a login, or a team's owner/name
	at       time.Time
}

// An event is an item of the timeline. Only that of a request has a reviewer.
type event struct {
	request

	kind eventKind
}

// An eventKind has the names of a type of event, as a type and in a filter.
type eventKind struct{ typeName, itemType string }

var (
	requested   = eventKind{"ReviewRequestedEvent", "REVIEW_REQUESTED_EVENT"}
	unrequested = eventKind{"ReviewRequestRemovedEvent", "REVIEW_REQUEST_REMOVED_EVENT"}
	baseForced  = eventKind{"BaseRefForcePushedEvent", "BASE_REF_FORCE_PUSHED_EVENT"}
)

func (p *PullRequest) addEvent(kind eventKind, reviewer string) {
	p.events = append(p.events, event{request{p.repo.s.newID(), reviewer, time.Now()}, kind})
}

type remark struct {
	id     int64
	author string
	body   string
	at     time.Time

	reactions []reaction
}

type review struct {
	remark

	state    string
	commit   pr.Commit
	comments []*inlineComment
}

type inlineComment struct {
	remark

	path            string
	side            pr.Side
	firstLine, line int
	replyTo         *inlineComment // the first comment of the thread, unless this is it
	resolved        bool
}

// lock also marks the pull request as updated.
func (p *PullRequest) lock() (unlock func()) {
	unlock = p.repo.s.lock()
	p.updated = time.Now()
	return unlock
}

func (s *Server) newRemark(author, body string) remark {
	return remark{id: s.newID(), author: author, body: body, at: time.Now()}
}

// Open returns a *PullRequest that asks the repository's reviewer for a review.
func (r *Repository) Open(title string, files gittest.Files) providertest.PullRequest {
	defer r.s.lock()()
	p := r.add(PullRequest{title: title, branch: providertest.NewBranch(r.checkout.Repo, fmt.Sprint("change-", len(r.pulls)+1), title, files)})
	p.pushed(p.branch.Head())
	return p
}

func (r *Repository) add(p PullRequest) *PullRequest {
	p.repo, p.id, p.number, p.state, p.updated = r, r.s.newID(), len(r.pulls)+1, "OPEN", time.Now()
	p.request(r.reviewer.login)
	r.pulls, r.s.pulls = append(r.pulls, &p), append(r.s.pulls, &p)
	return &p
}

// Copy quickly opens another requested pull request with the same commits.
func (p *PullRequest) Copy() *PullRequest {
	defer p.repo.s.lock()()
	return p.repo.add(PullRequest{
		title: p.title, branch: p.branch, head: p.head, baseAtLastPush: p.baseAtLastPush,
		additions: p.additions, deletions: p.deletions,
	})
}

func (p *PullRequest) pushed(head pr.Commit) pr.Commit {
	p.head, p.baseAtLastPush, p.additions, p.deletions = head, p.base(), 0, 0
	p.repo.checkout.Git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.number), string(head))
	for line := range strings.Lines(p.repo.checkout.Git("diff", "--numstat", string(p.base()+"..."+head))) {
		var added, deleted int
		_, _ = fmt.Sscan(line, &added, &deleted) // a binary file counts no lines
		p.additions, p.deletions = p.additions+added, p.deletions+deleted
	}
	return head
}

// Number returns the pull request's number.
func (p *PullRequest) Number() pr.Number { return pr.Number(strconv.Itoa(p.number)) }

// Head returns the latest commit.
func (p *PullRequest) Head() pr.Commit {
	defer p.repo.s.lock()()
	return p.head
}

// Push adds a commit.
func (p *PullRequest) Push(files gittest.Files) pr.Commit {
	defer p.lock()()
	return p.pushed(p.branch.Push(files))
}

// MoveBase adds a commit to main. As on GitHub, baseRefOid does not follow it.
func (p *PullRequest) MoveBase(files gittest.Files) pr.Commit {
	defer p.repo.s.lock()()
	p.repo.main = p.branch.MoveBase(files)
	return p.repo.main
}

// ForcePushBase sets the base branch to a commit. The pull request's timeline shows
// that, but its updatedAt does not.
func (p *PullRequest) ForcePushBase(to pr.Commit) {
	defer p.repo.s.lock()()
	p.targetTip = to
	p.addEvent(baseForced, "")
}

// Rebase force-pushes the branch, rebased on main.
func (p *PullRequest) Rebase() pr.Commit {
	defer p.lock()()
	return p.pushed(p.branch.Rebase())
}

// Retarget points the pull request at a new branch.
func (p *PullRequest) Retarget(branch string, at pr.Commit) {
	defer p.lock()()
	p.repo.checkout.Git("branch", branch, string(at))
	p.target, p.targetTip = branch, at
	p.pushed(p.head)
}

func (p *PullRequest) base() pr.Commit { return cmp.Or(p.targetTip, p.repo.main) }

// Close closes the pull request. Its review requests stay.
func (p *PullRequest) Close() {
	defer p.lock()()
	p.state = "CLOSED"
}

// Merge merges the pull request into main.
func (p *PullRequest) Merge() {
	defer p.lock()()
	p.repo.main, p.state = p.branch.Merge(), "MERGED"
}

// MarkDraft turns the pull request into a draft.
func (p *PullRequest) MarkDraft() {
	defer p.lock()()
	p.draft = true
}

// MarkFork makes the pull request say that its head is in another repository.
func (p *PullRequest) MarkFork() {
	defer p.lock()()
	p.fork = true
}

// Label adds a label.
func (p *PullRequest) Label(name string) {
	defer p.lock()()
	p.labels = append(p.labels, name)
}

// Request asks the reviewer anew.
func (p *PullRequest) Request() { p.RequestFrom(p.repo.reviewer.login) }

// RequestFrom asks a user, or a team such as acme/core.
func (p *PullRequest) RequestFrom(reviewer string) {
	defer p.lock()()
	p.request(reviewer)
}

func (p *PullRequest) request(reviewer string) {
	p.withdraw(reviewer)
	p.requests = append(p.requests, request{p.repo.s.newID(), reviewer, time.Now()})
	p.addEvent(requested, reviewer)
}

// Withdraw removes the request for the reviewer.
func (p *PullRequest) Withdraw() {
	defer p.lock()()
	p.withdraw(p.repo.reviewer.login)
	p.addEvent(unrequested, p.repo.reviewer.login)
}

func (p *PullRequest) withdraw(reviewer string) {
	p.requests = slices.DeleteFunc(p.requests, func(r request) bool { return r.reviewer == reviewer })
}

// ReviewByHand submits the reviewer's own review.
func (p *PullRequest) ReviewByHand(body string) {
	defer p.lock()()
	p.addReview(p.repo.reviewer, "COMMENTED", p.head, body)
}

// GiveVerdict has the reviewer approve, or request changes, by hand.
func (p *PullRequest) GiveVerdict(v pr.Verdict) {
	defer p.lock()()
	p.addReview(p.repo.reviewer, map[pr.Verdict]string{pr.Approve: "APPROVED", pr.RequestChanges: "CHANGES_REQUESTED"}[v], p.head, "My own view.")
}

// StartUnsentReview leaves the reviewer with a pending review.
func (p *PullRequest) StartUnsentReview(path, body string) {
	defer p.lock()()
	r := p.addReview(p.repo.reviewer, pending, p.head, "")
	r.comments = []*inlineComment{{remark: p.repo.s.newRemark(r.author, body), path: path, side: pr.HeadSide, line: 1}}
}

// SubmitUnsentReview has the reviewer submit their pending review in the browser,
// where their own words take the place of its summary.
func (p *PullRequest) SubmitUnsentReview(body string) {
	defer p.lock()()
	r := p.unsentReview()
	r.state, r.body, r.at = "COMMENTED", body, time.Now()
	p.answered(p.repo.reviewer)
}

// DeleteUnsentReview has the reviewer throw their pending review away.
func (p *PullRequest) DeleteUnsentReview() {
	defer p.repo.s.lock()()
	unsent := p.unsentReview()
	p.reviews = slices.DeleteFunc(p.reviews, func(r *review) bool { return r == unsent })
}

func (p *PullRequest) unsentReview() *review {
	r := forgetest.Find(p.reviews, func(r *review) bool { return r.author == p.repo.reviewer.login && r.state == pending })
	if r == nil {
		p.repo.s.tb.Fatal("githubtest: the reviewer has no pending review")
	}
	return r
}

const pending = "PENDING"

func (p *PullRequest) addReview(u *User, state string, commit pr.Commit, body string) *review {
	r := &review{remark: p.repo.s.newRemark(u.login, body), state: state, commit: commit}
	p.reviews = append(p.reviews, r)
	if state != pending {
		p.answered(u)
	}
	return r
}

// answered ends the requests for the user and the user's teams.
func (p *PullRequest) answered(u *User) {
	p.requests = slices.DeleteFunc(p.requests, func(r request) bool { return u.is(r.reviewer) })
	p.updated = time.Now()
}

// Published returns the reviewer's reviews.
func (p *PullRequest) Published() []providertest.Review { return p.PublishedBy(p.repo.reviewer) }

// PublishedBy returns one user's reviews.
func (p *PullRequest) PublishedBy(u *User) []providertest.Review {
	defer p.repo.s.lock()()
	var reviews []providertest.Review
	for _, r := range p.reviews {
		if r.author != u.login || r.onlyReplies() {
			continue
		}
		published := providertest.Review{Body: r.body, Commit: r.commit, Unsent: r.state == pending}
		published.Verdict = map[string]pr.Verdict{"APPROVED": pr.Approve, "CHANGES_REQUESTED": pr.RequestChanges}[r.state]
		for _, c := range r.threadStarts() {
			published.Comments = append(published.Comments, providertest.Comment{Path: c.path, Side: c.side, Line: c.line, Body: c.body, Resolved: c.resolved})
		}
		reviews = append(reviews, published)
	}
	return reviews
}

func (p *PullRequest) url() string {
	return fmt.Sprintf("%s/%s/pull/%d", p.repo.s.URL, p.repo.name, p.number)
}

// A remarkKind has the name of a type of remark, and the start of its URL's fragment.
type remarkKind struct{ typeName, anchor string }

var (
	plainKind  = remarkKind{"IssueComment", "issuecomment-"}
	reviewKind = remarkKind{"PullRequestReview", "pullrequestreview-"}
	inlineKind = remarkKind{"PullRequestReviewComment", "discussion_r"}
)

func (p *PullRequest) remarkURL(kind remarkKind, r remark) string {
	return fmt.Sprintf("%s#%s%d", p.url(), kind.anchor, r.id)
}
