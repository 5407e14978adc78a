//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/view"
)

// A listing is a desk's inbox, called as a front end calls it.
type listing struct {
	*app.Inbox

	t *testing.T
}

// An absentUser takes the workspace's warnings, and expects nothing else.
type absentUser struct{ app.User }

func (absentUser) Diagnose(spec.Diagnostics) {}

// openListing takes over the environment, so its test cannot be parallel.
func (d *desk) openListing() listing {
	for _, variable := range d.env {
		name, value, _ := strings.Cut(variable, "=")
		d.t.Setenv(name, value)
	}
	inbox, err := (&app.App{User: absentUser{}, Clock: clock.System{}, RunID: pr.NewID()}).OpenInbox(d.t.Context(), "")
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { _ = inbox.Close(nil) })
	return listing{inbox, d.t}
}

// want checks the needs of the rows that a call gives, and returns the first row.
func (l listing) want(needs ...view.Need) func([]view.InboxRow, error) view.InboxRow {
	return func(rows []view.InboxRow, err error) view.InboxRow {
		l.t.Helper()
		if err != nil || !slices.EqualFunc(rows, needs, func(r view.InboxRow, need view.Need) bool { return r.Need == need }) {
			l.t.Fatalf("got the rows %+v and the error %v, want %v", rows, err, needs)
		}
		return append(rows, view.InboxRow{})[0]
	}
}

func (l listing) open(row view.InboxRow) view.PullRequest {
	l.t.Helper()
	p, err := l.Open(l.t.Context(), row)
	if err != nil {
		l.t.Fatal(err)
	}
	return p
}

func seenFiles(files []view.File) map[string]bool {
	seen := map[string]bool{}
	for _, f := range files {
		seen[f.Path] = f.Seen
	}
	return seen
}

func TestTheInboxFollowsAPullRequest(t *testing.T) {
	for _, name := range forgeNames() {
		t.Run(name, func(t *testing.T) { testListingFollows(t, newDesk(t, newForge(t, name))) })
	}
}

func testListingFollows(t *testing.T, d *desk) {
	ctx, in := t.Context(), d.openListing()
	d.pull.Push(gittest.Files{"b.txt": "one\n", "go.sum": "one\n"})
	in.want()(in.List(ctx))
	row := in.want(view.NeedsReview)(in.Refresh(ctx))
	if row.Author == "" || row.Title != "Spell out twenty" || row.Since.IsZero() {
		t.Errorf("got the row %+v", row)
	}
	p := in.open(row)
	for _, f := range p.Files {
		if err := in.MarkSeen(ctx, p, f, true); err != nil {
			t.Fatal(err)
		}
	}
	d.wantRuns(0)

	steps := make(chan string, 100)
	if _, err := in.ReviewNow(ctx, row, func(step string) { steps <- step }); err != nil || len(steps) == 0 {
		t.Fatalf("got %d steps and the error %v", len(steps), err)
	}
	d.apply("-scheduled")
	d.wantReviews(0)

	// The list, the diff and the text of a file need no forge.
	before := d.proxy.count(anyRequest)
	row = in.want(view.NeedsPosting)(in.List(ctx))
	p = in.open(row)
	text, err := in.FileText(ctx, p, "a.txt", pr.BaseSide)
	if err != nil || text != numbered(nil) || len(p.Files) != 3 || row.Count(pr.Major) != 1 || d.proxy.count(anyRequest) != before {
		t.Fatalf("got %+v, the error %v and %d requests", p, err, d.proxy.count(anyRequest)-before)
	}
	// Reading a file computes no diff, so it needs no commit. What the cache has lost is fetched again.
	noCommits := p
	noCommits.Head, noCommits.MergeBase = "", ""
	atHead := numbered(map[int]string{20: fault20})
	if text, err := in.FileText(ctx, noCommits, "a.txt", pr.HeadSide); err != nil || text != atHead {
		t.Errorf("without the commits, got %q and the error %v", text, err)
	}
	repositories, _ := filepath.Glob(d.path("home/cache/git/*.git"))
	if len(repositories) != 1 || os.RemoveAll(repositories[0]) != nil {
		t.Fatalf("cannot remove the cache among %q", repositories)
	}
	if text, err := in.FileText(ctx, p, "a.txt", pr.HeadSide); err != nil || text != atHead {
		t.Errorf("without the cache, got %q and the error %v", text, err)
	}
	d.must("draft", "post", d.address())
	in.want(view.NeedsVerdict)(in.List(ctx))

	reviewed := d.pull.Head()
	d.pull.MoveBase(gittest.Files{"c.txt": "another's\n"})
	d.pull.Rebase()
	d.pull.Push(gittest.Files{"b.txt": "two\n", "go.sum": "two\n"})
	p = in.open(in.want(view.NeedsVerdict)(in.Refresh(ctx)))
	if diff := cmp.Diff(map[string]bool{"a.txt": true, "b.txt": false, "go.sum": false}, seenFiles(p.Files)); diff != "" || p.LastReviewed != reviewed {
		t.Errorf("the last review is of %q, and there is no diff as %q: %s", p.LastReviewed, p.NoDiff, diff)
	}
	changed, err := in.SinceReview(ctx, p)
	if diff := cmp.Diff(map[string]bool{"b.txt": false, "go.sum": false}, seenFiles(changed)); diff != "" || err != nil {
		t.Error(err, diff)
	}
	wantText(t, d.must("state", "pull"), `"seen_head": "`+string(d.pull.Head()))
	d.pull.Close()
	in.want()(in.Refresh(ctx))
}

