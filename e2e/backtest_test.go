package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/testkit/apitest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

const pastRemark = "The loop reads one element past the end."

// A backtestResult is the JSON of backtest, with a version that can be decoded.
type backtestResult struct {
	jsondoc.Backtest

	FormatVersion string `json:"format_version"`
}

func sumSource(name, bound string) string {
	return fmt.Sprintf("package shop\n\nfunc %s(values []int) (total int) {\n\tfor i := 0; i %s len(values); i++ {\n\t\ttotal += values[i]\n\t}\n\treturn total\n}\n", name, bound)
}

// shippedBugs returns a checkout in which each name is a file that came with a bug, which was fixed later.
func shippedBugs(t *testing.T, names ...string) *gittest.Repo {
	t.Helper()
	r := gittest.New(t)
	r.Commit("Start the shop", gittest.Files{"shop.go": "package shop\n"})
	for _, name := range names {
		cause := r.Commit("Add up the "+name, gittest.Files{name + ".go": sumSource(name, "<=")})
		r.Commit(fmt.Sprintf("Fix a panic in the sum of %s\n\nFixes: %.12s (\"Add up the %[1]s\")", name, cause), gittest.Files{
			name + ".go": sumSource(name, "<"), name + "_test.go": "package shop\n\nvar _ = " + name + "([]int{1})\n",
		})
	}
	return r
}

// findsBugIn reports the bug of a change to one of the named files, and nothing for other changes.
func findsBugIn(names ...string) reviewertest.Script {
	return func(ctx context.Context, c *reviewertest.Client) (string, error) {
		diff, err := c.ReadDiff(ctx)
		if err != nil {
			return "", err
		}
		var claims []pr.Claim
		for _, name := range names {
			if strings.Contains(diff, "func "+name+"(") {
				claims = append(claims, pr.Claim{Path: name + ".go", Line: 4, Quote: "i <= len(values)", Severity: pr.Major, Title: "Off by one", Comment: pastRemark})
			}
		}
		return reviewertest.Reports("Adds a sum.", claims...)(ctx, c)
	}
}

func judging(review reviewertest.Script) reviewertest.Script {
	return reviewertest.Hindsight{Words: "past the end"}.Or(review)
}

// cheapReviews keeps a review of a checkout to its finder and verifier.
const cheapReviews = "defaults {\narchitecture = \"off\"\n}\n"

func runsOf(m *model) (confirms, reviews, judges int) {
	for _, run := range m.started() {
		switch {
		case run.confirms:
			confirms++
		case run.judges:
			judges++
		case !run.verifies:
			reviews++
		}
	}
	return confirms, reviews, judges
}

func wantBacktestRuns(t *testing.T, m *model, confirms, reviews, judges int) {
	t.Helper()
	if c, r, j := runsOf(m); c != confirms || r != reviews || j != judges {
		t.Fatalf("%d confirmations, %d finders and %d judgings; want %d, %d and %d", c, r, j, confirms, reviews, judges)
	}
}

func wantRecall(t *testing.T, got jsondoc.Figures, found, defects int) {
	t.Helper()
	if got.Found != found || got.Defects != defects {
		t.Fatalf("%s found %d of %d defects, want %d of %d", got.Reviewer, got.Found, got.Defects, found, defects)
	}
}

