//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/modeltest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

const (
	keyEnter     = "\r"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
	keyClearLine = "\x15"
	keyInterrupt = "\x03"
)

// A newcomer has a pull request waiting, a token in a file, and no workspace.
type newcomer struct {
	*desk

	config    string // where init writes
	tokenFile string
}

func newNewcomer(t *testing.T, forge providertest.Forge) newcomer {
	t.Helper()
	d := &desk{t: t, dir: t.TempDir(), forge: forge}
	d.model = newModel(t, reviewertest.Reports("Spells out a number.", finding20()))
	d.repo = forge.NewRepository("api", gittest.Files{"a.txt": numbered(nil)})
	d.pull = d.repo.Open("Spell out twenty", gittest.Files{"a.txt": numbered(map[int]string{20: fault20})})

	// Of this machine's programs it has only git, and so no reviewer and no gh.
	tools := t.TempDir()
	n := newcomer{d, d.path(".config/mergelens"), filepath.Join(tools, "token")}
	git, err := exec.LookPath("git")
	n.check(err)
	n.check(os.Symlink(git, filepath.Join(tools, "git")))
	n.check(os.WriteFile(n.tokenFile, []byte(forge.Token().Reveal()+"\n"), 0o600))
	d.env = []string{"PATH=" + tools, "HOME=" + d.dir, "GIT_CONFIG_NOSYSTEM=1", "MERGELENS_NOTIFY=0"}
	t.Cleanup(d.checkFilesForToken)
	return n
}

func (n newcomer) check(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n newcomer) workspace() string {
	n.t.Helper()
	text, err := os.ReadFile(filepath.Join(n.config, "mergelens.hcl"))
	n.check(err)
	return string(text)
}

func (n newcomer) reviewerLine() string {
	return fmt.Sprintf("%q %s %s {{mcp_config}}", os.Args[0], relayArgument, n.model.url)
}

// An exchange is something on the screen, and the keys that answer it.
type exchange struct{ screen, keys string }

func (t *terminal) play(exchanges ...exchange) {
	t.d.t.Helper()
	for _, e := range exchanges {
		t.await(e.screen)
		fmt.Fprint(t.tty, e.keys)
	}
}

// interview is every question up to the last, for a command reviewer on GitHub.
func (n newcomer) interview() []exchange {
	return []exchange{
		{"Who should review?", keyDown + keyDown + keyEnter},
		{"What is its command line?", n.reviewerLine() + keyEnter},
		{"How many passes?", keyEnter},
		{"Where are the pull requests?", keyEnter},
		{"Which server?", keyClearLine + n.forge.Account().BaseURL.String() + keyEnter},
		{"Where is your token?", keyEnter},
		{"Which file?", n.tokenFile + keyEnter},
		{"Which repositories", keyEnter},
		{"any of your teams", " " + keyEnter},
		{"What happens to a finished review?", keyEnter},
		{"Show a desktop notice", keyEnter},
		{"How often should it look", keyEnter},
		{"Do you consent?", keyEnter},
	}
}