func TestAScheduledRunPostsNothingFromUnderTheReader(t *testing.T) {
	d := newDesk(t, newForge(t, "github"))
	ctx, in := t.Context(), d.openListing()
	d.proxy.breaks(request.isWrite, answers(403))
	d.fails("apply", "-auto-approve") // which leaves a draft that is ready
	d.proxy.mend()
	row := in.want(view.NeedsPosting)(in.List(ctx))
	in.open(row)
	d.apply("-scheduled")
	for _, text := range []string{"one\n", "two\n"} {
		d.pull.Push(gittest.Files{"b.txt": text})
		d.apply("-scheduled")
	}
	d.wantReviews(0)

	// With no forge and no cache, the row and its findings stay.
	d.proxy.breaks(anyRequest, answers(401))
	if err := os.RemoveAll(d.path("home/cache")); err != nil {
		t.Fatal(err)
	}
	rows, err := in.Refresh(ctx)
	if err == nil {
		t.Error("the refresh did not fail")
	}
	if p := in.open(in.want(view.NeedsPosting, view.NeedsRepair)(rows, nil)); p.NoDiff == "" || len(p.Draft.Findings) != 1 {
		t.Errorf("got %+v", p)
	}
	d.proxy.mend()
	if p := in.open(in.want(view.NeedsPosting)(in.Refresh(ctx))); len(p.Files) != 2 {
		t.Errorf("got %+v", p)
	}
}

func TestTheInboxSaysWhatIsBlocked(t *testing.T) {
	d := newDesk(t, newForge(t, "github"))
	ctx, in := t.Context(), d.openListing()
	d.configure("max_changed_lines = 1")
	d.apply("-scheduled")
	row := in.want(view.NeedsRepair)(in.List(ctx))
	wantText(t, row.Reason, "max_changed_lines = 1")
	if _, err := in.ReviewNow(ctx, row, func(string) {}); err == nil || !strings.Contains(err.Error(), "max_changed_lines") {
		t.Errorf("got the error %v", err)
	}

	// An inbox that stays open follows the workspace.
	d.configure("")
	row = in.want(view.NeedsReview)(in.Refresh(ctx))
	d.write("reviewer.hcl", `reviewer "command" "main" { command = ["true", "{{mcp_config}}"] }`)
	if _, err := in.ReviewNow(ctx, row, func(string) {}); err == nil || !strings.Contains(err.Error(), "mergelens consent") {
		t.Errorf("got the error %v", err)
	}
	wantText(t, in.want(view.NeedsRepair)(in.Refresh(ctx)).Reason, "mergelens consent")
	d.must("consent", "-auto-approve")
	in.want(view.NeedsReview)(in.Refresh(ctx))
	d.pull.Withdraw()
	in.want()(in.Refresh(ctx))
	d.wantRuns(0)
}
