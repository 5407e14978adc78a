package web_test

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/web"
)

var now = time.Date(2026, 3, 30, 12, 0, 0, 0, time.Local)

func drawn(t *testing.T) func([]byte, error) string {
	return func(page []byte, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return string(page)
	}
}

// everyPage draws each page with text in every place that takes someone else's.
func everyPage(t *testing.T, text, url string) map[string]string {
	address := pr.Address{Host: "local", Repo: text, Number: pr.Number(text)}
	subject := pr.Subject{Ref: pr.Ref{Address: address}, Account: text, Title: text, URL: url}
	origin := pr.Origin{Reviewer: text, Model: text, Recipient: text}
	finding := pr.Finding{
		Claim: pr.Claim{Path: text, Severity: pr.Severity(text), Title: text, Comment: text, Suggestion: &text},
		Why:   text, Placement: pr.Withheld, Excerpt: []pr.Line{{Text: text}},
	}
	draft := pr.Draft{
		ID: "d", Origin: origin, Text: pr.Text{Summary: text, Comments: []pr.Comment{{Finding: "inline", Body: text}}},
		Content: pr.Content{
			Findings: []pr.Finding{finding, {ID: "inline", Anchor: &pr.Anchor{Path: text}, Excerpt: finding.Excerpt}},
			Unread:   []pr.Unread{{Path: text, Why: text}}, Earlier: []pr.FollowUp{{Path: text, Title: text}},
		},
	}
	record := pr.Record{
		Subject: subject, Drafts: []pr.Draft{draft}, Posts: []pr.Post{{URL: url, Note: text}},
		Attempts: []pr.Attempt{{ID: "d", Error: text, Origin: origin}},
	}
	run := report.Run{Workspace: text, Error: text, Unanswered: []pr.Subject{subject}}
	for _, kind := range []report.Kind{report.Failure, report.Reviewed, report.Quiet} {
		run.Items = append(run.Items, report.Item{Kind: kind, Address: text, Account: text, Title: text, URL: url, Result: text, Reason: "`" + text + "`"})
	}
	overview := view.Overview{Path: text, Waiting: []pr.Record{record}, Recent: []pr.Record{record}, Unanswered: run.Unanswered}
	return map[string]string{
		"report":   drawn(t)(web.Report(run)),
		"latest":   drawn(t)(web.Latest(report.Run{}, &run)),
		"draft":    drawn(t)(web.Draft(record, draft, catalog.LineURL)),
		"records":  drawn(t)(web.Records([]pr.Record{record, record}, catalog.LineURL)),
		"overview": drawn(t)(web.Overview(overview, view.NewUsage([]pr.Disclosure{{At: now, Address: address, Model: text}}, now))),
	}
}

func TestHostileTextAddsNoMarkup(t *testing.T) {
	const hostile = `x"'></title></style></svg><script>alert(1)</script><img src=x onerror=alert(1)>` + "\u202e\u2066\x1b\x00&#x202e;"
	names := regexp.MustCompile(`<[/\w]*| [\w-]+="`)
	plain := everyPage(t, "plain", "")
	for _, url := range []string{"javascript:alert(1)", " JAVASCRIPT://example.com/%0aalert(1)", "file:///tmp/x", "//example.com", "https://github.com@example.com"} {
		for name, page := range everyPage(t, hostile, url) {
			if got, want := names.FindAllString(page, -1), names.FindAllString(plain[name], -1); strings.Join(got, "") != strings.Join(want, "") {
				t.Errorf("%s with %s has other elements or attributes than with plain text:\n%s", name, url, page)
			}
			if !strings.Contains(page, "&lt;script&gt;alert(1)&lt;/script&gt;") || strings.ContainsAny(page, "\u202e\u2066\x1b\x00") {
				t.Errorf("%s does not show the text plainly:\n%s", name, page)
			}
		}
	}
}

