package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/testkit/apitest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestABacktestIsRefusedWhileAnotherRuns(t *testing.T) {
	d, _ := onGitHub(t)
	run := []string{"backtest", d.repo.Name(), writeCases(d, spelledOut(d, "one")), "-auto-approve"}
	started, refused := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() {
		close(started)
		<-refused
	})
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		hold()
		return reviewertest.Reports("Nothing is wrong.")(ctx, c)
	})
	first := d.start(run...)
	func() {
		defer close(refused)
		<-started
		wantText(t, d.fails(run...), "another backtest")
		d.must("backtest", d.repo.Name(), "-find")
	}()
	first.exits(0)
	wantText(t, d.must(run...), "already paid for")
	wantBacktestRuns(t, d.model, 0, 1, 0)
}

func TestABacktestRefusesANameThatMeansAnotherRepository(t *testing.T) {
	d, server := onGitHub(t)
	d.model.set(reviewertest.Reports("Nothing is wrong."))
	d.must("backtest", d.repo.Name(), "-find") // which pins the name
	name := d.repo.Name()
	d.repo.(*githubtest.Repository).Rename("core-api")
	wantText(t, d.fails("backtest", name, "-find"), "now called acme/core-api")

	d.repo.(*githubtest.Repository).Delete()
	d.repo = server.NewRepository("api", gittest.Files{"a.txt": numbered(nil)})
	d.pull = d.repo.Open("Someone else's", gittest.Files{"b.txt": "b\n"})
	run := []string{"backtest", name, writeCases(d, spelledOut(d, "one")), "-auto-approve"}
	wantText(t, d.fails(run...), "now means another repository")
	d.wantRuns(0)
	d.must("state", "rm", name)
	d.must(run...)
}

func TestABacktestFetchesNothingUntilTheJudgeAndTheSecondReviewerHaveConsent(t *testing.T) {
	d, _ := onGitHub(t)
	d.model.set(reviewertest.Reports("Spells out a number.", finding20()))
	other := newModel(t, reviewertest.Hindsight{Words: remark20}.Or(reviewertest.Reports("Nothing is wrong.")))
	d.configure("reviewer = reviewer.main")
	d.write("other.hcl", fmt.Sprintf("reviewer \"command\" \"other\" {\n  command = [%q, %q, %q, \"{{mcp_config}}\"]\n}\n", os.Args[0], relayArgument, other.url))
	run := []string{"backtest", d.repo.Name(), writeCases(d, spelledOut(d, "one")), "-auto-approve"}
	for _, flag := range []string{"-judge=other", "-second-reviewer=other"} {
		wantText(t, d.fails(append(run, flag)...), "you have not allowed")
	}
	if clones, _ := filepath.Glob(d.path("home/cache/git/*.git")); len(clones) > 0 {
		t.Errorf("without consent, the cache has %v", clones)
	}

	wantRecall(t, document[backtestResult](d, 0, append(run, "-judge=other", "-consent")...).Figures, 1, 1)
	wantBacktestRuns(t, d.model, 0, 1, 0)
	wantBacktestRuns(t, other, 0, 0, 1)
	if sent, runs := len(d.disclosures()), len(d.model.started())+len(other.started()); sent != runs {
		t.Errorf("%d disclosures for %d runs", sent, runs)
	}
}

func TestABacktestObeysAPause(t *testing.T) {
	t.Parallel()
	d := newAPIDesk(t, "anthropic", "", smallChange())
	d.server.SetScript(apitest.Steps(apitest.Call("diff", `{}`), apitest.Fail(http.StatusTooManyRequests, "Daily limit.", 5*time.Hour)))
	run := []string{"backtest", d.repo.Name(), writeCases(d.desk, spelledOut(d.desk, "one")), "-auto-approve", "-consent"}
	wantText(t, d.fails(run...), "Daily limit.")
	wantText(t, d.fails(run...), "paused")
	if runs := len(d.disclosures()); runs != 1 {
		t.Errorf("the model ran %d times, want only the run that was refused", runs)
	}
}

func TestABacktestDoesNotSpendTheLimitOfAReviewTwice(t *testing.T) {
	t.Parallel()
	d := newAPIDesk(t, "openrouter", "", smallChange())
	d.write("limits.hcl", fmt.Sprintf("limits {\nusd_per_review = %v\n}\n", 1.5*apitest.USD))
	run := []string{"backtest", d.repo.Name(), writeCases(d.desk, spelledOut(d.desk, "one")), "-auto-approve", "-consent"}
	for range 2 {
		wantText(t, d.fails(run...), "usd_per_review")
	}
	if usd := d.today().USD; usd != 2*apitest.USD {
		t.Errorf("spent $%v, want two replies' worth", usd)
	}
}

func TestABacktestMasksTheCredentialsOfAFix(t *testing.T) {
	d, _ := onGitHub(t)
	d.model.set(reviewertest.Reports("Nothing is wrong."))
	const keyLine = "MIIEpAIBAAKCAQEA7xq2Vd9sLk3PzR8mYw1TnB5cHj6FgU0eXaQ4iZoK2vNt7WbD"
	token := "ghp_" + "x7Kq2Lm9Rt4Vw8Zb3Nc6Hd1Jf5Pg0Sy2TuAe"
	base := d.pull.MoveBase(gittest.Files{"server.key": keyLine + "\n"})
	head := d.pull.MoveBase(gittest.Files{"b.txt": "wrong\n"})
	fix := d.pull.MoveBase(gittest.Files{"b.txt": "right\n", "server.key": "removed\n"})
	file := writeCases(d, cases.Case{
		Name: "Use " + token, Base: base, Head: head,
		Defects: []cases.Defect{{Path: "b.txt", Line: 1, Description: "Revoke " + token, FixedBy: fix}},
	})
	outputs := []string{d.must("backtest", d.repo.Name(), file, "-auto-approve", "-web")}
	pages, _ := filepath.Glob(d.path("home/cache/pages/*.html"))
	for _, page := range pages {
		text, _ := os.ReadFile(page)
		outputs = append(outputs, string(text))
	}
	shown := strings.Join(outputs, "\n")
	if wantText(t, shown, "server.key"); strings.Contains(shown, keyLine) || strings.Contains(shown, token) {
		t.Error("the result shows a credential")
	}
}
