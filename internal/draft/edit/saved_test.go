package edit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

func TestADraftReadsTheSameHoweverItIsSaved(t *testing.T) {
	d := draft()
	d.Findings[0].Comment = "A stray\rreturn, and a \x00."
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		text, readErr := textfile.Text([]byte("\ufeff" + strings.ReplaceAll(edit.Format(d), "\n", ending)))
		got, _, err := edit.Parse(d, text)
		if diff := cmp.Diff(d.Findings, got.Findings); readErr != nil || err != nil || diff != "" {
			t.Errorf("%q: %v, %v\n%s", ending, readErr, err, diff)
		}
	}
}

func TestASuggestionWhoseTabsWereExpandedIsOnlyShown(t *testing.T) {
	got, _, err := edit.Parse(draft(), edited("\t", "    "))
	if err != nil || got.Findings[0].Applies {
		t.Errorf("got %+v, %v", got, err)
	}
}
