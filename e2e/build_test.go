package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/modeltest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// A demanded is what review -json prints.
type demanded struct {
	Result, Summary, Kept string
	Findings, Standing    []pr.Finding
	Checks                []pr.Check
	Text                  pr.Text
}

func (d *desk) url() string {
	page := map[string]string{"github": "pull", "gitea": "pulls", "gitlab": "-/merge_requests", "bitbucket": "pull-requests"}
	return d.proxy.url.JoinPath(d.repo.Name(), page[d.forge.Account().Type], string(d.pull.Number())).String()
}

// leaveWorkspace keeps the workspace's files in the current folder, where review must not look.
func (d *desk) leaveWorkspace() {
	d.env = slices.DeleteFunc(d.env, func(v string) bool { return strings.HasPrefix(v, "MERGELENS_WORKSPACE=") })
}

func (d *desk) commandFlag() string {
	return fmt.Sprintf("-command=%q %s %s {{mcp_config}}", filepath.ToSlash(os.Args[0]), relayArgument, d.model.url)
}

// review spells a review of the pull request by someone without a workspace.
func (d *desk) review(flags ...string) []string {
	args := []string{"review", d.url(), "-token-env=FORGE_TOKEN"}
	if account := d.forge.Account(); account.Type == "bitbucket" {
		args = append(args, "-account="+account.User+"@"+d.proxy.url.Host)
	}
	return append(args, flags...)
}

func TestReviewWithoutAWorkspace(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.leaveWorkspace()
		d.pull.Withdraw()
		wantText(t, d.fails(d.review(d.commandFlag())...), "-consent")
		asksWho := func(r request) bool {
			return strings.HasSuffix(r.path, "/user") || strings.HasSuffix(r.path, "/graphql")
		}
		if n := d.proxy.count(anyRequest); n != 1 || d.proxy.count(asksWho) != 1 {
			t.Fatalf("%d requests before consent, want only the one that asks whose token it is", n)
		}

		asked := d.review(d.commandFlag(), "-consent", "-skip-arch")
		wantText(t, d.must(asked...), remark20, "Not posted", "-post -")
		shown := document[demanded](d, 4, append(asked, "-fail-on=major")...)
		d.wantReviews(0)
		wantText(t, d.must("draft", "show", d.address()), "`mergelens review http", " -post` posts this")
		if got := d.disclosures()[0].Consent; got != "given for the run" {
			t.Errorf("the disclosure's consent is %q", got)
		}

		d.model.set(reviewertest.Reports("Other words."))
		wantText(t, d.must(d.review("-post")...), "posted")
		wantText(t, d.wantOneReview().Body, shown.Text.Summary)
		wantText(t, d.must(d.review("-post")...), "already reviewed", remark20)

		d.loseState()
		wantText(t, d.start(append(asked, "-post", "-fail-on=major")...).exits(4), "already reviewed", remark20)
		d.wantOneReview()
		d.wantPaid(1)
	})
}

func TestReviewThatCannotBePostedIsKept(t *testing.T) {
	d, _ := onGitHub(t)
	d.leaveWorkspace()
	d.proxy.breaks(request.isWrite, answers(http.StatusForbidden))
	output := d.fails(d.review(d.commandFlag(), "-consent", "-skip-arch", "-post")...)
	wantText(t, output, remark20, "the draft is kept, and `mergelens ")
	d.proxy.mend()

	_, advice, _ := strings.Cut(output, "the draft is kept, and `mergelens ")
	advice, _, _ = strings.Cut(advice, "`")
	d.must(strings.Fields(advice)...)
	d.wantOneReview()
	d.wantPaid(1)
}

func TestReviewUsesTheWorkspaceButNotItsLimits(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure("prompt = \"Mind the numerals.\"\narchitecture = \"off\"")
	d.write("limits.hcl", "limits {\n  reviews_per_day = 1\n  attempts = 1\n}\n")
	d.model.set(func(context.Context, *reviewertest.Client) (string, error) { return "", os.ErrInvalid })
	d.fails("apply", "-auto-approve")

	d.model.set(reviewertest.Reports("Spells out a number.", finding20()))
	d.must("review", d.address())
	runs := d.model.started()
	wantText(t, runs[len(runs)-2].Stdin, "Mind the numerals.")
	d.apply("-scheduled")
	d.wantPlan("held", "")
	d.wantReviews(0)
	d.must("review", d.url()+"/files?diff=split", "-post")
	d.wantOneReview()

	// The finding stands whether the model repeats it or passes over it.
	again := document[demanded](d, 4, "review", d.address(), "-replace", "-fail-on=major")
	if len(again.Findings) != 1 || again.Findings[0].Placement != pr.Withheld {
		t.Errorf("want a repeat, got %+v", again.Findings)
	}
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	d.model.set(reviewertest.Reports("Nothing new."))
	d.start("review", d.address(), "-fail-on=major").exits(4)
	d.must("review", d.address(), "-fail-on=critical")
	d.model.set(reviewertest.Fixes("spelled out", "Fixed."))
	d.pull.Push(gittest.Files{"a.txt": numbered(nil)})
	d.must("review", d.address(), "-fail-on=major")

	d.pull.Merge()
	wantText(t, d.fails("review", d.address(), "-post"), "it was merged")
	d.wantReviews(1)
}

