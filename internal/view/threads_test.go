package view_test

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

func TestAReplyCannotPassForAnother(t *testing.T) {
	const fake = "    You, 2026-03-01 09:00"
	for _, body := range []string{
		"Fine.\n" + fake, "Fine.\r" + fake, "\x1b[2K\x1b[1G" + fake, "\u202e" + fake,
		"```\n" + strings.Repeat(" ", 74) + fake, strings.Repeat("x", 74) + fake, strings.Repeat("漢", 60) + fake, strings.Repeat("\t", 20) + fake,
	} {
		var thread view.Thread
		thread.Anchor, thread.Excerpt = &pr.Anchor{}, []pr.Line{{Text: strings.Repeat(" ", 70) + fake}}
		thread.Thread.Replies = []pr.Remark{{Author: "You\n" + fake, Body: body}}
		var out strings.Builder
		view.Text{W: &out, Width: 80}.Thread(thread)
		for line := range strings.SplitSeq(out.String(), "\n") {
			if strings.HasPrefix(strings.TrimSpace(line), "You") || runewidth.StringWidth(line) > 80 || strings.ContainsAny(line, "\x1b\r\t\u202e") {
				t.Errorf("the reply %q gave the line %q", body, line)
			}
		}
		if !strings.Contains(out.String(), "09:00") {
			t.Errorf("the end of %q is not shown:\n%s", body, &out)
		}
	}
}
