//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

const remark21 = "The next line is out of order."

func twoFindings() reviewertest.Script {
	second := pr.Claim{Path: "a.txt", Line: 21, Quote: "line 21", Severity: pr.Minor, Title: "Out of order", Comment: remark21}
	return reviewertest.Reports("Spells out a number.", finding20(), second)
}

func (d *desk) openAnother(title string) providertest.PullRequest {
	return d.repo.Open(title, gittest.Files{"a.txt": numbered(map[int]string{20: fault20}), "b.txt": title + "\n"})
}

// shownNumber returns the number of the pull request that the title bar names.
func shownNumber(screen string) pr.Number {
	return pr.Number(regexp.MustCompile(`#(\d+)`).FindStringSubmatch(screen)[1])
}

// said returns all the text of a review.
func said(review providertest.Review) string {
	texts := []string{review.Body}
	for _, c := range review.Comments {
		texts = append(texts, c.Body)
	}
	return strings.Join(texts, "\n")
}

func TestInboxFinishesTenDraftsInEightyKeys(t *testing.T) {
	t.Parallel()
	const reworded, own = "Please keep the digits here.", "Is this covered by #1?"
	d := newDesk(t, newForge(t, "gitea"))
	d.configure(`post = "manual"`)
	d.model.set(twoFindings())
	pulls := map[pr.Number]providertest.PullRequest{d.pull.Number(): d.pull}
	for i := range 9 {
		pull := d.openAnother(fmt.Sprint("Change ", i+2))
		pulls[pull.Number()] = pull
	}
	d.apply()

	in := d.openInbox()
	in.await("10 drafts", "1 major 1 minor")
	in.press("Enter")
	for i := range 10 {
		pull := pulls[shownNumber(in.await("n next finding", remark20))]
		delete(pulls, pull.Number())
		want, unwanted := []string{remark20, remark21}, own
		switch {
		case i < 5:
			in.press("n", "d")
			want, unwanted = []string{remark20}, remark21
		case i < 7:
			in.press("e", "C-x")
			in.write(reworded)
			in.press("Enter")
			want, unwanted = []string{reworded, remark21}, remark20
		case i < 9:
			in.press("k", "c")
			in.write(own)
			in.press("Enter")
			want, unwanted = append(want, own), reworded
		}
		key, verdict := "a", pr.Approve
		if i%2 == 1 {
			key, verdict = "r", pr.RequestChanges
		}
		in.press(key)
		in.await("y post")
		if reviews := pull.Published(); len(reviews) > 0 {
			t.Fatalf("posted before y: %+v", reviews)
		}
		in.press("y")
		in.await(fmt.Sprintf("Posted %s#%s", d.repo.Name(), pull.Number()))

		d.pull = pull
		review := d.wantReviews(1)[0]
		wantText(t, said(review), want...)
		if review.Verdict != verdict || strings.Contains(said(review), unwanted) {
			t.Fatalf("want %s without %q, got %+v", verdict, unwanted, review)
		}
	}
	in.await("Nothing needs you")
	in.quit("q")
	if t.Logf("%d keys", in.keys); in.keys > 80 {
		t.Error("want at most 80 keys")
	}
	d.wantPaid(10)
}

