package edit_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestAProofStaysUnlessTheSuggestionThatItTestedChanges(t *testing.T) {
	for _, test := range []struct {
		control  pr.Control
		from, to string
		stays    bool
	}{
		{pr.OnSuggestion, "It panics.", "My own words.", true},
		{pr.OnSuggestion, "int{}", "string{}", false},
		{pr.OnSuggestion, "```suggestion", "```go", false},
		{pr.OnBase, "int{}", "string{}", true},
	} {
		d := draft()
		d.Findings[0].SetProof(&pr.Proof{Path: "a_test.go", PassedOn: test.control})
		got, _, err := edit.Parse(d, strings.Replace(edit.Format(d), test.from, test.to, 1))
		if err != nil {
			t.Fatal(err)
		}
		if f := got.Findings[0]; (f.Proof != nil) != test.stays || (f.Evidence == pr.Reproduced) != test.stays {
			t.Errorf("%+v: got %+v", test, f)
		}
	}
}
