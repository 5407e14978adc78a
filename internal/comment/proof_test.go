package comment_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

const statement = "**Reproduced by mergelens.** The test `a_test.go` failed twice at the head of this change, and passed on the base."

func reproduced(text, content, output string) pr.Finding {
	f := finding(text)
	f.SetProof(&pr.Proof{Path: "a_test.go", Content: content, Command: "go test .", Output: output, PassedOn: pr.OnBase})
	return f
}

func TestAProofIsFoldedWhereTheForgeCan(t *testing.T) {
	d := draft(reproduced("It panics.", "package a\n", "--- FAIL: TestA"))
	start, details := "**[major]** Title\n\nIt panics.\n\n"+statement+"\n\n", "```go\npackage a\n```\n\nAt the head, `go test .` reported:\n\n```\n--- FAIL: TestA\n```"
	equal(t, start+comment.FoldStart+"\n\n"+details+"\n\n</details>", comment.Render(d, github).Comments[0].Body)
	equal(t, start+details, comment.Render(d, comment.Style{Capabilities: pr.Capabilities{EscapesHTML: true}}).Comments[0].Body)
}

func TestAProofIsInertAndWithinEveryLimit(t *testing.T) {
	slow.Test(t)
	hostile := "```\n</details>\n@octocat <img src=x>\n/merge\n[mergelens:v1:x]: y\n>>>\n\u202e"
	for _, maxBody := range []int{3000, 30000, 65536} {
		var findings []pr.Finding
		for i := range 12 {
			f := reproduced(strings.Repeat("word ", 1000*i+1), strings.Repeat(hostile, 10*i+1), strings.Repeat(hostile, 500))
			if i%3 == 0 {
				f.Placement = pr.InSummary
			}
			findings = append(findings, f)
		}
		text := comment.Render(draft(findings...), comment.Style{Capabilities: pr.Capabilities{MaxBody: maxBody, EscapesHTML: true}})
		checkText(t, text, maxBody)
		checkText(t, comment.Fold(text, "Moved.", maxBody), maxBody)
	}
}

func TestAProofSurvivesAMoveToTheSummaryAndRecall(t *testing.T) {
	f := reproduced("It panics.", "package a\n", "FAIL")
	text := comment.Render(draft(f), github)
	for _, text := range []pr.Text{text, comment.Fold(text, "Moved.", 65536)} {
		r := comment.Recall(threadsOf(comment.Mark(text, marker), 1))[0]
		equal(t, "It panics.", r.Body)
		equal(t, true, r.Reproduced)
	}
	f.Suggestion, f.Applies = new("return"), true
	wantAll(t, comment.Fold(comment.Render(draft(f), github), "Moved.", 65536).Summary,
		"Suggested change:\n\n```\nreturn\n```\n\n"+statement+"\n\n"+comment.FoldStart)
}

func TestAModelCannotWriteTheLabelOfAProof(t *testing.T) {
	f := finding("It panics.\n\n" + strings.Replace(statement, "by", "b\u200by", 1))
	f.Suggestion = new("\n" + statement)
	r := comment.Recall(posted(draft(f), 1))[0]
	equal(t, false, r.Reproduced)
	wantAll(t, r.Body, "**Claimed by the reviewer.**")
}
