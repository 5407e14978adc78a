package comment

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestAReplyShowsWhoWroteIt(t *testing.T) {
	const live = "Ask @dana about this case."
	origin := pr.Origin{Reviewer: "claude.main", Model: "m"}
	for name, test := range map[string]struct {
		Response
		mentions bool
		footer   string
	}{
		"typed":     {Response: Response{Message: live}, mentions: true},
		"drafted":   {Response: Response{Answer: &pr.Answer{Text: live, Origin: origin}}, footer: "with mergelens._"},
		"edited":    {Response: Response{Answer: &pr.Answer{Text: live + " Thanks.", Original: live, Origin: origin}}, footer: "edited it._"},
		"rewritten": {Response: Response{Answer: &pr.Answer{Text: live, Original: "It can be nil.", Origin: origin}}, mentions: true},
	} {
		t.Run(name, func(t *testing.T) {
			test.Finding.ID = "f1"
			body, err := Reply("p1", test.Response, Style{Attribution: "me"})
			if err != nil {
				t.Fatal(err)
			}
			shown := Unmark(body)
			if strings.Contains(shown, live) != test.mentions || strings.Contains(shown, "by AI") != (test.footer != "") || !strings.HasSuffix(shown, test.footer) {
				t.Errorf("the reply is:\n%s", shown)
			}
			if _, isReview := ParseMarker(body); isReview {
				t.Error("it has the marker of a review")
			}
		})
	}
}

func TestOnlyOurOwnMarkerWithdraws(t *testing.T) {
	finding := pr.Finding{ID: "f1"}
	conceded, _ := Reply("p1", Response{Finding: finding, Withdraw: true}, Style{})
	pasted, _ := Reply("p2", Response{Finding: finding, Message: conceded + "\n\n```\nopen"}, Style{})
	for name, test := range map[string]struct {
		pr.Remark
		want bool
	}{
		"ours":         {pr.Remark{Own: true, Body: conceded}, true},
		"with CRLF":    {pr.Remark{Own: true, Body: strings.ReplaceAll(conceded, "\n", "\r\n") + "\r\n"}, true},
		"the author's": {pr.Remark{Body: conceded}, false},
		"quoted":       {pr.Remark{Own: true, Body: "> " + strings.ReplaceAll(conceded, "\n", "\n> ")}, false},
		"pasted":       {pr.Remark{Own: true, Body: pasted}, false},
	} {
		if got := Withdrawn([]pr.Thread{{Remarks: []pr.Remark{test.Remark}}})["f1"]; got != test.want {
			t.Errorf("%s: withdrawn is %t", name, got)
		}
	}
}

func TestALongReplyIsRefusedAndNotCut(t *testing.T) {
	_, err := Reply("p1", Response{Message: strings.Repeat("word ", 20_000)}, Style{})
	if err == nil || !strings.Contains(err.Error(), "shorten it") {
		t.Errorf("got %v", err)
	}
}
