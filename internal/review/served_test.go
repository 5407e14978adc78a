package review_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

var placeholder = regexp.MustCompile(`\[redacted:[^\]]+\]`)

// openings returns the start of each credential, which is what a cut would leave.
func openings(credentials ...string) (starts []string) {
	for _, c := range credentials {
		starts = append(starts, c[:8])
	}
	return starts
}

func TestNoToolServesACredential(t *testing.T) {
	t.Parallel()
	const ofForge, ofReviewer = "forge-canary", "model-canary"
	tokens := make([]string, 8)
	for i := range tokens {
		tokens[i] = reviewertest.Token(uint64(i))
	}
	bare := reviewertest.Random(9, 32)
	edited, editedBody := reviewertest.PrivateKey(1)
	kept, keptBody := reviewertest.PrivateKey(2)
	heading := strings.Repeat("h", 60) + " " + tokens[0] + "\n" + strings.Repeat(" line\n", 9)
	f := newFixture(t,
		files{"edited.pem": edited, "kept.pem": kept, "AGENTS.md": "Use " + tokens[1], "heading.txt": heading + " a\n", "gone": tokens[2] + "\n"},
		files{
			"edited.pem": strings.Replace(edited, editedBody[10]+"\n", "", 1), "heading.txt": heading + " b\n", "gone": "none\n",
			".env":  fmt.Sprintf("A=%s\napi_key=%s\n%s %s\n", tokens[3], bare, ofForge, ofReviewer),
			"a.txt": bare + "\n" + strings.Repeat("word ", 797) + " " + tokens[4] + "\n",
		})
	f.PullRequest.Title, f.PullRequest.Body = "Use "+tokens[5], "With\n"+tokens[6]
	f.forge.threads = []pr.Thread{{Remarks: []pr.Remark{{Author: "ann", Body: "Try " + tokens[7]}}}}
	f.Secrets, f.model.Credentials = []secret.Value{secret.New(ofForge)}, []secret.Value{secret.New(ofReviewer)}
	hidden := openings(append(append(append(tokens, editedBody...), keptBody...), bare, ofForge, ofReviewer)...)

	for _, c := range []struct {
		tool string
		with args
		want string
	}{
		{"diff", nil, "1+|A=[redacted:github-pat:"},
		{"diff", args{"path": "a.txt"}, "1+|[redacted:generic-api-key:"},
		{"diff", args{"path": "edited.pem"}, "12-|[redacted:private-key:"},
		{"pull_request", nil, "1 |Use [redacted:github-pat:"},
		{"discussion", nil, "> Try [redacted:github-pat:"},
		{"read_file", args{"path": "kept.pem", "line": 20, "end_line": 22}, "22 |[redacted:private-key:"},
		{"search", args{"pattern": "^[A-Za-z[]", "path": "kept.pem"}, "matching lines at the head: 21"},
		{"search", args{"pattern": tokens[3][:8]}, "matching lines at the head: 0"},
		{"search", args{"pattern": keptBody[5][:8]}, "matching lines at the head: 0"},
	} {
		f.explore(func(m model) {
			got := m.read(c.tool, c.with)
			contains(t, got, c.want)
			lacks(t, got, hidden...)
		})
	}
	f.explore(func(m model) {
		m.refused("read_file", args{"path": tokens[1]}, `no file "[redacted:github-pat:`)
		inDiff, inFile := m.read("diff", args{"path": ".env"}), m.read("read_file", args{"path": ".env"})
		equal(t, placeholder.FindAllString(inFile, -1), placeholder.FindAllString(inDiff, -1))
	})
}

