package review_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestAChangeThatNoModelSawIsNamedAndNotApproved(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for why, content := range map[string]string{
		"stored in Git LFS":             "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9\n",
		"minified or machine-made text": "[" + strings.Repeat(`{"id":1},`, 100_000) + "0]",
		"read without its encoded data": `run("` + strings.Repeat("QUJD", 200_000) + `")`,
	} {
		t.Run(why, func(t *testing.T) {
			f := newFixture(t, files{"a.go": numbered(9)}, files{"a.go": edit(numbered(9), 5), "other": content})
			f.Repository.Verdicts, f.forge.can.Verdicts = []pr.Verdict{pr.Approve}, true
			f.Repository.Account, f.PullRequest.Author = new(spec.Account), "author"
			result, err := f.run(t.Context(), prints(`{"summary": "Fine.", "findings": [], "verdict": "approve"}`))
			equal(t, err, nil)
			equal(t, len(f.audit.rows()), 1)
			equal(t, result.Content.Unread, []pr.Unread{{Path: "other", Why: why}})
			equal(t, result.Content.Verdict, pr.NoVerdict)
			contains(t, result.Content.Refused.Why, why)
		})
	}
}

func TestANotebookIsReadByItsCells(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	outputs := strings.Repeat("    \"epoch\",\n", 5000) + `    {"image/png": "` + strings.Repeat("QUJD", 200_000) + "\"}\n"
	const code = `    "mean = total / 0"`
	notebook := fmt.Sprintf("{\n \"cells\": [{\n   \"outputs\": [\n%s   ],\n   \"source\": [\n%s\n   ]\n }]\n}\n", outputs, code)
	f := newFixture(t, nil, files{"a.ipynb": notebook})
	result, err := f.run(t.Context(), func(ctx context.Context, c *client) (string, error) {
		m := model{t, c}
		for _, text := range []string{m.read("diff", nil), m.read("diff", args{"path": "a.ipynb"}), m.read("read_file", args{"path": "a.ipynb"})} {
			contains(t, text, "\n5007", code, "outputs")
			lacks(t, text, "epoch", "QUJD")
		}
		return reviewertest.Reports("Adds a notebook.", pr.Claim{Path: "a.ipynb", Line: 1, Quote: code, Severity: pr.Major, Comment: "It divides by zero."})(ctx, c)
	})
	equal(t, err, nil)
	equal(t, len(f.audit.rows()), 2) // a finder and the verifier
	equal(t, places(result.Content.Findings), []string{"a.ipynb:5007 major inline"})
	equal(t, result.Content.Unread, []pr.Unread{{Path: "a.ipynb", Why: "read without its notebook outputs"}})
}

func TestAUTF16FileIsReadAndScanned(t *testing.T) {
	t.Parallel()
	const token = "ghp_" + "x7Kq2mVb9TzR4wLp8NcY3hJd6FsA1gUe5oXi"
	script, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFFRemove-Item $dir\r\n$token = '"+token+"'\r\n")))
	equal(t, err, nil)
	f := newFixture(t, nil, files{"a.ps1": string(script)})
	content := f.review(reviewertest.Reports("Adds a script.",
		pr.Claim{Path: "a.ps1", Line: 1, Quote: "Remove-Item $dir", Severity: pr.Major, Comment: "It is unset.", Suggestion: new("exit")}))
	equal(t, places(content.Findings), []string{"a.ps1:2 critical summary", "a.ps1:1 major summary"})
	equal(t, content.Read, 1)
	equal(t, len(content.Unread), 0)
}

func TestScopedRulesReachTheModel(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{".cursor/rules/go.mdc": "---\nglobs: *.go\n---\nFollow @docs/errors.md\n", "docs/errors.md": "Wrap errors.\n"}, files{"a.go": "code()\n"})
	f.explore(func(m model) {
		contains(t, m.read("pull_request", nil), `rule file "docs/errors.md", for every path that matches ["*.go"]`, "Wrap errors.")
	})
}

// plot is a notebook whose one cell has drawn a picture.
func plot(picture string) string {
	return "{\n \"cells\": [{\n  \"outputs\": [\n   {\"image/png\": \"" + strings.Repeat(picture, 50_000) + "\"}\n  ],\n  \"source\": [\"plot()\"]\n }]\n}\n"
}

func TestANotebookThatWasOnlyRunAgainCostsNoModelRun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.ipynb": plot("QUJD"), "a.go": "one\n"})
	f.post(f.review(reviewertest.Reports("Adds a notebook.")))

	f.push(files{"a.ipynb": plot("REVG")})
	result, err := f.run(t.Context(), fails)
	equal(t, err, nil)
	equal(t, len(f.audit.rows()), 1) // that of the first review
	equal(t, result.Content.Unread, []pr.Unread{{Path: "a.ipynb", Why: "read without its notebook outputs"}})
}

func TestTheToolOfOpenMergeLensServesNoMachineMadeText(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.ipynb": plot("QUJD")})
	f.explore(func(model) {
		got := f.callOldTool(t, `{"operation": "file_context", "path": "a.ipynb"}`)
		contains(t, got, "page 1/1", `[\n\n  ],`, "plot()")
		lacks(t, got, "QUJD")
	})
}