func TestInboxSurvivesAKillAndAPush(t *testing.T) {
	const own = "Two lines:\n\tthe second is indented."
	d, _ := onGitHub(t)
	d.model.set(twoFindings())
	d.must("plan", "-review")

	in := d.openInbox()
	in.press("Enter", "n", "d", "N", "k", "c")
	in.await("Comment on a.txt:20")
	in.paste(own)
	in.await("the second is indented.")
	in.until(func() string {
		files, _ := filepath.Glob(d.path("home/state/edits/*/unsaved.json"))
		if len(files) == 0 {
			return "the words are not on disk"
		}
		return ""
	})
	if err := in.end(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	d.apply("-scheduled")
	d.wantReviews(0)

	in = d.openInbox()
	in.press("Enter")
	in.await("did not save it")
	in.press("k", "c")
	in.await("the second is indented.")
	in.press("Enter", "a", "y") // this y comes before there is anything to read
	in.await("y post")
	d.wantReviews(0)

	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	in.press("y")
	in.await("Error:", "press R")
	d.wantReviews(0)

	in.press("R")
	in.await("is ready", "file 1/2")
	d.must("draft", "add", d.address(), "b.txt:1", "-m", "From the shell.")
	in.press("n", "d")
	in.await("the draft has changed")
	in.press("C-r")
	in.await("2 yours")
	in.press("r")
	in.await("y post")
	in.press("y")
	in.await("Posted")
	in.quit("q") // or it would still be closing the state while the files are checked
	review := d.wantReviews(1)[0]
	wantText(t, said(review), own, remark20)
	if review.Commit != d.pull.Head() || review.Verdict != pr.RequestChanges || strings.Contains(said(review), remark21) {
		t.Errorf("got %+v", review)
	}
}

func TestInboxReviewsNowAndLearns(t *testing.T) {
	const correction = "Numbers may be spelled out."
	d, _ := onGitHub(t)
	d.openAnother("Hostile\x1b]2;owned\x07 title")
	wantText(t, d.must("inbox"), "Spell out twenty", "owned")
	proceed := make(chan struct{})
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		if _, err := c.ReadDiff(ctx); err != nil {
			return "", err
		}
		select {
		case <-proceed:
		case <-ctx.Done():
		}
		return twoFindings()(ctx, c)
	})

	in := d.openInbox("NO_COLOR=1")
	in.await("2 requests", "owned")
	in.press("R")
	in.await("reading")
	in.press("q")
	in.await("still running")
	in.press("n", "j", "R")
	close(proceed)
	in.await("2 drafts")
	d.wantReviews(0)

	in.press("Enter", "L")
	in.write(correction)
	in.press("Enter")
	in.await("1 finding like this one", remark20)
	in.press("y")
	in.await("Dropped 1 like finding")
	if colored := in.run("capture-pane", "-p", "-e"); regexp.MustCompile(`\x1b\[(\d+;)*[349][0-8]`).MatchString(colored) {
		t.Errorf("there is colour under NO_COLOR: %q", colored)
	}
	if title := in.run("display-message", "-p", "#{pane_title}"); strings.Contains(title, "owned") {
		t.Error("a pull request set the terminal's title")
	}
	in.press("?")
	in.await("undo the last change")
	in.run("resize-window", "-x", "20", "-y", "5")
	in.await("too small")
	in.run("resize-window", "-x", "120", "-y", "50")
	in.await("mark the file as seen")
	in.quit("q", "q", "q")
	if list := d.must("inbox"); strings.Contains(list, "major") {
		t.Errorf("a dropped finding is still listed:\n%s", list)
	}
	d.wantPaid(2)
}

func TestInboxGivesAVerdictOnAPostedReview(t *testing.T) {
	const message = "Thanks, this is fine."
	d, _ := onGitHub(t)
	d.apply()
	d.write("browser", "#!/bin/sh\necho \"$1\" >opened\n")
	if err := os.Chmod(d.path("browser"), 0o700); err != nil {
		t.Fatal(err)
	}
	in := d.openInbox("BROWSER=" + d.path("browser"))
	in.await("1 awaits your verdict")
	in.press("o", "a")
	in.await("y post")
	in.press("e")
	in.write(message)
	in.press("Enter")
	in.await("y post", message)
	in.press("y")
	in.await("Posted", "Nothing needs you")
	verdict := d.wantReviews(2)[1]
	if verdict.Verdict != pr.Approve || !strings.Contains(verdict.Body, message) {
		t.Errorf("got %+v", verdict)
	}
	if opened, _ := os.ReadFile(d.path("opened")); strings.TrimSpace(string(opened)) != d.record().URL {
		t.Errorf("the browser opened %q", opened)
	}
}

func TestInboxShowsItsReviewOnceTheEditorCloses(t *testing.T) {
	const own = "Still typing."
	d, _ := onGitHub(t)
	d.apply()
	in := d.openInbox()
	in.await("1 awaits your verdict")
	in.press("a")
	in.await("y post")
	d.pull.Push(gittest.Files{"b.txt": "a later line\n"})
	in.press("y")
	in.await("Error:", "press ctrl+r to read")

	proceed := make(chan struct{})
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		select {
		case <-proceed:
		case <-ctx.Done():
		}
		return reviewertest.Reports("Adds a line.")(ctx, c)
	})
	in.press("R", "c")
	in.write(own)
	in.await(own)
	close(proceed)
	in.await("is ready", own)
	in.press("Escape")
	in.await("b.txt", "p post")
	in.press("G", "k", "c")
	in.await(own)
}