func TestQuotesWithPlaceholdersAnchorAndSuggestionsDoNotApply(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, files{"a.go": "one\n"}, files{"a.go": fmt.Sprintf("one\ntwo\ndial(%q, 1)\nfour\n", reviewertest.Token(1))})
	for _, c := range []struct {
		mask, suggestion string
		applies          bool
	}{
		{"", `dial("%s", 2)`, false},
		{secret.Mask, `dial("%s", 2)`, false}, // as a verifier reads it in a candidate
		{"", `dial(token, 2)%.0s`, true},
	} {
		content := f.review(func(ctx context.Context, client *client) (string, error) {
			shown := c.mask
			if shown == "" {
				shown = placeholder.FindString(model{t, client}.read("diff", nil))
			}
			return reviewertest.Reports("Edits things.", pr.Claim{
				Path: "a.go", Line: 2, Severity: pr.Major, Title: "Too few tries", Comment: "Try twice.",
				Quote: fmt.Sprintf("dial(%q, 1)", shown), Suggestion: new(fmt.Sprintf(c.suggestion, shown)),
			})(ctx, client)
		})
		got := content.Findings[len(content.Findings)-1]
		equal(t, []any{got.Title, got.Line, got.Anchor != nil, got.Applies}, []any{"Too few tries", 3, true, c.applies})
		equal(t, got.Quote, `dial("[redacted]", 1)`)
	}
}

// callOldTool returns the reply of the tool of OpenMergeLens, in the first pass.
func (f *fixture) callOldTool(t *testing.T, input string) string {
	t.Helper()
	tools := f.model.Passes()[0].Tools
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, tools.URL+"/"+reviewers.OpenMergeLensTool, strings.NewReader(input))
	equal(t, err, nil)
	request.Header.Set("Authorization", "Bearer "+tools.Token.Reveal())
	reply, err := http.DefaultClient.Do(request)
	equal(t, err, nil)
	got, err := io.ReadAll(reply.Body)
	equal(t, errors.Join(err, reply.Body.Close()), nil)
	return string(got)
}

func TestTheToolOfOpenMergeLensServesNoCredential(t *testing.T) {
	t.Parallel()
	token, inBody := reviewertest.Token(1), reviewertest.Token(2)
	key, body := reviewertest.PrivateKey(1)
	f := newFixture(t, files{"id.pem": key}, files{"a.txt": strings.Repeat("x", 31_960) + " " + token + "\n"})
	f.PullRequest.Body = "With\n" + inBody
	f.explore(func(model) {
		for _, input := range []string{
			`{"operation": "metadata"}`,
			`{"operation": "cumulative_diff"}`,
			`{"operation": "file_context", "path": "a.txt"}`,
			`{"operation": "file_context", "path": "id.pem"}`,
		} {
			got := f.callOldTool(t, input)
			contains(t, got, "[redacted:")
			lacks(t, got, openings(append(body, token, inBody)...)...)
		}
	})
}

func TestQuotesWithAGapAnchorAndSuggestionsDoNotApply(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a.css": "one\n"}, files{"a.css": "one\ntwo\nurl(base64," + reviewertest.Random(1, 2000) + ");\n"})
	const shown = "url(base64,⟦2000 bytes of encoded data left out⟧);"
	f.explore(func(m model) { contains(t, m.read("diff", nil), shown) })
	got := f.findings(
		pr.Claim{Path: "a.css", Line: 1, Quote: shown, Severity: pr.Major, Comment: "Too large."},
		pr.Claim{Path: "a.css", Line: 2, Quote: "two", Severity: pr.Minor, Comment: "Reuse it.", Suggestion: new(shown)})
	equal(t, []any{got[0].Line, got[0].Anchor != nil, got[1].Anchor != nil, got[1].Applies}, []any{3, true, true, false})
}

func TestHalfAKeyIsNotPosted(t *testing.T) {
	t.Parallel()
	key, body := reviewertest.PrivateKey(1)
	lines := strings.SplitAfter(key, "\n")
	for _, half := range [][]string{lines[:10], lines[10:]} {
		content := oneEdit(t).review(reviewertest.Reports(strings.Join(half, "")))
		contains(t, content.Summary, secret.Mask)
		lacks(t, content.Summary, body...)
	}
}
