package review

import (
	"github.com/mergelens/mergelens/internal/pr"
)

// maskedProof returns a copy of p, which may be nil, that is fit to store and to post.
func (rv *review) maskedProof(p *pr.Proof) *pr.Proof {
	if p == nil {
		return nil
	}
	masked := *p
	for _, field := range []*string{&masked.Path, &masked.Content, &masked.Command, &masked.Output} {
		*field = rv.mask.text(*field)
	}
	return &masked
}
