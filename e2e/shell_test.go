//go:build unix

package e2e

import (
	"context"
	"html"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// linkIn returns the target of the link with some text in a page on disk.
func linkIn(t *testing.T, page, text string) *url.URL {
	t.Helper()
	data, err := os.ReadFile(page)
	m := regexp.MustCompile(`href="([^"]+)">(?:<bdi>)?` + regexp.QuoteMeta(text)).FindSubmatch(data)
	if m == nil {
		t.Fatalf("%s has no link %q: %v\n%s", page, text, err, data)
	}
	target, err := url.Parse(html.UnescapeString(string(m[1])))
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestFromAShortAddressAndFromAReportToTheLine(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.configure(`post = "manual"`)
		short := path.Base(d.address())
		d.apply("-target=" + short)
		for _, command := range []string{"draft show", "why", "review", "state show", "state disclosures", "logs"} {
			wantText(t, d.must(append(strings.Fields(command), short)...), d.repo.Name())
		}
		wantText(t, d.must("__complete", "draft", "post", short[:1]), short+"\t")

		report := document[struct{ Page string }](d, 0, "report").Page
		line := linkIn(t, linkIn(t, report, "Read the draft").Path, "a.txt:20")
		if !strings.Contains(line.Path, d.repo.Name()+"/") || !strings.HasSuffix(line.Path, string(d.pull.Head())+"/a.txt") || !strings.HasSuffix(line.Fragment, "20") {
			t.Errorf("the finding links to %s", line)
		}
		d.must("draft", "post", short)
		d.wantOneReview()
	})
}

func TestAPausedRunAsksNobody(t *testing.T) {
	d, _ := onGitHub(t)
	d.must("pause", "-until=2w")
	d.apply("-scheduled")
	if n := d.proxy.count(anyRequest); n > 0 {
		t.Errorf("%d requests during the pause", n)
	}
	d.wantRuns(0)
	d.must("resume")
	d.apply("-scheduled")
	d.wantOneReview()
}

func TestReviewFixAsksForConsentOnceAndBeforeEachEdit(t *testing.T) {
	d, _ := onGitHub(t)
	checkout := gittest.New(t)
	checkout.Commit("Start", gittest.Files{"a.txt": numbered(nil)})
	file := filepath.Join(checkout.Dir, "a.txt")
	if err := os.WriteFile(file, []byte(numbered(map[int]string{5: "five", 20: fault20})), 0o600); err != nil {
		t.Fatal(err)
	}
	suggested := finding20()
	suggested.Suggestion = new("mended")
	forTheModel := pr.Claim{Path: "a.txt", Line: 5, Quote: "five", Severity: pr.Minor, Title: "A word among numbers", Comment: "Use a digit here."}
	model := d.fixer(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		if _, err := c.ReadDiff(ctx); err != nil { // fix has no such tool
			return "That line can stay.", nil //nolint:nilerr // the error only tells the role
		}
		return reviewertest.Reports("Spells out numbers.", suggested, forTheModel)(ctx, c)
	})
	run := d.atTerminal("-chdir="+checkout.Dir, "review", "-fix", "-skip-arch", model)
	run.answer("Do you consent", "y")
	run.answer("Apply this to a.txt", "y")
	run.await("That line can stay.")
	run.exits(0)
	if got, err := os.ReadFile(file); string(got) != numbered(map[int]string{5: "five", 20: "mended"}) {
		t.Errorf("the file is %q, %v", got, err)
	}
}