func TestBacktestFindsAsksAndResumesAfterAKill(t *testing.T) {
	d, _ := onGitHub(t)
	d.write("settings.hcl", cheapReviews+"limits {\nconcurrency = 1\nreviews_per_day = 1\n}\n")
	checkout, file := "-chdir="+shippedBugs(t, "prices", "taxes").Dir, d.path("cases.json")

	wantText(t, d.must("backtest", checkout, "-find", "-out="+file), "Found 2 cases", "prices.go", "taxes.go")
	wantText(t, d.must("backtest", checkout, "-find", "-last=5"), "Only 2 cases were found in 5 commits", "write cases by hand")
	run := []string{"backtest", checkout, "-cases=" + file}
	wantText(t, d.fails(run...), "2 cases with 2 defects", "CODE GOES TO", "use -auto-approve")
	run = append(run, "-auto-approve")
	wantText(t, d.fails(run...), "add -consent")
	d.wantRuns(0)
	run = append(run, "-consent")

	// The second case is killed in its verifier, when its confirmation and its finder are paid for.
	var verifiers atomic.Int32
	asked, killed := make(chan struct{}), make(chan struct{})
	finder := findsBugIn("prices", "taxes")
	d.model.set(judging(reviewertest.ByRole(finder, func(ctx context.Context, c *reviewertest.Client) (string, error) {
		if verifiers.Add(1) == 2 {
			close(asked)
			<-killed
		}
		return finder(ctx, c)
	})))
	p := d.start(run...)
	go func() {
		<-asked
		_ = p.Process.Kill()
	}()
	p.exits(-1)
	close(killed)
	wantBacktestRuns(t, d.model, 2, 2, 1)

	wantRecall(t, document[backtestResult](d, 0, run...).Figures, 2, 2)
	wantBacktestRuns(t, d.model, 2, 2, 2)
	if today := document[struct{ Today pr.Spend }](d, 0, "state", "show").Today; today.Reviews != 0 {
		t.Errorf("the backtest used %d of reviews_per_day", today.Reviews)
	}
	if sent, runs := len(d.disclosures()), len(d.model.started()); sent != runs {
		t.Errorf("%d disclosures for %d runs", sent, runs)
	}

	// What is paid for needs neither approval nor consent.
	wantText(t, d.must("backtest", checkout, "-cases="+file, "-web"), "already paid for", ".html")
	stored, err := os.ReadFile(file)
	if err != nil || strings.Count(string(stored), `"confirmed"`) != 2 {
		t.Fatalf("want two confirmations in the cases file: %v\n%s", err, stored)
	}
	d.must("backtest", checkout, "-find", "-out="+file)
	wantText(t, d.fails("backtest", checkout, "-find", "-last=1", "-out="+file), "left alone")
	wantText(t, d.fails("backtest", checkout, "-last=1", "-out="+file, "-replace"), "left alone", "with -find and -replace")
	if after, _ := os.ReadFile(file); string(after) != string(stored) {
		t.Fatalf("the cases file was changed:\n%s", after)
	}

	// A new description is judged again, and new settings are reviewed again.
	d.write("cases.json", strings.Replace(string(stored), `"description": "Fix a panic`, `"description": "Mind a panic`, 1))
	d.must(run...)
	wantBacktestRuns(t, d.model, 2, 2, 3)
	d.write("settings.hcl", "defaults {\narchitecture = \"off\"\nprompt = \"Mind the loops.\"\n}\n")
	d.must(append(run, "-last=1")...)
	wantBacktestRuns(t, d.model, 2, 3, 3)
	d.must(append(run, "-last=1", "-replace")...)
	wantBacktestRuns(t, d.model, 2, 4, 4)

	d.must("destroy", "-purge", "-auto-approve")
	if left, _ := filepath.Glob(d.path("home/state/backtests/*")); len(left) > 0 {
		t.Errorf("destroy -purge left %v", left)
	}
}

func TestBacktestComparesUnderOneJudge(t *testing.T) {
	d, _ := onGitHub(t)
	checkout := "-chdir=" + shippedBugs(t, "prices", "taxes", "weights").Dir
	rejects := reviewertest.Hindsight{Verdict: "not_visible"}.Or(nil)
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		if bug, err := c.ReadBug(ctx); err == nil && strings.Contains(bug, "weights.go") {
			return rejects(ctx, c)
		}
		return judging(findsBugIn("prices"))(ctx, c)
	})
	other := newModel(t, findsBugIn("taxes"))
	otherBlock := commandReviewer("other", other)
	d.write("settings.hcl", cheapReviews+otherBlock)
	d.declare("reviewer = reviewer.main")

	doc := document[backtestResult](d, 0, "backtest", checkout, "-reviewer=main", "-reviewer=other", "-auto-approve", "-consent")
	if doc.Rejected != 1 || doc.Comparison == nil || doc.Comparison.Cases != 2 {
		t.Fatalf("want one rejected defect and two compared cases, got %+v", doc)
	}
	for _, c := range doc.Comparison.Contenders {
		if wantRecall(t, c.Figures, 1, 2); len(c.Only) != 1 {
			t.Errorf("%s alone found %v, want one defect", c.Reviewer, c.Only)
		}
	}
	wantBacktestRuns(t, d.model, 3, 2, 2)
	wantBacktestRuns(t, other, 0, 2, 0)

	// The other workspace hides major findings. The first contender's reviews are kept.
	against := otherWorkspace(t, otherBlock+"defaults {\narchitecture = \"off\"\nmin_severity = \"critical\"\n}\n")
	doc = document[backtestResult](d, 0, "backtest", checkout, "-reviewer=main", "-against="+against, "-auto-approve", "-consent")
	wantRecall(t, doc.Comparison.Contenders[0].Figures, 1, 2)
	wantRecall(t, doc.Comparison.Contenders[1].Figures, 0, 2)
	wantBacktestRuns(t, d.model, 3, 2, 2)
	wantBacktestRuns(t, other, 0, 4, 0)
}

