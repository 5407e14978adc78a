package review_test

import (
	"context"
	"fmt"
	"regexp"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// shares reviews the change, and returns the diff that each finder was served.
func (f *fixture) shares() (diffs []string, content pr.Content) {
	f.tb.Helper()
	var mu sync.Mutex
	content = f.review(func(ctx context.Context, c *client) (string, error) {
		diff, err := c.ReadDiff(ctx)
		if err != nil {
			return "", err
		}
		mu.Lock()
		diffs = append(diffs, diff)
		mu.Unlock()
		return "", c.Submit(ctx, "Adds files.")
	})
	return diffs, content
}

// manyFiles returns files of 75 lines, in folders of 20. No two lines are alike.
func manyFiles(n int) files {
	all := files{}
	for i := range n {
		var text strings.Builder
		for line := range 75 {
			fmt.Fprintf(&text, "\tresult%d_%d := compute(ctx, input[%d], options)\n", i, line, line)
		}
		all[fmt.Sprintf("pkg%d/file%d.go", i/20, i)] = text.String()
	}
	return all
}

func TestEveryLineOf400FilesIsServed(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, nil, manyFiles(400))
	f.Repository.Passes, f.slots = 2, semaphore.NewWeighted(3)
	diffs, content := f.shares()
	equal(t, content, pr.Content{Summary: "Adds files.", Findings: []pr.Finding{}, Read: 400, Complete: true})
	equal(t, len(diffs), 20)
	contains(t, f.model.Passes()[0].Prompt, "about the whole change")

	served := map[string]int{}
	for _, diff := range diffs {
		equal(t, strings.Count(diff, "+|") <= spec.GroupLines, true)
		for line := range strings.Lines(diff) {
			if _, code, ok := strings.Cut(line, "+|"); ok {
				served[code]++
			}
		}
	}
	equal(t, len(served), 30_000)
	for line, times := range served {
		if times != 2 {
			t.Fatalf("%q was served to %d passes, and not to one for each half of the concerns", line, times)
		}
	}
}

func TestRelatedFilesStayTogether(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{
		"a/one.go": numbered(1800), "b/x.go": numbered(1100), "b/y.go": numbered(1800),
		"c/m.go": numbered(400), "c/m_more.go": numbered(2500), "c/m_test.go": numbered(2400),
		"src/cart.py": numbered(2800), "t/other.py": numbered(2600), "tests/test_cart.py": numbered(10),
	})
	f.Repository.Passes = 1
	diffs, _ := f.shares()
	var groups []string
	for _, diff := range diffs {
		var paths []string
		for _, m := range regexp.MustCompile(`== file "(.*)" \([^()]*\)\n`).FindAllStringSubmatch(diff, -1) {
			paths = append(paths, m[1])
		}
		groups = append(groups, strings.Join(paths, " "))
	}
	equal(t, groups, []string{"a/one.go", "b/x.go b/y.go", "c/m.go c/m_test.go", "c/m_more.go", "src/cart.py tests/test_cart.py", "t/other.py"})
}

func TestAFileLargerThanAGroupIsServedWhole(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for name, text := range map[string]string{"many lines": numbered(7000), "long lines": strings.Repeat(strings.Repeat("é€ ", 2500)+"\n", 40)} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil, files{"a.go": text})
			f.Repository.Passes = 1
			diffs, content := f.shares()
			equal(t, len(diffs), 3)
			equal(t, content.Read == 1 && content.Complete, true)
			var code strings.Builder
			for _, diff := range diffs {
				equal(t, len(diff) < 300_000, true)
				for line := range strings.Lines(diff) {
					_, row, _ := strings.Cut(line, "|")
					code.WriteString(strings.TrimSuffix(row, "\n"))
				}
			}
			equal(t, code.String() == strings.ReplaceAll(text, "\n", ""), true)
		})
	}
}

func TestAFileWithAnUnreadPartIsNamedOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": numbered(7000)})
	f.Repository.Passes = 1
	content := f.review(func(ctx context.Context, c *client) (string, error) {
		_, err := c.Call(ctx, "diff", nil)
		return `{"summary": "Skimmed.", "findings": []}`, err
	})
	equal(t, content.Unread, []pr.Unread{{Path: "a.go", Why: "the reviewer did not read all of its parts"}})
	equal(t, content.Read == 0 && !content.Complete, true)
}

func TestALongListOfFilesIsCountedByFolder(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	head := files{"z/big.go": numbered(3000)}
	for i := range 501 {
		head[fmt.Sprintf("a/%d.go", i)] = fmt.Sprintln(i)
	}
	f := newFixture(t, nil, head)
	f.Repository.Passes = 1
	var last string
	f.explore(func(m model) { last = m.read("pull_request", nil) })
	contains(t, last, "changed files: 502", `501 in "a"`, `"z/big.go" (added`)
	lacks(t, last, "a/7.go")
}

// BenchmarkLargeReview starts each review with an empty cache. The instant
// reviewer runs in this process, so its time and memory are in the figures.
func BenchmarkLargeReview(b *testing.B) {
	for _, n := range []int{400, 4000} {
		b.Run(fmt.Sprintf("%d_files", n), func(b *testing.B) {
			f := newFixture(b, nil, manyFiles(n))
			f.slots = semaphore.NewWeighted(3)
			found := pr.Claim{Path: "pkg0/file0.go", Line: 5, Severity: pr.Major, Comment: "Bad."}
			script := func(ctx context.Context, c *client) (string, error) {
				if _, err := c.Read(ctx, "pull_request", nil); err != nil {
					return "", err
				}
				return reviewertest.Reports("Adds files.", found)(ctx, c)
			}
			defer reportPeakMemory(b)()
			for b.Loop() {
				f.cache, f.Passes, f.audit = b.TempDir(), new(store), new(auditLog)
				equal(b, f.review(script).Read, n)
			}
		})
	}
}

// reportPeakMemory samples what the Go runtime holds of the system's memory.
func reportPeakMemory(b *testing.B) (stop func()) {
	b.Helper()
	debug.FreeOSMemory()
	done := make(chan struct{})
	var sampler sync.WaitGroup
	var peak uint64
	sampler.Go(func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-done:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	return func() {
		close(done)
		sampler.Wait()
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
	}
}