func TestEveryPageLinksToTheWebAndAllowsOnlyItsStyle(t *testing.T) {
	for name, page := range everyPage(t, "plain", `https://example.com/1?a="b"`) {
		sum := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]))
		for _, want := range []string{
			`href="https://example.com/1?a=%22b%22"`, `<meta name="referrer" content="no-referrer">`,
			`content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-` + base64.StdEncoding.EncodeToString(sum[:]) + `'"`,
		} {
			if !strings.Contains(html.UnescapeString(page), want) {
				t.Errorf("%s lacks %s", name, want)
			}
		}
	}
}

func TestMarkdown(t *testing.T) {
	const a = `<a href="https://example.com/a" title="https://example.com/a">`
	for source, want := range map[string]string{
		"**a** `<b>`":                       "<p><strong>a</strong> <code>&lt;b&gt;</code></p>",
		"<div>\nmap<T> <!-- c -->":          "<p>&lt;div&gt;<br>\nmap&lt;T&gt; &lt;!-- c --&gt;</p>",
		"[t](https://example.com/a)":        "<p>" + a + "t</a></p>",
		"<https://example.com/a>":           "<p>" + a + "https://example.com/a</a></p>",
		"![alt](https://example.com/a.png)": "<p>alt</p>",
		"[t](javascript:alert(1))":          "<p>t</p>",
		"[t](&#106;avascript:alert(1))":     "<p>t</p>",
		"[t](../state.db) <file:///tmp/x>":  "<p>t file:///tmp/x</p>",
		"[t]: https://example.com/a":        "<p>[t]: https://example.com/a</p>",
		"```suggestion\n<b>\n```":           "<pre><code class=\"language-suggestion\">&lt;b&gt;\n</code></pre>",
		"|a|\n|-:|\n":                       "<table>\n<thead>\n<tr>\n<th>a</th>\n</tr>\n</thead>\n</table>",
	} {
		draft := pr.Draft{Text: pr.Text{Summary: source}}
		page := drawn(t)(web.Draft(pr.Record{Drafts: []pr.Draft{draft}}, draft, catalog.LineURL))
		got := regexp.MustCompile(`(?s)<div class="card prose">(.*?)\n?</div>`).FindStringSubmatch(page)[1]
		if got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestChartHasABarForEachDayOfUse(t *testing.T) {
	since := now.AddDate(0, 0, 1-web.ChartDays)
	page := drawn(t)(web.Overview(view.Overview{}, view.NewUsage([]pr.Disclosure{
		{At: since, Usage: pr.Usage{USD: 1}}, {At: now, Usage: pr.Usage{USD: 1.5}}, {At: now, Usage: pr.Usage{USD: 1.5}},
	}, since)))
	for _, want := range []string{
		`>$4.00</text>`, `height="25.00%" rx="2"><title>1 Mar: $1.00<`, `height="75.00%" rx="2"><title>30 Mar: $3.00<`, `<title>30 Mar: 2<`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Contains(page, "Tokens by day") || strings.Count(page, "<rect x=") != 4 {
		t.Errorf("the page draws what was not reported:\n%s", page)
	}
}

func TestPrunedReportTellsOnlyItsDate(t *testing.T) {
	page := drawn(t)(web.Pruned(report.Run{EndedAt: now, Workspace: "acme", Error: "acme", Items: []report.Item{{Title: "acme"}}}))
	if !strings.Contains(page, "has been pruned") || !strings.Contains(page, "30 Mar 2026") || strings.Contains(page, "acme") {
		t.Error(page)
	}
}

func TestFatalStartDoesNotDenyEarlierGoodRuns(t *testing.T) {
	for failure, want := range map[string]bool{"": true, "no workspace": false} {
		if got := strings.Contains(drawn(t)(web.Report(report.Run{Error: failure})), "None yet"); got != want {
			t.Errorf("with the error %q, saying that there was no good run is %t", failure, got)
		}
	}
}
