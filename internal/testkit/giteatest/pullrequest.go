package giteatest

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A Repository is one of the author's.
type Repository struct {
	Checkout *gittest.Repo // the author's, with the server as its origin

	forge  *Forge
	name   string
	opened int
}

// Name implements [providertest.Repository].
func (r *Repository) Name() string { return r.name }

// Open implements [providertest.Repository].
func (r *Repository) Open(title string, files gittest.Files) providertest.PullRequest {
	r.opened++
	p := &pullRequest{Repository: r, Branch: providertest.NewBranch(r.Checkout, fmt.Sprint("change-", r.opened), title, files)}
	p.publish(p.Branch.Name)
	var created struct{ Number int }
	r.forge.AsAuthor(http.MethodPost, "repos/"+r.name+"/pulls", Object{"title": title, "head": p.Branch.Name, "base": "main"}, &created)
	p.number = strconv.Itoa(created.Number)
	p.setRequest(http.MethodPost)
	return p
}

func (r *Repository) publish(branch string) {
	r.Checkout.Git("push", "-q", "--force", "origin", branch)
}

type pullRequest struct {
	*Repository
	providertest.Branch

	number string
}

func (p *pullRequest) path() string      { return "repos/" + p.name + "/pulls/" + p.number }
func (p *pullRequest) Number() pr.Number { return pr.Number(p.number) }

func (p *pullRequest) Push(files gittest.Files) pr.Commit {
	defer p.publish(p.Branch.Name)
	return p.Branch.Push(files)
}

func (p *pullRequest) MoveBase(files gittest.Files) pr.Commit {
	defer p.publish("main")
	return p.Branch.MoveBase(files)
}

func (p *pullRequest) Rebase() pr.Commit {
	defer p.publish(p.Branch.Name)
	return p.Branch.Rebase()
}

func (p *pullRequest) Retarget(branch string, at pr.Commit) {
	p.Checkout.Git("branch", branch, string(at))
	p.publish(branch)
	p.forge.await(http.MethodPatch, p.path(), Object{"base": branch})
}

func (p *pullRequest) Close() {
	p.forge.AsAuthor(http.MethodPatch, p.path(), Object{"state": "closed"}, nil)
}

func (p *pullRequest) Merge() { p.merge(Object{"Do": "merge"}) }

// Squash and RebaseMerge also delete the branch.
func (p *pullRequest) Squash() { p.merge(Object{"Do": "squash", "delete_branch_after_merge": true}) }

func (p *pullRequest) RebaseMerge() {
	p.merge(Object{"Do": "rebase", "delete_branch_after_merge": true})
}

func (p *pullRequest) merge(how Object) {
	// The server refuses until it has checked for conflicts.
	p.forge.await(http.MethodPost, p.path()+"/merge", how)
	p.Checkout.Git("checkout", "-q", "main")
	p.Checkout.Git("pull", "-q", "--ff-only", "origin", "main")
}

func (p *pullRequest) Request() {
	// Asking again does nothing while a request is open.
	p.Withdraw()
	p.setRequest(http.MethodPost)
}

func (p *pullRequest) Withdraw() { p.setRequest(http.MethodDelete) }

func (p *pullRequest) setRequest(method string) {
	p.forge.AsAuthor(method, p.path()+"/requested_reviewers", Object{"reviewers": []string{p.forge.reviewer.name}}, nil)
}

func (p *pullRequest) Comment(body string) {
	p.forge.AsAuthor(http.MethodPost, "repos/"+p.name+"/issues/"+p.number+"/comments", Object{"body": body}, nil)
}

func (p *pullRequest) ReviewByHand(body string) {
	p.review(Object{"event": "COMMENT", "body": body})
}

func (p *pullRequest) StartUnsentReview(path, body string) {
	p.review(Object{"event": "PENDING", "body": "Unsent.", "comments": []Object{{"path": path, "new_position": 1, "body": body}}})
}

func (p *pullRequest) review(review Object) {
	review["commit_id"] = p.Head()
	p.forge.call(p.forge.reviewer, http.MethodPost, p.path()+"/reviews", review, nil)
}
