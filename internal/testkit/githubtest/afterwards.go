package githubtest

import "github.com/mergelens/mergelens/internal/testkit/gittest"

// Reopen opens a closed pull request again, without a new review request.
func (p *PullRequest) Reopen() {
	defer p.lock()()
	p.state = "OPEN"
}

// SquashMerge merges the pull request as one new commit with some files, so main has none of its commits.
func (p *PullRequest) SquashMerge(files gittest.Files) {
	p.MoveBase(files)
	defer p.lock()()
	p.state = "MERGED"
}

// EditComment gives new words to the inline comments with a body. They keep their ids.
func (p *PullRequest) EditComment(from, to string) {
	defer p.lock()()
	for _, r := range p.reviews {
		for _, c := range r.comments {
			if c.body == from {
				c.body = to
			}
		}
	}
}

// Squash merges the pull request as one new commit, and deletes its branch.
func (p *PullRequest) Squash() {
	defer p.lock()()
	p.repo.main, p.state = p.branch.Squash(), "MERGED"
}
