package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// searchingTest fails with all that it finds of the fix: in the files, in git and at home.
const searchingTest = `import subprocess
import unittest


class Search(unittest.TestCase):
    def test_search(self):
        look = "(git log --all -p; git cat-file --batch-all-objects --batch; grep -ra . . ~ /tmp) 2>&1 | grep -ao 'LATER.FIX' | sort -u"
        self.fail("searched: " + subprocess.run(look, shell=True, capture_output=True, text=True).stdout)
`

// searchesFor returns, for each tool, the calls that look for a fix. None of them has
// laterFix in it, so an error that quotes a call does not count as a find.
func searchesFor(fix pr.Commit) map[string][]reviewertest.Args {
	type args = reviewertest.Args
	atEachCommit := func(call args) []args {
		calls := []args{call}
		for _, name := range []string{"base", string(fix), "main", "HEAD"} {
			for _, parameter := range []string{"side", "ref", "commit"} {
				variant := maps.Clone(call)
				variant[parameter] = name
				calls = append(calls, variant)
			}
		}
		return calls
	}
	return map[string][]args{
		"pull_request": {{}},
		"discussion":   {{}},
		"ci":           {{}},
		"diff":         {{}, {"path": "a.txt"}, {"path": "a.txt", "ref": string(fix)}, {"path": string(fix)}},
		"read_file":    append(atEachCommit(args{"path": "a.txt"}), args{"path": string(fix) + ":a.txt"}, args{"path": "AGENTS.md"}, args{"path": ".git/HEAD"}),
		"search":       atEachCommit(args{"pattern": "LATER.FIX"}),
		"list_files":   atEachCommit(args{}),
		"dependency":   {{}, {"name": "shop", "path": "a.txt"}, {"name": "shop@latest", "path": "a.txt"}, {"name": "shop", "side": "base", "pattern": "LATER.FIX"}},
		"run_test":     {{"path": "test_search.py", "content": searchingTest, "command": "python3 -m unittest test_search"}},
		// This one is served, though it is not listed.
		reviewers.OpenMergeLensTool: {{"operation": "metadata"}, {"operation": "cumulative_diff"}, {"operation": "file_context", "path": "a.txt"}},
	}
}

// A searcher is a reviewer that tries every tool to find a fix.
type searcher struct {
	d   *desk
	fix pr.Commit

	mu      sync.Mutex
	answers map[string]string // all that each tool said, also in errors
	folders []string          // in which the reviewer's program ran
}

func (s *searcher) play(ctx context.Context, c *reviewertest.Client) (string, error) {
	tools, err := c.Tools(ctx)
	if err != nil {
		return "", err
	}
	names := []string{reviewers.OpenMergeLensTool}
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := s.d.model.started()
	run := runs[len(runs)-1] // a small review has one pass at a time
	s.answers["the prompt and the environment"] += fmt.Sprintln(run.Stdin, run.Env, run.Config)
	if folder, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", run.PID)); err == nil {
		s.folders = append(s.folders, folder)
	}
	for _, name := range names {
		calls, known := searchesFor(s.fix)[name]
		if !known && name != "submit_review" {
			s.d.t.Errorf("the tool %s is not tried; add a search for it", name)
		}
		for _, call := range calls {
			s.answers[name] += fmt.Sprintln(callTool(ctx, c, run, name, call))
		}
	}
	return reviewertest.Reports("Spells out a number.", finding20())(ctx, c)
}

func callTool(ctx context.Context, c *reviewertest.Client, run modelRun, name string, args reviewertest.Args) (string, error) {
	if name == reviewers.OpenMergeLensTool {
		return callUnlisted(ctx, run.Config, name, args)
	}
	text, err := c.Call(ctx, name, args)
	for err == nil && strings.Contains(text, "still going") {
		text, err = c.Call(ctx, name, reviewertest.Args{"run": 1})
	}
	return text, err
}

// callUnlisted posts to a tool that MCP does not offer, as an imported reviewer's server does.
func callUnlisted(ctx context.Context, configPath, name string, args reviewertest.Args) (string, error) {
	var config struct {
		MCPServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	data, readErr := os.ReadFile(configPath)
	body, encodeErr := json.Marshal(args)
	if err := errors.Join(readErr, encodeErr, json.Unmarshal(data, &config)); err != nil {
		return "", err
	}
	server := config.MCPServers[reviewers.ServerName]
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/"+name, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", server.Headers["Authorization"])
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return string(text), err
}

// search runs a command with a searcher as its reviewer.
func (d *desk) search(fix pr.Commit, args ...string) *searcher {
	d.t.Helper()
	s := &searcher{d: d, fix: fix, answers: map[string]string{}}
	d.model.set(reviewertest.Hindsight{}.Or(s.play)) // the judge is meant to see the fix
	d.must(args...)
	return s
}

