//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/githubtest"
)

func TestReadingADraftInTheShellDoesNotHoldIt(t *testing.T) {
	d, _ := onGitHub(t)
	d.proxy.breaks(request.isWrite, answers(403))
	d.fails("apply", "-auto-approve") // which leaves a draft that is ready
	d.proxy.mend()
	d.must("plan", "-out=saved.plan")
	d.must("show", "saved.plan")
	d.must("draft", "show", d.address())
	d.must("draft", "list")
	d.apply("-scheduled")
	d.wantOneReview()
}

func TestReviewOfAURLUnderAPattern(t *testing.T) {
	d, _ := onGitHub(t)
	d.declareOwner(`architecture = "off"`)
	d.must("consent", "-auto-approve")
	wantText(t, d.must("review", d.url()), remark20)
	d.must("draft", "post", "api#1")
	d.wantOneReview()

	d.moveTo("later")
	wantText(t, d.fails("review", d.url()), "you have not allowed")
	d.wantPaid(1)
	d.must("review", d.url(), "-consent")
	if text := d.wantDeclared(); strings.Contains(text, "later") {
		t.Fatalf("consent for one run was written:\n%s", text)
	}
	d.wantBlockedForConsent()
}

func TestARenameIntoAnExceptionEndsTheReviews(t *testing.T) {
	d, _ := onGitHub(t)
	d.declareOwner(`except = ["acme/sandbox-*"]`)
	d.must("consent", "-auto-approve", "-owner=acme")
	d.must("plan", "-review")
	d.repo.(*githubtest.Repository).Rename("Sandbox-API")
	d.apply()
	d.wantReviews(0)
	d.pull.Push(map[string]string{"b.txt": "new\n"})
	d.apply()
	d.wantPaid(1)
}

func TestConsentToASubgroupOfAPattern(t *testing.T) {
	onForges(t, []string{"gitlab"}, func(_ *testing.T, d *desk) {
		owner := d.declareOwner("")
		d.must("consent", "-auto-approve", "-owner="+owner+"/another-team")
		d.wantDeclared("/" + owner + "/another-team/*")
		d.wantBlockedForConsent()
	})
}

func TestTheMenuTakesPatterns(t *testing.T) {
	t.Parallel()
	forge := githubtest.New(t)
	n := newNewcomer(t, forge)
	forge.NewEmptyRepository("web")
	n.must("init", "-reviewer=command", "-command="+n.reviewerLine(), "-forge=github", "-host="+forge.URL.String(),
		"-token-file="+n.tokenFile, "-repo=acme/api", "-consent")

	const menu = "What do you want to change?"
	run := n.atTerminal("config")
	run.play(
		exchange{menu, strings.Repeat(keyDown, 5) + keyEnter},
		exchange{"Which repositories", keyDown + keyDown + " " + keyEnter},
		exchange{"Which repository?", "acme/*" + keyEnter},
		exchange{"Do you consent?", keyUp + keyEnter},
		exchange{"Saved: Repositories", ""},
	)
	wantText(t, n.workspace(), `repository "acme/*"`, `/acme/web"`)

	// The pattern stands for acme/web, so the third box is the one for another repository.
	run.play(
		exchange{menu, keyEnter},
		exchange{"Which repositories", " " + keyDown + keyDown + " " + keyEnter}, // api goes
		exchange{"Which repository?", "acme/web" + keyEnter},
		exchange{"Saved: Repositories", ""},
		exchange{menu, keyInterrupt},
	)
	run.exits(1)
	wantText(t, n.workspace(), `except = ["acme/api"]`)
	if text := n.workspace(); strings.Contains(text, `/acme/api"`) || strings.Contains(text, `/acme/*"`) {
		t.Fatalf("consent covers more than is ticked:\n%s", text)
	}
}

func TestAShortAddressFindsANewRepositoryOfAPattern(t *testing.T) {
	d, _ := onGitHub(t)
	d.declareOwner(`except = ["acme/legacy"]` + "\n" + `architecture = "off"`)
	d.must("consent", "-auto-approve")
	d.moveTo("legacy")
	wantText(t, d.fails("review", "legacy#1"), "legacy#1 is neither")
	wantText(t, d.fails("plan", "-target=legacy#1"), "check the spelling")
	d.moveTo("later")
	wantText(t, d.fails("review", "later#1"), "you have not allowed")
	d.wantPaid(0)

	// These ask no forge, so they could not tell a typo from a new repository.
	wantText(t, d.fails("learn", "latr", "Numbers may be words."), "write the owner too", "acme/latr")
	wantText(t, d.fails("consent", "-auto-approve", "-target=latr"), "write the owner too", "acme/latr")

	d.must("consent", "-auto-approve", "-owner=acme")
	for name, args := range map[string][]string{
		"one":   {"plan", "-target=one#1"},
		"two":   {"review", "Two#1"},
		"three": {"draft", "add", "three#1", "a.txt:20", "-m", "Why?"},
		"four":  {"threads", "four#1"},
	} {
		wantText(t, d.fails(args...), "acme/"+name) // it does not exist yet
		d.moveTo(name)
		d.must(args...)
	}
	d.moveTo("five")
	d.must("verdict", "five#1", "approve", "-commit="+string(d.pull.Head()))
	d.wantPaid(1)

	d.write("other.hcl", `repository "other/*" {}`)
	wantText(t, d.fails("review", "six#1"), "write the owner too", "acme/six#1", "other/six#1")
	d.must("plan", "-target=two#1") // the state knows its owner
}