// otherWorkspace returns a folder for -against.
func otherWorkspace(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mergelens.hcl"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// writeCases writes a cases file, and returns the flag that runs it.
func writeCases(d *desk, all ...cases.Case) string {
	d.t.Helper()
	data, err := json.Marshal(cases.File{FormatVersion: cases.FormatVersion, Cases: all})
	if err != nil {
		d.t.Fatal(err)
	}
	d.write("cases.json", string(data))
	return "-cases=" + d.path("cases.json")
}

// spelledOut adds a commit to main that spells out line 20, and returns it as a case that a person wrote.
func spelledOut(d *desk, name string) cases.Case {
	base := d.pull.MoveBase(gittest.Files{"a.txt": numbered(map[int]string{1: name})})
	head := d.pull.MoveBase(gittest.Files{"a.txt": numbered(map[int]string{1: name, 20: fault20})})
	return cases.Case{Name: name, Base: base, Head: head, Defects: []cases.Defect{{Path: "a.txt", Line: 20, Description: "The number is a word."}}}
}

func TestBacktestOfADeclaredRepositoryWritesNothing(t *testing.T) {
	d, _ := onGitHub(t)
	d.must("plan", "-review")
	good := spelledOut(d, "good")
	missing := good
	missing.Name, missing.Head = "missing", pr.Commit(strings.Repeat("1", 40))
	file := writeCases(d, good, missing)
	d.model.set(reviewertest.Hindsight{Words: remark20}.Or(reviewertest.Reports("Spells out a number.", finding20())))
	recorded := func() string {
		records := document[struct{ Records json.RawMessage }](d, 0, "state", "show", d.address()).Records
		return string(records) + d.must("draft", "list")
	}
	before := recorded()

	doc := document[backtestResult](d, 1, "backtest", d.repo.Name(), file, "-auto-approve")
	if wantRecall(t, doc.Figures, 1, 1); doc.Failed != 1 {
		t.Errorf("%d cases failed, want the one whose commit is missing", doc.Failed)
	}
	wantBacktestRuns(t, d.model, 0, 2, 1) // the first finder made the draft
	if writes := d.proxy.count(request.isWrite); writes != 0 {
		t.Errorf("the backtest sent %d writes to the forge", writes)
	}
	if after := recorded(); after != before {
		t.Errorf("the records changed from\n%s\nto\n%s", before, after)
	}

	d.configure("max_changed_lines = 1")
	doc = document[backtestResult](d, 1, "backtest", d.repo.Name(), file, "-last=1", "-auto-approve")
	if review := doc.Cases[0].Reviews[0]; doc.Recall != nil || review.Status != score.Skipped || !strings.Contains(review.Why, "max_changed_lines") {
		t.Errorf("a change that is too large must not count as a miss: %+v", doc)
	}
	d.declare("")
	wantText(t, d.fails("backtest", d.repo.Name(), file, "-auto-approve", "-replace"), "you have not allowed")
}

func TestBacktestStopsAtTheDollarLimitAndGoesOnWhenItIsRaised(t *testing.T) {
	t.Parallel()
	d := newAPIDesk(t, "anthropic", dollarAToken, smallChange())
	d.server.SetScript(afterTheDiff(func() apitest.Reply {
		return apitest.Call("submit_review", `{"summary": "Nothing stands out.", "findings": []}`)
	}))
	d.limit("usd_per_day = 1")
	run := []string{"backtest", d.repo.Name(), writeCases(d.desk, spelledOut(d.desk, "one"), spelledOut(d.desk, "two")), "-auto-approve"}

	doc := document[backtestResult](d.desk, 0, run...)
	if wantRecall(t, doc.Figures, 0, 1); doc.Skipped != 1 || !strings.Contains(doc.Cases[1].Reviews[0].Why, "usd_per_day = 1") {
		t.Fatalf("want the second case skipped for the limit, got %+v", doc)
	}

	generous := t.TempDir()
	for name, text := range map[string]string{"mergelens.hcl": "", "reviewer.hcl": "", "repository.hcl": "", "limits.hcl": "limits {\nusd_per_day = 100000000\n}\n"} {
		own, err := os.ReadFile(d.path(name))
		if err := cmp.Or(err, os.WriteFile(filepath.Join(generous, name), []byte(cmp.Or(text, string(own))), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	doc = document[backtestResult](d.desk, 0, append(run, "-against="+generous)...)
	if review := doc.Cases[1].Reviews[1]; !strings.Contains(review.Why, "usd_per_day = 1;") {
		t.Fatalf("the other workspace must not raise the limit: %+v", review)
	}

	d.limit("usd_per_day = 100000000")
	doc = document[backtestResult](d.desk, 0, run...)
	wantRecall(t, doc.Figures, 0, 2)
	if today := d.today(); doc.Usage.USD == nil || *doc.Usage.USD != today.USD || len(d.disclosures()) != doc.Usage.Runs {
		t.Errorf("the result reports %+v, and the day has %+v; want the same runs and cost", doc.Usage, today)
	}
}
