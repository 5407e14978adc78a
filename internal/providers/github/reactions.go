package github

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
)

// A reactionGroup counts those who have put one emoji on a remark.
type reactionGroup struct {
	Content          string
	ViewerHasReacted bool
	Reactors         struct{ TotalCount int }
}

// Reactions implements [providers.Reader]. It sends nothing, since Discussion has read them.
func (*Provider) Reactions(_ context.Context, _ pr.PullRequest, threads []pr.Thread) (map[string]pr.Reactions, error) {
	byThread := map[string]pr.Reactions{}
	for _, t := range threads {
		if t.Reactions != (pr.Reactions{}) {
			byThread[t.ID] = t.Reactions
		}
	}
	return byThread, nil
}

// reactionsTo counts the reactions of others than the account.
func reactionsTo(remarks ...remarkNode) (r pr.Reactions) {
	for _, remark := range remarks {
		for _, group := range remark.ReactionGroups {
			count := group.Reactors.TotalCount
			if group.ViewerHasReacted {
				count = max(count-1, 0)
			}
			switch group.Content {
			case "THUMBS_UP":
				r.Up += count
			case "THUMBS_DOWN":
				r.Down += count
			default:
				r.Other += count
			}
		}
	}
	return r
}