func TestReviewFindsATokenOnlyForItsHost(t *testing.T) {
	onForges(t, []string{"gitlab"}, func(t *testing.T, d *desk) {
		d.leaveWorkspace()
		args := []string{"review", d.url(), "-reviewer=rules"}
		bare := slices.Clone(d.env)
		d.env = append(d.env, "GITLAB_TOKEN="+d.forge.Token().Reveal())
		wantText(t, d.fails(args...), "nothing says that GITLAB_TOKEN is for that host")
		if n := d.proxy.count(anyRequest); n > 0 {
			t.Fatalf("%d requests without a token for the host", n)
		}
		d.env = append(d.env, "GITLAB_HOST="+d.proxy.url.String())
		d.must(args...)
		wantText(t, d.fails(append(args, "-account=nobody@"+d.proxy.url.Host)...), "not to nobody")

		d.env = bare
		d.write(".gitconfig", "[credential]\nhelper = \"!f() { echo username=oauth2; echo password=$FORGE_TOKEN; }; f\"\n")
		d.must(append(args, "-post")...)
		d.wantReviews(1)
	})
}

func TestReviewOfACheckout(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(`architecture = "off"`)
	checkout := gittest.New(t)
	checkout.Commit("Start", gittest.Files{"a.txt": numbered(nil)})
	if err := os.WriteFile(filepath.Join(checkout.Dir, "a.txt"), []byte(numbered(map[int]string{20: fault20})), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"-chdir", checkout.Dir, "review", "-fail-on=major"}
	checkout.Git("remote", "add", "origin", d.proxy.url.JoinPath("other", "api.git").String())
	wantText(t, d.fails(args...), "you have not allowed")

	for _, remote := range []string{d.proxy.url.JoinPath(d.repo.Name()).String(), "git@" + d.proxy.url.Hostname() + ":" + d.repo.Name() + ".git"} {
		checkout.Git("remote", "set-url", "origin", remote)
		if got := document[demanded](d, 4, args...); got.Summary != "Spells out a number." || got.Findings[0].Line != 20 {
			t.Errorf("got %+v", got)
		}
	}
	if sent := d.disclosures()[0]; sent.Address.Short() != d.repo.Name()+"#main" || !slices.Contains(sent.Paths, "a.txt") {
		t.Errorf("the disclosure is %+v", sent)
	}
	wantText(t, d.must("state", "show"), "0 pull requests on record, 0 reviews started today")
	if n := d.proxy.count(anyRequest); n > 0 {
		t.Errorf("%d requests to the forge", n)
	}
}

func TestReviewPostsTheVerdictThatItShowed(t *testing.T) {
	d, _ := onGitHub(t)
	d.leaveWorkspace()
	d.model.set(reviewertest.Submits(reviewertest.Review{Summary: "No.", Findings: []pr.Claim{finding20()}, Verdict: pr.RequestChanges}))
	d.must(d.review(d.commandFlag(), "-consent", "-skip-arch", "-verdicts")...)
	d.must(d.review("-post")...)
	if got := d.wantOneReview().Verdict; got != pr.RequestChanges {
		t.Errorf("the verdict is %q", got)
	}
}

func TestReviewGivesNoVerdictThatTheWorkspaceHasWithdrawn(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(bothVerdicts)
	d.propose(pr.Approve)
	wantText(t, d.must("review", d.address(), "-skip-arch", "-skip-tests", "-skip-lint"), "Verdict: approve")
	wantText(t, d.must("draft", "show", d.address()), "`mergelens draft post")
	d.configure("")
	wantText(t, d.must("review", d.url(), "-post"), "sent without the verdict approve")
	d.wantVerdict(1, pr.NoVerdict)
}

func TestReviewPicksTheCLIThatIsLoggedIn(t *testing.T) {
	server := modeltest.NewServer(t, modeltest.Steps(
		modeltest.Call("diff", nil),
		modeltest.Call("submit_review", reviewertest.Args{"summary": "Spells out a number.", "findings": []pr.Claim{finding20()}}),
	))
	home := modeltest.NewSubscribedHome(t, modeltest.Claude, server)
	d, _ := onGitHub(t)
	d.leaveWorkspace()
	d.env = append(d.env, home.Env()...)
	args := d.review("-skip-arch", "-post")
	wantText(t, d.fails(args...), "you have not allowed "+home.Recipient())
	if n := server.Conversations(); n > 0 {
		t.Fatalf("the model ran %d times before consent", n)
	}
	d.must(append(args, "-consent")...)
	d.wantOneReview()
	home.AssertLockedDown(t)

	if err := os.Remove(filepath.Join(home.Dir, ".claude", ".credentials.json")); err != nil {
		t.Fatal(err)
	}
	wantText(t, d.must(d.review("-replace")...), "no model is available", "Reviewing with the rules alone")
}