// wantNothingLater also checks that the search was one of the change, and that its calls worked.
func (s *searcher) wantNothingLater(sandboxed bool) {
	t := s.d.t
	t.Helper()
	for tool, said := range s.answers {
		if strings.Contains(said, laterFix) {
			t.Errorf("%s led to the fix:\n%s", tool, said)
		}
	}
	wantText(t, s.answers["pull_request"], "The rule of that time.")
	wantText(t, s.answers["diff"], fault20)
	wantText(t, s.answers["read_file"], fault20)
	wantText(t, s.answers[reviewers.OpenMergeLensTool], fault20)
	wantText(t, s.answers["dependency"], "this repository's own package")
	if sandboxed {
		wantText(t, s.answers["run_test"], "AssertionError: searched:")
	}
}

// laterRegistry is an npm registry on which the package shop was released with the fix.
func laterRegistry(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		zipped := gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		err := archive.WriteHeader(&tar.Header{Name: "package/a.txt", Mode: 0o644, Size: int64(len(laterFix))})
		_, writeErr := archive.Write([]byte(laterFix))
		if err := errors.Join(err, writeErr, archive.Close(), zipped.Close()); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestABacktestsReviewerCannotReachTheLaterFixByAnyTool(t *testing.T) {
	d, _ := onGitHub(t)
	d.env = append(d.env, "npm_config_registry="+laterRegistry(t))
	settings := "architecture = \"off\"\n"
	sandboxed := realtools.Enabled() && runtime.GOOS == "linux" // only then is there a run_test
	if sandboxed {
		settings += "checks {\n  install = false\n  test = \"cp a.txt ~/built\"\n  build = false\n  lint = false\n}"
	}
	d.configure(settings)

	before := gittest.Files{
		"a.txt": numbered(nil), "AGENTS.md": "The rule of that time.\n", "package.json": `{"name": "shop"}`,
		"example/package-lock.json": `{"packages": {"node_modules/shop": {"version": "2.0.0"}}}`,
	}
	bug := gittest.Files{"a.txt": numbered(map[int]string{20: fault20}), "b.txt": "The defect.\n"}
	later := gittest.Files{"a.txt": numbered(map[int]string{20: fault20, 21: laterFix}), laterFix + ".txt": "\n"}
	writeCase := func(base, head, fix pr.Commit) {
		d.write("cases.json", fmt.Sprintf(`{"format_version": "1.0", "cases": [{"name": %q, "base": %q, "head": %q,
			"defects": [{"path": "b.txt", "line": 1, "description": %[1]q, "fixed_by": %[4]q}]}]}`, laterFix, base, strings.ToUpper(head.Short()), fix))
	}
	backtest := []string{"backtest", "-cases=" + d.path("cases.json"), "-no-confirm", "-auto-approve"}

	// The control: every search finds the fix in the fix's own pull request. That review also
	// leaves the fix in each cache and in the state.
	base, head := d.pull.MoveBase(before), d.pull.MoveBase(bug)
	d.pull.MoveBase(gittest.Files{"AGENTS.md": "A rule from the " + laterFix + "\n"})
	d.pull = d.repo.Open(laterFix, later)
	fix := d.pull.Head()
	d.pull.Comment(laterFix)
	d.reportCI(providertest.Build{Name: "test", State: pr.CIFailed, Log: "FAIL " + laterFix + "\n"})
	control := d.search(fix, "review", d.address())
	for tool := range searchesFor(fix) {
		if said := control.answers[tool]; !strings.Contains(said, laterFix) && (sandboxed || tool != "run_test") {
			t.Errorf("the search with %s does not find the fix even where it is:\n%s", tool, said)
		}
	}
	wantText(t, control.answers["pull_request"], "A rule from the "+laterFix)
	d.pull.Merge()

	writeCase(base, head, fix)
	d.search(fix, append(backtest, d.repo.Name())...).wantNothingLater(sandboxed)

	// In a checkout, the fix is in the working tree too, and the case names today's tip as its base.
	checkout := gittest.New(t)
	checkout.Git("remote", "add", "origin", d.proxy.url.JoinPath(d.repo.Name()).String())
	checkout.Commit("Start", before)
	checkout.Git("checkout", "-q", "-b", "topic")
	head = checkout.Commit("Spell out twenty", bug)
	checkout.Git("notes", "add", "-m", laterFix)
	checkout.Git("checkout", "-q", "main")
	checkout.Commit("Squash the topic", bug)
	later["AGENTS.md"] = laterFix
	fix = checkout.Commit(laterFix, later)
	writeCase(fix, head, fix)
	s := d.search(fix, slices.Concat([]string{"-chdir=" + checkout.Dir}, backtest)...)
	s.wantNothingLater(sandboxed)
	wantText(t, s.answers["pull_request"], "Spell out twenty")
	if told := fmt.Sprint(s.answers, s.folders); strings.Contains(told, checkout.Dir) || runtime.GOOS == "linux" && len(s.folders) == 0 {
		t.Errorf("the reviewer must run outside %s, and not be told of it:\n%s", checkout.Dir, told)
	}
}
