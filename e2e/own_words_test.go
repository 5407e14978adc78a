//go:build unix

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

const ownRemark = "Ask @author about #7 and [the guide](https://example.com/guide)."

func TestOwnWordsReachTheForgeThroughAPush(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		address, token := d.address(), d.forge.Token().Reveal()
		claim := finding20()
		claim.Comment += " Ask @model."
		d.model.set(reviewertest.Reports("Spells out a number.", claim))
		d.must("plan", "-review")
		d.must("draft", "add", address, "a.txt:21", "-m", ownRemark+" Not with "+token+".")
		d.must("draft", "add", address, "a.txt:18-19", "-m", "Shorter.", "-severity=nit", "-suggestion="+token)
		d.must("draft", "add", address, "a.txt:21-22", "-m", "The end of this range will change.")
		d.must("draft", "add", address, "a.txt:22", "-m", "This line will change.")

		pushed := "line 0\n" + numbered(map[int]string{20: fault20, 22: "changed"})
		d.pull.Push(gittest.Files{"a.txt": pushed})
		d.withoutWrites(0, "apply", "-auto-approve")
		wantText(t, d.withoutWrites(1, "draft", "post", address, "-approve"), "has replaced")
		wantText(t, d.must("draft", "show", address), "out of date", "This line will change.")
		if sarif := d.must("review", address, "-sarif"); strings.Contains(sarif, `"level": ""`) || !strings.Contains(sarif, "Ask @author") {
			t.Error("want the comment in the log, with a level")
		}
		d.must("draft", "post", address, "-request-changes")
		d.withoutWrites(1, "draft", "post", address, "-request-changes")

		review := d.wantReviews(1)[0]
		wantText(t, review.Body, "except for 2 comments")
		bodies := map[int]string{}
		for _, c := range review.Comments {
			bodies[c.Line] = c.Body
			d.checkForToken("a comment", c.Body)
		}
		if d.forge.Account().Type == "gitea" { // it marks one line of a range
			wantText(t, bodies[19], "**[nit]**", "Shorter.", "lines 19-20")
		} else {
			wantText(t, bodies[20], "**[nit]**", "Shorter.")
		}
		wantText(t, bodies[21], "Ask `@model`.")
		wantText(t, bodies[22], ownRemark+" Not with ")
		if len(review.Comments) != 3 {
			t.Errorf("want three comments, got %+v", review.Comments)
		}
		d.must("verdict", address, "approve", "-m", "Fine, but revoke "+token)
		for _, r := range d.pull.Published() {
			d.checkForToken("a review", r.Body)
		}

		// The next review recalls the comments from the forge, and repeats none.
		d.loseState()
		d.pull.Push(gittest.Files{"b.txt": "more\n"})
		d.configure(`trigger = "push"`)
		d.must("plan", "-review")
		wantText(t, d.must("draft", "show", address), "Still open", "3 earlier findings")
	})
}

func TestAnOwnDraftIsPostedAsTypedAndHoldsBackTheModelsApproval(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		address := d.address()
		d.configure(bothVerdicts + `trigger = "push"`)
		d.must("draft", "add", address, "a.txt:20-21", "-m", ownRemark, "-suggestion=line 20\nline 21")
		d.must("draft", "post", address)
		d.wantRuns(0)

		review := d.wantReviews(1)[0]
		if len(review.Comments) != 1 {
			t.Fatalf("want one comment, got %+v", review.Comments)
		}
		c := review.Comments[0]
		line, fence := 21, "```suggestion\n"
		switch d.forge.Account().Type {
		case "gitea":
			line, fence = 20, "```\n"
		case "bitbucket":
			fence = "```\n"
		case "gitlab":
			fence = "```suggestion:-1+0\n"
		}
		wantText(t, c.Body, ownRemark, fence+"line 20\nline 21\n```")
		if c.Line != line {
			t.Errorf("the comment is on line %d, want %d", c.Line, line)
		}
		if all := review.Body + c.Body; strings.Contains(all, "by mergelens") || strings.Contains(all, "AI") {
			t.Errorf("the user's own review has an attribution: %s", all)
		}

		d.pull.Push(gittest.Files{"b.txt": "more\n"})
		d.propose(pr.Approve)
		wantText(t, d.must("plan", "-review"), "approve was proposed", `your comment "Ask @author`)
		d.apply()
		d.wantVerdict(2, pr.NoVerdict)
	})
}

func TestACommentIsNoProofOfReadingAPush(t *testing.T) {
	onForges(t, []string{"gitea"}, func(t *testing.T, d *desk) {
		address := d.address()
		d.must("draft", "add", address, "a.txt:20", "-m", "Use digits.")
		d.must("draft", "post", address)
		d.pull.Push(gittest.Files{"b.txt": "unread\n"})
		wantText(t, d.must("draft", "add", address, "a.txt:21", "-m", "And here."), "the author pushed")
		wantText(t, d.withoutWrites(1, "draft", "post", address, "-approve"), "the head has moved")
		wantText(t, d.withoutWrites(1, "verdict", address, "approve"), "the head has moved")
		d.must("draft", "show", address)
		d.must("draft", "post", address, "-approve")
		d.wantVerdict(2, pr.Approve)
		d.wantRuns(0)
	})
}

func TestDroppingALikeFindingIsNoProofOfReadingItsDraft(t *testing.T) {
	d, _ := onGitHub(t)
	address := d.address()
	d.must("plan", "-review")
	d.must("draft", "show", address)
	d.pull.Push(gittest.Files{"b.txt": "unread\n"})
	d.configure(`post = "manual"`)
	d.apply()

	const correction = "A number may be spelled out."
	learn := d.atTerminal("learn", "-all", correction)
	wantText(t, learn.answer("Drop 1 finding?", "y"), "The number is spelled out")
	learn.await("Dropped 1 finding")
	learn.exits(0)
	wantText(t, d.withoutWrites(1, "verdict", address, "approve"), "the head has moved")
	wantText(t, d.withoutWrites(1, "draft", "post", address, "-approve"), "has replaced")
	wantText(t, d.must("draft", "show", address), "you dropped it")
}

func TestAStoredVerdictIsGivenOnlyWhenItIsNamed(t *testing.T) {
	d, _ := onGitHub(t)
	address := d.address()
	d.must("plan", "-review")
	d.proxy.breaks(request.isWrite, func(w http.ResponseWriter, _ request, _ func(http.ResponseWriter)) {
		w.WriteHeader(http.StatusNotFound)
	})
	d.fails("draft", "post", address, "-approve")
	wantText(t, d.withoutWrites(1, "draft", "post", address), "which you chose earlier", "add -approve")
	wantText(t, d.must("draft", "show", address), "-approve` posts this")
	d.must("draft", "post", address, "-comment")
	d.wantVerdict(1, pr.NoVerdict)
}
