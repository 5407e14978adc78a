package simulation_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
)

// brokenOff returns a history in which the post of the user's comment on line 1 was given
// up after that comment, because the pull request was closed for a while.
func brokenOff(t *testing.T) (*history, *pull) {
	h, p := script(t)
	h.forge.kind = kinds[2]
	h.comment(p)
	h.sabotage = rewriting(func(text pr.Text, send sender) (pr.Review, error) {
		p.state = pr.Closed
		return send(text)
	})
	h.post(p)
	h.sabotage, p.state = nil, pr.Open
	if len(p.items) != 1 || len(p.summaries) != 0 {
		t.Fatal("the post did not break off after its comment")
	}
	return h, p
}

func (h *history) comment(p *pull) {
	h.startComment(p, view{}, 1)
	h.drain()
}

func (h *history) post(p *pull) {
	h.startDraftPost(p)
	h.drain()
}

func (p *pull) remarks() int {
	return len(slices.DeleteFunc(slices.Clone(p.items), func(it item) bool { return !strings.Contains(it.words, "Remark ") }))
}

func TestANewCommentIsNotTakenForAPublicOneOnItsLine(t *testing.T) {
	for name, forget := range map[string]func(*history, *pull){
		"discarded":  (*history).startDiscard,
		"state lost": func(h *history, _ *pull) { h.loseState() },
	} {
		t.Run(name, func(t *testing.T) {
			h, p := brokenOff(t)
			forget(h, p)
			h.drain()
			h.comment(p)
			h.post(p)
			if n := p.remarks(); n != 2 || len(p.summaries) != 1 {
				t.Errorf("%d comments and %d summaries are on the forge, want 2 and 1", n, len(p.summaries))
			}
		})
	}
}

func TestACommentThatWasEditedOnTheForgeIsNotPostedAgain(t *testing.T) {
	h, p := brokenOff(t)
	// A finding that was reworded has no title.
	p.items[0].Body = "On second thought: " + strings.Replace(p.items[0].Body, " Fault", "", 1)
	h.post(p)
	if n := p.remarks(); n != 1 || len(p.summaries) != 1 {
		t.Errorf("%d comments and %d summaries are on the forge, want one of each", n, len(p.summaries))
	}
}

func TestAPublicCommentIsNotPostedAgainAfterAPush(t *testing.T) {
	h, p := brokenOff(t)
	for old := p.head; p.head == old || !sameCode(old, p.head, 1); {
		h.push(p)
	}
	h.settle()
	if n := p.remarks(); n != 1 || len(p.summaries) != 1 {
		t.Errorf("%d comments and %d summaries are on the forge, want one of each", n, len(p.summaries))
	}
}

func TestAFindingIsNotTakenForAPublicCommentOnItsCode(t *testing.T) {
	for name, forget := range map[string]func(*history, *pull){
		"discarded":  (*history).startDiscard,
		"state lost": func(h *history, _ *pull) { h.loseState() },
	} {
		t.Run(name, func(t *testing.T) {
			h, p := brokenOff(t)
			forget(h, p)
			h.drain()
			h.findingLines, h.idsByLine = []int{1}, true
			h.newProcess(reconcile.Request{Replace: []string{p.String()}}).startPass("apply -replace", "")
			h.drain()
			if n := len(p.threads()); n != 2 || len(p.summaries) != 1 {
				t.Errorf("%d comments and %d summaries are on the forge, want 2 and 1", n, len(p.summaries))
			}
		})
	}
}

func TestAFindingThatIsPublicIsNotPostedAgainAfterLostState(t *testing.T) {
	h, p := script(t)
	h.forge.kind, h.findingLines = kinds[2], []int{1}
	h.sabotage = rewriting(func(text pr.Text, send sender) (pr.Review, error) {
		p.state = pr.Closed
		return send(text)
	})
	h.applyTimes(1)
	h.sabotage, p.state = nil, pr.Open
	p.items[0].Body = "On second thought: " + p.items[0].Body
	h.loseState()
	h.settle()
	if n := len(p.threads()); n != 1 || len(p.summaries) != 1 {
		t.Errorf("%d comments and %d summaries are on the forge, want one of each", n, len(p.summaries))
	}
}

func TestACommentAfterADiscardBuysNoReview(t *testing.T) {
	h, p := script(t)
	h.workspace.post = spec.PostManual
	h.applyTimes(1)
	h.startDiscard(p)
	h.drain()
	h.comment(p)
	h.settle()
	if paid := h.happened["paid"]; paid != 1 || p.remarks() != 1 {
		t.Errorf("%d reviews were paid for and %d comments posted, want one of each", paid, p.remarks())
	}
}
