package pager_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/cli/inbox/pager"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// keyTarget is one frame at 60 frames a second.
const keyTarget = 16 * time.Millisecond

// large returns a diff of 30,000 lines in some files, with 50 findings.
func large(files int) view.PullRequest {
	p := view.PullRequest{Description: strings.Repeat("Some *words* about it.\n\n", 20)}
	p.Draft = &pr.Draft{}
	for f := range files {
		var lines []string
		for n := range 30_000 / files {
			lines = append(lines, fmt.Sprintf("%c\tif total%d, err := Sum(ctx, \"orders\", %d); err != nil { return err } // 合計", " -+"[n%3], f, n))
		}
		p.Files = append(p.Files, view.File{Path: fmt.Sprintf("pkg/file%d.go", f), Hunks: []view.Hunk{hunk(1, 1, lines...)}})
	}
	for n := range 50 {
		p.Draft.Findings = append(p.Draft.Findings, finding(p.Files[n*files/50].Path, 1+n*400/files, fmt.Sprint("Fault ", n)))
	}
	return p
}

// BenchmarkKey measures a key with the drawing of the next screen, at 160x50.
// It fails if the median misses the target.
func BenchmarkKey(b *testing.B) {
	many, one, huge := large(300), large(1), large(300)
	huge.Files[0].Hunks[0].Lines[2].Text = strings.Repeat("var a=f(1,'世界');", 250_000)
	wordy := large(300)
	wordy.Description = strings.Repeat("- Some *words* about `it`, and a [link](https://example.com).\n", 1000)
	keys := func(names ...string) func(*pager.Model, int) {
		return func(m *pager.Model, i int) { press(m, names[i%len(names)]) }
	}
	resize := func(m *pager.Model, i int) { m.SetSize(159+i%2, 50) }
	for _, c := range []struct {
		name string
		pull view.PullRequest
		act  func(*pager.Model, int)
	}{
		{"down", many, keys("j")},
		{"page", many, keys("space")},
		{"finding", many, keys("n")},
		{"file", many, keys("]")},
		{"ends", one, keys("G", "g")},
		{"fold", one, keys("z")},
		{"resize", many, resize},
		{"resize in a 60 KB description", wordy, func(m *pager.Model, i int) { press(m, "g"); resize(m, i) }},
		{"search without a match", many, func(m *pager.Model, _ int) { press(m, "/", "§", "enter") }},
		{"new draft", one, func(m *pager.Model, _ int) { m.SetDraft(one.Draft) }},
		{"page in a 5 MB line", huge, keys("space")},
		{"resize in a 5 MB line", huge, resize},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := pager.New(c.pull)
			m.SetSize(160, 50)
			press(m, "]", "space")
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				start := time.Now()
				c.act(m, i)
				colour := m.Highlight()
				m.View()
				times = append(times, time.Since(start))
				if colour != nil { // the program runs this beside the keys
					b.StopTimer()
					colour()
					b.StartTimer()
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
			if median := times[len(times)/2]; median > keyTarget {
				b.Errorf("a key takes %v, and the target is %v", median, keyTarget)
			}
		})
	}
}
