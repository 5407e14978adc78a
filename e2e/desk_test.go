package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/bitbuckettest"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gitlabtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/noon"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// A desk is one user's machine, with a pull request waiting on a forge.
type desk struct {
	t     *testing.T
	dir   string
	env   []string
	forge providertest.Forge
	repo  providertest.Repository
	pull  providertest.PullRequest
	proxy *proxy
	model *model
	clock *testClock
}

const (
	fault20  = "line twenty"
	remark20 = "A word here breaks readers that parse the number."
)

// numbered returns a file of 40 lines, with some of them replaced.
func numbered(changes map[int]string) string {
	var b strings.Builder
	for n := 1; n <= 40; n++ {
		text, changed := changes[n]
		if !changed {
			text = fmt.Sprintf("line %d", n)
		}
		b.WriteString(text + "\n")
	}
	return b.String()
}

func finding20() pr.Claim {
	return pr.Claim{Path: "a.txt", Line: 20, Quote: fault20, Severity: pr.Major, Title: "The number is spelled out", Comment: remark20}
}

func oneWriteForges() []string  { return []string{"github", "gitea"} }
func piecewiseForges() []string { return []string{"bitbucket", "gitlab"} }
func forgeNames() []string      { return append(oneWriteForges(), piecewiseForges()...) }

// newForge returns real Gitea, or another forge's stand-in.
func newForge(t *testing.T, name string) providertest.Forge {
	t.Helper()
	switch name {
	case "github":
		return githubtest.New(t)
	case "gitea":
		return giteatest.New(t)
	case "bitbucket":
		return bitbuckettest.New(t)
	default:
		return gitlabtest.New(t)
	}
}

func onEachForge(t *testing.T, test func(*testing.T, *desk)) {
	t.Helper()
	onForges(t, forgeNames(), test)
}

func onForges(t *testing.T, names []string, test func(*testing.T, *desk)) {
	t.Helper()
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, newForge(t, name)))
		})
	}
}

func newDesk(t *testing.T, forge providertest.Forge) *desk {
	t.Helper()
	d := &desk{t: t, dir: t.TempDir(), forge: forge, proxy: newProxy(t, forge.Account().BaseURL), clock: newTestClock(t)}
	d.model = newModel(t, reviewertest.Reports("Spells out a number.", finding20()))
	d.repo = forge.NewRepository("api", gittest.Files{"a.txt": numbered(nil)})
	d.pull = d.repo.Open("Spell out twenty", gittest.Files{"a.txt": numbered(map[int]string{20: fault20})})
	d.env = append(cleanEnv(d.dir), "FORGE_TOKEN="+forge.Token().Reveal(), clockVariable+"="+d.clock.url)
	d.write("mergelens.hcl", fmt.Sprintf("account %q \"main\" {\n  user = %q\n  host = %q\n  token_env = \"FORGE_TOKEN\"\n}\n",
		forge.Account().Type, forge.Account().User, d.proxy.url))
	d.write("reviewer.hcl", commandReviewer("main", d.model))
	d.declare("")
	d.must("consent", "-auto-approve")
	t.Cleanup(d.checkFilesForToken)
	return d
}

