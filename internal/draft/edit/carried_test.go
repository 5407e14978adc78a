package edit_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestASummaryCarriedIntoAnOwnDraftCanBeEdited(t *testing.T) {
	d := pr.Draft{ID: pr.NewID(), Content: pr.Content{Unreviewed: true, Note: "Thanks.", Summary: "Looks good.", OriginalSummary: new("")}}
	c, _, err := edit.Parse(d, strings.Replace(edit.Format(d), "Looks good.", "Not yet.", 1))
	if err != nil || c.Summary != "Not yet." || c.Note != "Thanks." {
		t.Errorf("got the summary %q, the note %q and the error %v", c.Summary, c.Note, err)
	}
}
