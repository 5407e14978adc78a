package edit_test

import (
	"slices"
	"testing"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestUndoTakesBackEachChange(t *testing.T) {
	d := draft()
	d.Verdict = pr.RequestChanges
	var versions []pr.Digest
	for i, change := range []func(pr.Content) (pr.Content, error){
		func(c pr.Content) (pr.Content, error) { return edit.Reword(c, 1, "Other words.") },
		func(c pr.Content) (pr.Content, error) { return edit.Drop(c, []int{1}) },
		func(c pr.Content) (pr.Content, error) { return edit.Restore(c, []int{2}) },
		func(c pr.Content) (pr.Content, error) { return edit.Add(c, pr.Finding{Own: true}), nil },
		func(c pr.Content) (pr.Content, error) { return edit.SetVerdict(c, pr.Approve, "Thanks."), nil },
	} {
		versions = append(versions, d.Version())
		c, err := change(d.Content)
		if d = edit.Change(d, c); err != nil || slices.Contains(versions, d.Version()) {
			t.Fatalf("change %d made no new version: %v", i, err)
		}
	}
	for i, want := range slices.Backward(versions) {
		var err error
		if d, err = edit.Undo(d); err != nil || d.Version() != want {
			t.Fatalf("change %d was not taken back: %v", i, err)
		}
	}
	if _, err := edit.Undo(d); err == nil {
		t.Error("a draft without changes had one to undo")
	}
}

func TestRewordKeepsTheFirstWords(t *testing.T) {
	c := draft().Content
	for _, text := range []string{"First try.", "[Nit] Small\r\n\r\nSecond try."} {
		var err error
		if c, err = edit.Reword(c, 1, text); err != nil {
			t.Fatal(err)
		}
	}
	if f := c.Findings[0]; !f.Reworded || f.Original != draft().Findings[0].Words() || edit.Wording(f) != "[nit] Small\n\nSecond try." {
		t.Errorf("got %+v", f)
	}
}

func TestAModelsHeadingAddsNoComment(t *testing.T) {
	d := draft()
	d.Summary = "## a.go:3\n\nPing @all."
	_, added, err := edit.Parse(d, edit.Format(d)+"\n## `my file.go`:4-5\n\nMine.\n")
	if want := []pr.Claim{{Path: "my file.go", Line: 4, EndLine: 5, Comment: "Mine."}}; err != nil || !slices.Equal(added, want) {
		t.Errorf("got %+v, %v", added, err)
	}
}

func TestLikeGoesByTheSubject(t *testing.T) {
	c := pr.Content{Findings: []pr.Finding{
		{Claim: pr.Claim{Comment: "This handler panics on an empty body."}},
		{Claim: pr.Claim{Comment: "The handler leaks a file."}},
		{Claim: pr.Claim{Comment: "My handler panics too."}, Own: true},
	}}
	if got := edit.Like(c, "Handlers may panic: the router recovers.", nil); !slices.Equal(got, []int{1}) {
		t.Errorf("by the correction: %v", got)
	}
	if got := edit.Like(c, "Ignore it.", []pr.Finding{{Claim: pr.Claim{Comment: "A file is leaked here."}}}); !slices.Equal(got, []int{2}) {
		t.Errorf("by the dropped finding: %v", got)
	}
}
