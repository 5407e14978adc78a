package comment_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestWhichPlainCommentsAreReplies(t *testing.T) {
	summaryOf := func(findings ...pr.Finding) string {
		return comment.Mark(comment.Render(draft(findings...), github), marker).Summary
	}
	a := pr.Finding{ID: pr.DigestOf("a"), Placement: pr.InSummary, Claim: pr.Claim{Path: "a.go", Line: 1, Severity: pr.Major, Title: "First title", Comment: "It is one."}}
	b := pr.Finding{ID: pr.DigestOf("b"), Placement: pr.InSummary, Claim: pr.Claim{Path: "b.go", Line: 1, Severity: pr.Major, Title: "Second title", Comment: "It is two."}}
	summary, empty := summaryOf(a, b), summaryOf()
	marked, err := comment.Reply("r", comment.Response{Finding: b, Message: "Because."}, github)
	if err != nil {
		t.Fatal(err)
	}
	by := func(author, body string) pr.Remark { return pr.Remark{Author: author, Own: author == "me", Body: body} }
	reply := by("me", marked)
	for name, test := range map[string]struct {
		remarks []pr.Remark
		want    string // for each finding, the authors of its replies
	}{
		"the author":                {[]pr.Remark{by("author", "That is wrong.")}, "a: author; b:"},
		"a file":                    {[]pr.Remark{by("author", "Nothing calls b.go.")}, "a:; b: author"},
		"a quote by anyone":         {[]pr.Remark{by("other", "> second TITLE\n\nNo.")}, "a:; b: other"},
		"a mention":                 {[]pr.Remark{by("other", "Why, @Me?")}, "a: other; b:"},
		"another person's own talk": {[]pr.Remark{by("other", "@meg, please look at b.go.")}, "a:; b:"},
		"a bot":                     {[]pr.Remark{{Author: "author", Bot: true, Body: "Second title"}}, "a:; b:"},
		"after our reply":           {[]pr.Remark{reply, by("author", "Still no.")}, "a:; b: me author"},
		"answered by hand":          {[]pr.Remark{by("author", "No."), by("me", "Yes."), by("me", "Unrelated."), by("author", "Thanks.")}, "a: author me; b:"},
		"after a review with none":  {[]pr.Remark{by("me", empty), by("author", "Thanks.")}, "a:; b:"},
		"a marker that is not ours": {[]pr.Remark{by("other", reply.Body)}, "a:; b:"},
	} {
		var threads []pr.Thread
		for _, r := range append([]pr.Remark{by("me", summary)}, test.remarks...) {
			r.At = r.At.AddDate(0, 0, len(threads))
			threads = append(threads, pr.Thread{Remarks: []pr.Remark{r}})
		}
		replies := comment.RepliesApart(threads, "Author", "me")
		authors := func(id string) string {
			names := []string{id + ":"}
			for _, r := range replies[pr.DigestOf(id)] {
				names = append(names, r.Author)
			}
			return strings.Join(names, " ")
		}
		if got := fmt.Sprint(authors("a"), "; ", authors("b")); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