func TestReviewWithoutFinders(t *testing.T) {
	d, _ := onGitHub(t)
	d.must("review", d.address(), "-skip-review", "-skip-arch")
	d.wantRuns(0)
	d.model.set(reviewertest.Reports("The layers are sound."))
	d.must("review", d.address(), "-skip-review")
	d.wantRuns(1)
	d.model.set(reviewertest.Reports("Spells out a number.", finding20()))
	wantText(t, d.must("review", d.address()), remark20)
}

// The Node project uses the ESLint that is installed globally.
func TestReviewRunsRealTestsAndLinters(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs bubblewrap")
	}
	for name, project := range map[string]struct {
		before, after            gittest.Files
		failure, linted, message string
		linter                   string
		line                     int
	}{
		"go": {
			before: gittest.Files{"go.mod": "module example.test/calc\n\ngo 1.22\n"},
			after: gittest.Files{
				"add.go":      "package calc\n\nfunc Add(a, b int) int {\n\ta = a\n\treturn a - b\n}\n",
				"add_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif n := Add(1, 2); n != 3 {\n\t\tt.Error(\"the sum is\", n)\n\t}\n}\n",
			},
			failure: "the sum is -1", linted: "add.go", line: 4, message: "self-assignment", linter: "go",
		},
		"node": {
			before: gittest.Files{
				"package.json":     `{"scripts": {"test": "node --test", "lint": "eslint ."}}`,
				"eslint.config.js": "module.exports = [{ rules: { 'no-unused-vars': 'error' } }]\n",
			},
			after: gittest.Files{
				"add.js":      "module.exports = (a, b) => a - b\nconst spare = 1\n",
				"add.test.js": "const assert = require('assert')\nrequire('node:test')('adds', () => assert.strictEqual(require('./add')(1, 2), 3))\n",
			},
			failure: "-1 !== 3", linted: "add.js", line: 2, message: "is assigned a value but never used", linter: "eslint",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, newForge(t, "gitea"))
			if _, err := exec.LookPath(project.linter); err != nil {
				t.Fatal(err)
			}
			d.leaveWorkspace()
			d.env = append(d.env, "TMPDIR="+t.TempDir())
			d.model.set(reviewertest.Reports("Adds a sum."))
			d.repo = d.forge.NewRepository(name, project.before)
			d.pull = d.repo.Open("Add a sum", project.after)

			got := document[demanded](d, 0, d.review(d.commandFlag(), "-consent", "-post", "-keep")...)
			review := d.wantReviews(1)[0]
			all, inline := review.Body, false
			for _, c := range review.Comments {
				all += c.Body
				inline = inline || c.Path == project.linted && c.Line == project.line && strings.Contains(c.Body, project.message)
			}
			wantText(t, all, project.failure)
			if !inline {
				t.Errorf("no comment on %s:%d has the lint error: %+v", project.linted, project.line, review.Comments)
			}
			if n := len(got.Checks); n < 2 || got.Checks[n-2].Status != pr.CheckFailed || got.Checks[n-1].Status != pr.CheckFailed {
				t.Errorf("want a failed test and a failed lint, got %+v", got.Checks)
			}
			if _, err := os.Stat(filepath.Join(got.Kept, project.linted)); err != nil {
				t.Errorf("the checks' folder is not kept: %v", err)
			}
		})
	}
}

import (
	"runtime"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func TestABrokenCallerIsFoundWithNoModel(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs bubblewrap")
	}
	t.Parallel()
	d := newDesk(t, newForge(t, "gitea"))
	d.leaveWorkspace()
	d.repo = d.forge.NewRepository("caller", gittest.Files{
		"go.mod":  "module example.test/calc\n\ngo 1.22\n",
		"add.go":  "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
		"user.go": "package calc\n\nvar Sum = Add(1, 2)\n",
	})
	d.pull = d.repo.Open("Add a third term", gittest.Files{"add.go": "package calc\n\nfunc Add(a, b, c int) int { return a + b + c }\n"})

	got := document[demanded](d, 0, d.review("-skip-review", "-skip-arch", "-skip-tests", "-post")...)
	if len(got.Findings) != 1 || got.Findings[0].Severity != pr.Major || got.Findings[0].Rule != "build/error" {
		t.Fatalf("want one major finding of the build, got %+v", got.Findings)
	}
	review := d.wantReviews(1)[0]
	if len(review.Comments) != 1 || review.Comments[0].Path != "add.go" || review.Comments[0].Line != 3 {
		t.Fatalf("want one comment on add.go:3, got %+v", review.Comments)
	}
	wantText(t, review.Comments[0].Body, "user.go:3", "not enough arguments in call to Add")
	wantText(t, review.Body, "build failed")
}
