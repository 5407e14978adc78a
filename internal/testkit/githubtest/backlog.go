package githubtest

import "time"

// CopyReviewed is Copy with the reviews and their comments, but without their replies.
func (p *PullRequest) CopyReviewed() *PullRequest {
	other := p.Copy()
	defer other.lock()()
	s := p.repo.s
	for _, r := range p.reviews {
		copied := &review{remark: s.newRemark(r.author, r.body), state: r.state, commit: r.commit}
		for _, c := range r.comments {
			copied.comments = append(copied.comments, &inlineComment{
				remark: s.newRemark(c.author, c.body), path: c.path, side: c.side, firstLine: c.firstLine, line: c.line,
			})
		}
		other.reviews = append(other.reviews, copied)
	}
	return other
}

// Backdate moves the last change of each pull request into the past, and its requests too.
func (r *Repository) Backdate(by time.Duration) {
	defer r.s.lock()()
	for _, p := range r.pulls {
		p.updated = p.updated.Add(-by)
		for i := range p.requests {
			p.requests[i].at = p.requests[i].at.Add(-by)
		}
		for i := range p.events {
			p.events[i].at = p.events[i].at.Add(-by)
		}
	}
}