func TestWizardOnRealGiteaThenAFirstReview(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t, giteatest.New(t))
	quiet := n.forge.NewRepository("quiet", gittest.Files{"a.txt": "a\n"})
	n.forge.NewRepository("unwanted", gittest.Files{"a.txt": "a\n"})
	server := modeltest.NewServer(t, modeltest.Steps(
		modeltest.Call("diff", nil),
		modeltest.Call("submit_review", reviewertest.Args{"summary": "Spells out a number.", "findings": []pr.Claim{finding20()}}),
	))
	home := modeltest.NewSubscribedHome(t, modeltest.Claude, server)
	n.env = append(append(n.env, home.Env()...), "XDG_CONFIG_HOME="+n.path(".config"))
	n.write("wrong", "expired")

	run := n.atTerminal("init")
	run.play(
		exchange{"logged in", keyEnter},
		exchange{"Which model?", keyDown + keyEnter},
		exchange{"How much effort?", keyDown + keyDown + keyDown + keyEnter},
		exchange{"How many passes?", keyDown + keyDown + keyEnter},
		exchange{"Where are the pull requests?", strings.Repeat(keyDown, 3) + keyEnter},
		exchange{"Which server?", "not a host" + keyEnter},
		exchange{"Invalid host", keyClearLine + n.forge.Account().BaseURL.String() + keyEnter},
		exchange{"Where is your token?", keyEnter},
		exchange{"Which file?", "wrong" + keyEnter},
		exchange{"401", ""},
		exchange{"Where are the pull requests?", keyEnter},
		exchange{"Which server?", keyEnter},
		exchange{"Where is your token?", keyEnter},
		exchange{"Which file?", keyClearLine + n.tokenFile + keyEnter},
		exchange{"1 request waiting", "/quiet" + keyEnter + " " + keyEnter},
		exchange{"What happens to a finished review?", keyEnter},
		exchange{"Show a desktop notice", keyDown + keyEnter},
		exchange{"How often should it look", strings.Repeat(keyDown, 4) + keyEnter},
		exchange{"Do you consent?", keyUp + keyEnter},
	)
	preview := strings.ReplaceAll(run.await("Write this workspace?"), "\r", "")
	fmt.Fprint(run.tty, keyEnter)
	run.await("mergelens apply")
	run.exits(0)

	wantText(t, preview, n.workspace())
	wantText(t, n.workspace(), n.forge.Account().User, `model  = "opus"`, `effort = "high"`, "passes = 1", "desktop = false",
		n.repo.Name(), quiet.Name(), fmt.Sprintf("consent %q", home.Recipient()))
	if text := n.workspace(); strings.Contains(text, "unwanted") || strings.Contains(text, "schedule {") {
		t.Errorf("more was written than was chosen:\n%s", text)
	}
	n.must("fmt", "-check")
	if len(server.Requests()) > 0 {
		t.Error("init called the model")
	}

	n.apply()
	n.wantPlan("held", "draft show")
	n.must("draft", "post", n.address())
	n.wantOneReview()
	for _, r := range server.Requests() {
		if strings.Contains(r.Body, "never sees this comment") {
			t.Fatal("the text of a seeded file reached the model")
		}
	}
}

func TestCancellingTheWizardLeavesNoFile(t *testing.T) {
	t.Parallel()
	forge := githubtest.New(t)
	forge.Join("acme/core")
	n := newNewcomer(t, forge)
	questions := append(n.interview(), exchange{screen: "Write this workspace?"})
	// In parallel, since each form waits half a second for a terminal to describe itself.
	leave := func(how string, answered int, act func(*terminal) error) {
		t.Run(how+" at "+questions[answered].screen, func(t *testing.T) {
			t.Parallel()
			d := &desk{t: t, dir: t.TempDir(), forge: forge}
			d.env = append(slices.Clone(n.env), "HOME="+d.dir)
			run := d.atTerminal("init")
			run.play(questions[:answered]...)
			run.await(questions[answered].screen)
			if err := act(run); err != nil {
				t.Fatal(err)
			}
			run.await("nothing was written")
			run.exits(1)
			if left, err := os.ReadDir(d.dir); err != nil || len(left) > 0 {
				t.Fatalf("it left %v (%v)", left, err)
			}
		})
	}
	press := func(keys string) func(*terminal) error {
		return func(run *terminal) error {
			_, err := run.tty.WriteString(keys)
			return err
		}
	}
	for answered := range questions {
		leave("ctrl+c", answered, press(keyInterrupt))
	}
	leave("SIGTERM", 1, func(run *terminal) error { return run.Process.Signal(syscall.SIGTERM) })
	leave("Cancel", len(questions)-1, press(keyDown+keyEnter))
}

func TestWizardDefaultsThenTheMenu(t *testing.T) {
	t.Parallel()
	forge := githubtest.New(t)
	forge.Join("acme/core")
	n := newNewcomer(t, forge)
	forge.NewEmptyRepository("other")
	forge.NewEmptyRepository("web")
	checkout := gittest.New(t)
	checkout.Git("remote", "add", "origin", "git@"+forge.URL.Hostname()+":Acme/Web.git")
	n.dir = checkout.Dir

	run := n.atTerminal("init")
	run.play(append(n.interview(), exchange{"Write this workspace?", keyEnter}, exchange{"mergelens consent", ""}, exchange{"installs the schedule", ""})...)
	run.exits(0)
	wantText(t, n.workspace(), `"acme/api"`, `"acme/web"`, `post  = "manual"`, `teams = ["acme/core"]`, `every = "15m"`)
	if text := n.workspace(); strings.Contains(text, "consent") || strings.Contains(text, "other") {
		t.Fatalf("more was written than was chosen:\n%s", text)
	}
	n.must("config", "-every=never", "-post=auto")
	n.must("config", "-consent")

	const menu = "What do you want to change?"
	run = n.atTerminal("config")
	run.play(
		exchange{menu, strings.Repeat(keyDown, 5) + keyEnter},
		exchange{"Which repositories", keyDown + " " + keyDown + " " + keyEnter}, // web goes, other comes
		exchange{"Do you consent?", keyUp + keyEnter},
		exchange{"Saved: Repositories", ""},
	)
	saved := n.workspace()
	if strings.Contains(saved, "web") || strings.Count(saved, "acme/other") != 2 {
		t.Fatalf("want acme/other with its consent, and no acme/web:\n%s", saved)
	}
	n.check(os.WriteFile(filepath.Join(n.config, "mergelens.hcl"), []byte(saved+"# typed meanwhile\n"), 0o600))
	run.play(
		exchange{menu, keyUp + keyUp + keyEnter},
		exchange{"How many passes?", keyDown + keyDown + keyEnter},
		exchange{"Saved: Passes", ""},
		exchange{menu, keyUp + keyUp + keyUp + keyEnter},
		exchange{"Who should review?", keyEnter},
		exchange{"What is its command line?", "another {{mcp_config}}" + keyEnter},
		exchange{"Do you consent?", keyInterrupt},
		exchange{"cancelled", ""},
	)
	run.exits(1)
	wantText(t, n.workspace(), "passes = 1", "# typed meanwhile")
	n.apply()
	n.wantOneReview()
}

