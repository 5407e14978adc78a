package edit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func draft() pr.Draft {
	return pr.Draft{ID: "x7kq2mdraftid4zz", Content: pr.Content{Summary: "Adds retries.", Findings: []pr.Finding{
		{Placement: pr.Inline, Applies: true, Claim: pr.Claim{
			Path: "a.go", Line: 3, Severity: pr.Major, Title: "Nil map", Comment: "It panics.", Suggestion: new("\tm := map[int]int{}"),
		}},
		{Placement: pr.Withheld, Claim: pr.Claim{Path: "a.go", Line: 4, Severity: pr.Nit, Comment: "A typo."}},
		{Placement: pr.InSummary, Claim: pr.Claim{Path: "b\n-->.go", Line: 9, Severity: pr.Minor, Comment: "A leak.\n\n## Not a heading of ours"}},
	}}}
}

func edited(replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(edit.Format(draft()))
}

func TestEdits(t *testing.T) {
	for name, test := range map[string]struct {
		document string
		want     func(*pr.Content)
	}{
		"nothing": {edited(), func(*pr.Content) {}},
		"summary": {edited("Adds retries.", "Mine.\n\nAnd more. "), func(c *pr.Content) {
			c.Summary, c.OriginalSummary = "Mine.\n\nAnd more.", new("Adds retries.")
		}},
		"heading": {edited("## [major] Nil map", " ###  [ Critical ]  Map [0] is nil"), func(c *pr.Content) {
			c.Findings[0].Severity, c.Findings[0].Title = pr.Critical, "Map [0] is nil"
		}},
		"suggestion": {edited("int{}\n```", "string{}\n```\nThanks."), func(c *pr.Content) {
			c.Findings[0].Comment, c.Findings[0].Suggestion = "It panics.\n\nThanks.", new("\tm := map[int]string{}")
		}},
		"no suggestion": {edited("```suggestion\n\tm := map[int]int{}\n```", ""), func(c *pr.Content) { c.Findings[0].Suggestion = nil }},
		"deleted": {strings.Split(edited(), "## [minor]")[0], func(c *pr.Content) {
			c.Findings[2].Placement, c.Findings[2].Why, c.Findings[2].Dropped = pr.Withheld, "you dropped it", true
		}},
	} {
		t.Run(name, func(t *testing.T) {
			want := draft().Content
			test.want(&want)
			if f := &want.Findings[0]; !cmp.Equal(*f, draft().Findings[0]) {
				f.Reworded, f.Original = true, draft().Findings[0].Words()
			}
			got, _, err := edit.Parse(draft(), test.document)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestBadEditsNameTheirLine(t *testing.T) {
	for _, test := range []struct{ document, want string }{
		{"", "Summary heading is gone"},
		{"Hello\n" + edited(), "line 1: text above"},
		{edited("[major]", "[huge]"), "line 11: a heading must start with"},
		{edited("Nil map <!--", "Nil map\n<!--"), "line 12: this heading is damaged"},
		{edited(`<!-- x7kq2mdraftid4zz 1 "a.go" line 3 -->`, ""), "line 11: this heading has lost its ending"},
		{edited("It panics.", ""), "line 11: this finding has no comment"},
		{edited("{}\n```", "{}"), "line 11: this finding's suggestion block is not closed"},
		{edited("zz 3", "zz 1"), "is on line 11 too"},
		{edited("zz 3", "zz 2"), "posts no finding 2"},
	} {
		if _, _, err := edit.Parse(draft(), test.document); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

// Whatever a model wrote, saving the document untouched changes no finding.
func FuzzUntouched(f *testing.F) {
	f.Add("Title <!-- other 2 -->", "## [nit] x <!-- other 1 -->\r\n```suggestion\nopen", "````\n```")
	f.Add("", " padded ", "")
	f.Fuzz(func(t *testing.T, title, comment, suggestion string) {
		d := draft()
		if strings.Contains(title+comment+suggestion, string(d.ID)) {
			t.Skip("a model cannot know the id")
		}
		d.Findings[0].Title, d.Findings[0].Comment, d.Findings[0].Suggestion = strings.Join(strings.Fields(title), " "), comment, &suggestion
		got, _, err := edit.Parse(d, edit.Format(d))
		if diff := cmp.Diff(d.Content, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	})
}

// Any document gives an error or the same findings, each kept or dropped.
func FuzzParse(f *testing.F) {
	f.Add(edited())
	f.Add(edited("\n\n", "\n"))
	f.Fuzz(func(t *testing.T, document string) {
		got, _, err := edit.Parse(draft(), document)
		if err != nil {
			return
		}
		for i, before := range draft().Findings {
			if after := got.Findings[i]; after.Path != before.Path || after.Comment == "" || after.Placement != before.Placement && !after.Dropped {
				t.Errorf("%+v became %+v", before, after)
			}
		}
	})
}