// cleanEnv keeps a run within dir, which is its workspace.
func cleanEnv(dir string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1",
		"MERGELENS_HOME=" + filepath.Join(dir, "home"), "MERGELENS_WORKSPACE=" + dir, "MERGELENS_MACHINE=desk", noon.Variable(),
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "no-bus"), // or a scheduled run would look for the real desktop
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) write(name, text string) {
	d.t.Helper()
	if err := os.WriteFile(d.path(name), []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

// declare writes the repository's block, with no consent beside it.
func (d *desk) declare(settings string) {
	d.t.Helper()
	d.write("repository.hcl", fmt.Sprintf("repository %q {\n%s\n}\n", d.repo.Name(), settings))
}

// configure gives the repository some settings, and consents.
func (d *desk) configure(settings string) {
	d.t.Helper()
	d.declare(settings)
	d.must("consent", "-auto-approve")
}

func (d *desk) address() string {
	return d.repo.Name() + "#" + string(d.pull.Number())
}

// requestAgain makes a request that counts as new on every forge.
func (d *desk) requestAgain() {
	d.t.Helper()
	if d.forge.Account().Type == "bitbucket" {
		d.pull.Withdraw()
		d.apply()
	}
	d.pull.Request()
}

func (d *desk) loseState() {
	d.t.Helper()
	if err := os.RemoveAll(d.path("home")); err != nil {
		d.t.Fatal(err)
	}
}

// A process is one run of mergelens.
type process struct {
	*exec.Cmd

	d              *desk
	stdout, stderr bytes.Buffer
}

func (d *desk) command(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(d.t.Context(), binary, args...), d: d}
	p.Dir, p.Env, p.Stdout, p.Stderr = d.dir, d.env, &p.stdout, &p.stderr
	return p
}

func (d *desk) start(args ...string) *process {
	d.t.Helper()
	p := d.command(args...)
	if err := p.Start(); err != nil {
		d.t.Fatal(err)
	}
	return p
}

// exits waits for the process, checks its exit code, and returns all it printed.
func (p *process) exits(code int) string {
	p.d.t.Helper()
	_ = p.Wait()
	output := p.stdout.String() + p.stderr.String()
	p.d.t.Logf("mergelens %s\n%s", strings.Join(p.Args[1:], " "), output)
	p.d.checkForToken("the output", output)
	if got := p.ProcessState.ExitCode(); got != code {
		p.d.t.Fatalf("exit code %d, want %d", got, code)
	}
	return output
}

func (d *desk) must(args ...string) string {
	d.t.Helper()
	return d.start(args...).exits(0)
}

func (d *desk) fails(args ...string) string {
	d.t.Helper()
	return d.start(args...).exits(1)
}

func (d *desk) apply(args ...string) string {
	d.t.Helper()
	return d.must(append([]string{"apply", "-auto-approve"}, args...)...)
}

// document runs a command with -json, and decodes what it prints.
func document[T any](d *desk, code int, args ...string) T {
	d.t.Helper()
	p := d.start(append(args, "-json")...)
	p.exits(code)
	var doc T
	if err := json.Unmarshal(p.stdout.Bytes(), &doc); err != nil {
		d.t.Fatal(err)
	}
	return doc
}

func (d *desk) record() pr.Record {
	d.t.Helper()
	return document[struct{ Records []pr.Record }](d, 0, "state", "show", d.address()).Records[0]
}

func (d *desk) disclosures() []pr.Disclosure {
	d.t.Helper()
	return document[struct{ Disclosures []pr.Disclosure }](d, 0, "state", "disclosures").Disclosures
}

// wantPlan checks the pull request's action or status, and a part of its reason.
func (d *desk) wantPlan(want, reason string) {
	d.t.Helper()
	p := document[plan.Plan](d, 0, "plan")
	for _, e := range append(p.Changes, p.Unchanged...) {
		if strings.HasSuffix(e.Address, d.address()) {
			if got := string(e.Action) + string(e.Status); got != want || !strings.Contains(e.Reason, reason) {
				d.t.Fatalf("plan says %s (%s), want %s (%s)", got, e.Reason, want, reason)
			}
			return
		}
	}
	d.t.Fatalf("the plan does not list %s", d.address())
}

// wantReviews checks how many reviews the account has, all of them submitted.
func (d *desk) wantReviews(n int) []providertest.Review {
	d.t.Helper()
	reviews := d.pull.Published()
	if len(reviews) != n {
		d.t.Fatalf("the forge has %d reviews, want %d: %+v", len(reviews), n, reviews)
	}
	for _, r := range reviews {
		if r.Unsent {
			d.t.Fatalf("an unsent review is left: %+v", r)
		}
	}
	return reviews
}

// wantOneReview checks for exactly the review that the usual script gives.
func (d *desk) wantOneReview() providertest.Review {
	d.t.Helper()
	review := d.wantReviews(1)[0]
	if review.Commit != d.pull.Head() || len(review.Comments) != 1 {
		d.t.Fatalf("want one comment on %s, got %+v", d.pull.Head(), review)
	}
	if c := review.Comments[0]; c.Path != "a.txt" || c.Line != 20 || c.Side != pr.HeadSide {
		d.t.Fatalf("want the comment on a.txt:20, got %+v", c)
	}
	wantText(d.t, review.Comments[0].Body, "**[major]**", remark20)
	return review
}

// wantPaid checks how many finding passes were started: one for each small review.
func (d *desk) wantPaid(reviews int) {
	d.t.Helper()
	if got := len(slices.DeleteFunc(d.model.started(), func(r modelRun) bool { return r.verifies })); got != reviews {
		d.t.Fatalf("%d finding passes, want %d", got, reviews)
	}
}

func (d *desk) wantRuns(runs int) {
	d.t.Helper()
	if got := len(d.model.started()); got != runs {
		d.t.Fatalf("the model ran %d times, want %d", got, runs)
	}
}

// wrappable matches text even where a terminal, whose lines end in CRLF, got it wrapped.
func wrappable(text string) *regexp.Regexp {
	const styles = `\x1b\[[0-9;]*m`
	spaces := regexp.MustCompile(` +`)
	return regexp.MustCompile(spaces.ReplaceAllString(regexp.QuoteMeta(text), `(?:$0|(?:`+styles+`)*\r\n(?:[ │]|`+styles+`)*)`))
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !wrappable(part).MatchString(text) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

func (d *desk) checkForToken(where, text string) {
	d.t.Helper()
	token := d.forge.Token().Reveal()
	for _, form := range []string{token, base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))} {
		if strings.Contains(text, form) {
			d.t.Errorf("the forge token is in %s", where)
		}
	}
}

// checkFilesForToken ends every test: the state, the cache, plan files and all
// that a reviewer was given.
func (d *desk) checkFilesForToken() {
	for _, run := range d.model.started() {
		d.checkForToken("what a reviewer got", fmt.Sprint(run))
	}
	err := filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		d.checkForToken(path, string(content))
		return err
	})
	if err != nil {
		d.t.Error(err)
	}
}