func TestInitAndConfigByFlags(t *testing.T) {
	t.Parallel()
	forge := githubtest.New(t)
	n := newNewcomer(t, forge)
	initialize := []string{"init", "-reviewer=command", "-command=" + n.reviewerLine(), "-forge=github", "-host=" + forge.URL.String(), "-token-file=" + n.tokenFile}
	wantText(t, n.fails(append(initialize, "-repo=acme/typo")...), "acme/typo")
	wantText(t, n.fails(append(initialize, "-repo=acme/api", "-user=stranger")...), "belongs to reviewer")
	n.must(append(initialize, "-repo=acme/api", "-post=auto", "-consent")...)

	// A second account has the same repository, and only it loses its consent.
	second := forge.NewUser("second")
	n.env = append(n.env, "SECOND="+second.Token().Reveal())
	n.must("config", "-forge=github", "-host="+forge.URL.String(), "-token-env=SECOND", "-repo=acme/api", "-consent")
	wantText(t, n.must("validate"), "2 accounts", "2 repositories")
	wantText(t, n.fails("config", "-remove-repo=acme/api"), "-account=USER@HOST")
	wantText(t, n.must("config", "-every=1h"), "cannot work like this", "SECOND")
	n.must("config", "-remove-account="+second.Account().String(), "-every=never")
	if text := n.workspace(); strings.Contains(text, "second") {
		t.Fatalf("the account has left a trace:\n%s", text)
	}

	prompts, err := filepath.Glob(filepath.Join(n.config, "prompts", "*", "acme", "api.md"))
	n.check(err)
	seeded, err := os.ReadFile(prompts[0])
	n.check(err)
	n.check(os.WriteFile(prompts[0], append(seeded, "Mind the numbers.\n"...), 0o600))
	n.apply()
	n.wantOneReview()
	if prompt := n.model.started()[0].Stdin; !strings.Contains(prompt, "<guidance>\nMind the numbers.\n</guidance>") {
		t.Errorf("want only the user's words as guidance in:\n%s", prompt)
	}
}

func TestInitTakesTheLoginOfTheRealGH(t *testing.T) {
	t.Parallel()
	gh := realtools.Path(t, realtools.GH)
	forge := githubtest.New(t)
	n := newNewcomer(t, forge)
	settings, token := t.TempDir(), forge.Token().Reveal()
	hosts := fmt.Sprintf("%s:\n  user: reviewer\n  oauth_token: %s\n  users:\n    reviewer:\n      oauth_token: %[2]s\n", forge.URL.Host, token)
	n.check(os.WriteFile(filepath.Join(settings, "hosts.yml"), []byte(hosts), 0o600))
	n.check(os.WriteFile(filepath.Join(settings, "config.yml"), []byte(`version: "1"`), 0o600))
	n.check(os.Symlink(gh, filepath.Join(filepath.Dir(n.tokenFile), "gh")))
	n.env = slices.Concat(n.env, []string{
		"GH_CONFIG_DIR=" + settings, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(settings, "no-keyring"),
	})

	run := n.atTerminal("init")
	run.play(exchange{"Who should review?", strings.Repeat(keyDown, 3) + keyEnter}, exchange{forge.Account().String() + " (gh's login)", keyInterrupt})
	run.exits(1)
	// gh knows only https, which the stand-in does not speak.
	n.must("init", "-reviewer=rules", "-forge=github", "-host="+forge.URL.String(), "-user=reviewer", "-repo=acme/api")
	wantText(t, n.workspace(), "# The token comes from gh's login.")
	n.wantPlan("review", "")
}
