//go:build unix

package e2e

import (
	"html"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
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
