package markdown_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/view/markdown"
)

func TestRows(t *testing.T) {
	for source, want := range map[string]string{
		"Title\n===\nA **bold** `word`.":     "# Title\n\nA bold `word`.",
		"one two three four five six seven":  "one two three four five\nsix seven",
		"one\r\ntwo":                         "one\ntwo",
		"- a\n  - b\n- [x] c":                "• a\n  • b\n• [x] c",
		"9. a\n10. b":                        "9. a\n10. b",
		"> a\n>\n> b":                        "│ a\n│ \n│ b",
		"```go\n\tx := *p\n```":              "      x := *p",
		"|a|b|\n|-|-|\n|世界|c|":               "a    │ b\n世界 │ c",
		"[docs](http://x) ![a](b)":           "docs (http://x) image: a\n(b)",
		"<!--\nhidden\n-->":                  "<!--\nhidden\n-->",
		"[//]: # (hidden)":                   "[//]: # (hidden)",
		`\*a\* &amp; &#27;[2J &#x202e; <b>c`: "*a* & \ufffd[2J \ufffd <b>c",
	} {
		var rows []string
		for _, row := range markdown.Rows(source, 24) {
			rows = append(rows, row.Text())
		}
		if got := strings.Join(rows, "\n"); got != want {
			t.Errorf("Rows(%q) = %q, want %q", source, got, want)
		}
	}
}
