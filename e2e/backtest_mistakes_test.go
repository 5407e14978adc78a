package e2e

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
)

func TestBacktestRefusesAPlaceThatDoesNotExist(t *testing.T) {
	d, _ := onGitHub(t)
	r := shippedBugs(t, "prices")
	at := func(path string, line, endLine int) string {
		return writeCases(d, cases.Case{
			Base: pr.Commit(r.Git("rev-parse", "HEAD~2")), Head: pr.Commit(r.Git("rev-parse", "HEAD~")),
			Defects: []cases.Defect{{Path: path, Line: line, EndLine: endLine, Description: "It reads too far."}},
		})
	}
	run := func(args ...string) string {
		return d.fails(append([]string{"backtest", "-chdir=" + r.Dir}, args...)...)
	}
	wantText(t, run(at("price.go", 4, 4), "-auto-approve", "-consent"), `has no file "price.go"`, "No case was scored")
	out := run(at("prices.go", 4, 10), "-auto-approve", "-consent")
	if wantText(t, out, `"prices.go" has no line 10`); strings.Contains(out, "can look better") {
		t.Errorf("there are no figures to warn about:\n%s", out)
	}
	wantText(t, run(at("prices.go", 9, 9)), "1 case with 1 defect", "runs the project's checks", "use -auto-approve")
	wantText(t, run(at("shop.go", 1, 1), "-auto-approve", "-consent"), `the change does not touch "shop.go"`)
	wantText(t, run(writeCases(d, []cases.Case{}...), "-auto-approve", "-consent"), "No case was scored")
	wantText(t, run("-since=2099-01-01"), "since 2099-01-01 00:00", "Choose an earlier -since")
	d.wantRuns(0)
}

func TestBacktestCountsSharedModelRunsOnce(t *testing.T) {
	d, _ := onGitHub(t)
	d.model.set(judging(findsBugIn("prices")))
	d.write("settings.hcl", cheapReviews)
	quieter := otherWorkspace(t, commandReviewer("main", d.model)+"defaults {\narchitecture = \"off\"\nmute = [\"style\"]\n}\n")
	run := []string{"backtest", "-chdir=" + shippedBugs(t, "prices").Dir, "-against=" + quieter}
	wantText(t, d.fails(run...), "shares the model runs of 1 review", "With 1 case, every difference is within noise. A comparison needs at least 6.")

	doc := document[backtestResult](d, 0, append(run, "-auto-approve", "-consent")...)
	wantBacktestRuns(t, d.model, 1, 1, 1)
	if wantRecall(t, doc.Comparison.Contenders[1].Figures, 1, 1); doc.Usage.Runs != len(d.model.started()) {
		t.Errorf("the result counts %d runs, and the model had %d", doc.Usage.Runs, len(d.model.started()))
	}
}

func TestBacktestKeepsTheReviewsOfACommandThatCannotJudge(t *testing.T) {
	d, _ := onGitHub(t)
	d.model.set(findsBugIn("prices"))
	run := []string{"backtest", "-chdir=" + shippedBugs(t, "prices").Dir, "-auto-approve", "-consent", "-skip-tests", "-skip-lint", "-skip-arch"}

	out := d.fails(run...)
	wantText(t, out, "must also confirm and judge", "confirm the defect in prices.go", "gave no verdict (if it can only review, name another model with -judge=NAME")
	if strings.Contains(out, "runs the project's checks") {
		t.Errorf("the flags turn the checks off:\n%s", out)
	}
	wantText(t, d.fails(append(run, "-no-confirm")...), "judge the findings", "gave no verdict")
	wantBacktestRuns(t, d.model, 1, 1, 1)

	d.model.set(judging(findsBugIn("prices")))
	wantRecall(t, document[backtestResult](d, 0, run...).Figures, 1, 1)
	wantBacktestRuns(t, d.model, 2, 1, 2)
}
