package history_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/snapshot/history"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestBlamesOnlyAChangeThatMadeTheMistake(t *testing.T) {
	slow.Test(t)
	const fix = "Fix the total"
	counted := strings.Replace(good, "len(items)", "len(items) - 2", 1)
	renamed := strings.ReplaceAll(good, "count", "size")
	guarded := strings.Replace(good, "return sum(items[:count])", "if count: return sum(items[:count]) + 1", 1)
	typed := good + "limit: Optional[str] = None\n"
	logged := strings.Replace(good, "    check", "    record(items)\n    check", 1)
	for _, test := range []struct {
		name, title, changed, fix, mended string
		want                              int
	}{
		{"an edit", "Skip the footer", bad, fix, counted, 1},
		{"a clean-up", "Clean up", bad, fix, counted, 0},
		{"a clean-up that the fix undoes", "Clean up", bad, fix, good, 1},
		{"a new name", "Speak of sizes", renamed, fix, strings.Replace(renamed, "check(size)", "check(items)", 1), 0},
		{"an edit on both sides of the fault", "Skip an empty order", guarded, fix, strings.Replace(guarded, "sum(", "max(", 1), 0},
		{"a type annotation", "Add a limit", typed, fix, strings.Replace(typed, "[str]", "[int]", 1), 0},
		{"a reverted edit", "Record the items", logged, "Revert it\n\nThis reverts commit HEAD.", good, 1},
		{"a withdrawn feature", "feat: record the items", logged, "Revert it\n\nThis reverts commit HEAD.", good, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit("Start", gittest.Files{"app/total.py": good})
			head := repo.Commit(test.title, gittest.Files{"app/total.py": test.changed})
			repo.Commit(strings.Replace(test.fix, "HEAD", string(head), 1),
				gittest.Files{"app/total.py": test.mended, "test_total.py": "assert total([1]) == 1\n"})
			if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != test.want {
				t.Errorf("want %d cases, got %+v", test.want, found.Cases)
			}
		})
	}
}

func TestNeedsASignThatTheFaultIsTheChanges(t *testing.T) {
	slow.Test(t)
	const atOnce, prompt, late = "01-16", "02-01", "06-15"
	otherFix := strings.Replace(bad, "- 1", "- 0", 1)
	checked := func(text string) string { return strings.Replace(text, "check(count)", "check(count, items)", 1) }
	widerFix := strings.Replace(otherFix, "items[:count]", "items[0:count]", 1)
	guarded := strings.Replace(bad, "    check", "    if count < 0:\n        return 0\n    check", 1)
	rates := func(n int) string { return strings.Repeat("rates.append(2)\n", n) }
	for _, test := range []struct {
		name, title, day string
		// The file at the start, after the change, after a later edit and after the fix.
		start, changed, edited, mended string
		// Another file before and after the change.
		before, after string
		want          int
	}{
		{name: "a prompt fix of a small edit", day: prompt, start: good, changed: bad, mended: otherFix, want: 1},
		{name: "a late fix of a small edit", day: late, start: good, changed: bad, mended: otherFix},
		{name: "a prompt fix of an edit in a larger change", day: prompt, start: good, changed: bad, mended: otherFix, after: rates(40)},
		{name: "a late fix that undoes an edit", day: late, start: good, changed: bad, mended: good, after: rates(40), want: 1},
		{name: "a prompt fix that undoes an edit and does more", day: prompt, start: good, changed: bad, mended: good + "report(total)\n", after: rates(40), want: 1},
		{name: "a late fix that undoes an edit and does more", day: late, start: good, changed: bad, mended: good + "report(total)\n", after: rates(40)},
		{name: "a fix of one line, at once", day: atOnce, changed: bad, mended: otherFix, after: rates(40), want: 1},
		{name: "a missing check, at once", day: atOnce, changed: bad, mended: guarded, want: 1},
		{name: "a wider fix, at once", day: atOnce, changed: bad, mended: widerFix, after: rates(40)},
		{name: "a wider fix of new code", day: prompt, changed: bad, mended: widerFix, after: rates(40), want: 1},
		{name: "a wider fix of a small change", day: prompt, changed: bad, mended: widerFix},
		{name: "a line of a sweeping change comes back", day: prompt, start: good, changed: bad, mended: good, after: rates(400)},
		{name: "a line comes back that another file lost", title: "Refactor totals", day: prompt, start: good, changed: bad, mended: otherFix + rates(1), before: rates(1)},
		{name: "a second attempt at a fix", title: "Fix the footer", day: prompt, start: good, changed: bad, mended: otherFix},
		{name: "a fix that is undone", title: "Fix the footer", day: prompt, start: good, changed: bad, mended: good, want: 1},
		{name: "a late fix of new code", day: late, changed: bad, mended: otherFix, after: rates(40), want: 1},
		{name: "new code that takes the place of other code", day: prompt, changed: bad, mended: otherFix, before: rates(40)},
		{name: "a prompt fix of new code that was edited", day: prompt, changed: bad, edited: checked(bad), mended: checked(otherFix), after: rates(40), want: 1},
		{name: "a late fix of new code that was edited", day: late, changed: bad, edited: checked(bad), mended: checked(otherFix)},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Env = append(repo.Env, "GIT_COMMITTER_DATE=2021-01-15T00:00:00Z")
			repo.Commit("Start", gittest.Files{"app/total.py": "\n" + test.start, "app/rates.py": "\n" + test.before})
			repo.Commit(cmp.Or(test.title, "Skip the footer"), gittest.Files{"app/total.py": "\n" + test.changed, "app/rates.py": "\n" + test.after})
			if test.edited != "" {
				repo.Commit("Check the items", gittest.Files{"app/total.py": "\n" + test.edited})
			}
			repo.Env = append(repo.Env, "GIT_COMMITTER_DATE=2021-"+test.day+"T00:00:00Z")
			repo.Commit("Fix off-by-one in total", gittest.Files{"app/total.py": "\n" + test.mended, "test_total.py": "assert total([1]) == 1\n"})
			if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != test.want {
				t.Errorf("want %d cases, got %+v", test.want, found.Cases)
			}
		})
	}
}

func TestALineComesBackInARenamedFile(t *testing.T) {
	slow.Test(t)
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"app/total.py": good})
	head := repo.Commit("Refactor totals", gittest.Files{"app/total.py": bad})
	repo.Git("mv", "app/total.py", "app/sum.py")
	repo.Git("commit", "-q", "-m", "Rename the file")
	repo.Commit("Fix off-by-one in total", gittest.Files{"app/sum.py": good, "test_total.py": "assert total([1]) == 1\n"})
	if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != 1 || found.Cases[0].Head != head {
		t.Errorf("want the clean-up as the one case, got %+v", found.Cases)
	}
}

func TestARevertOfTestedBehaviourNeedsAReason(t *testing.T) {
	slow.Test(t)
	for reason, want := range map[string]int{"": 0, "It loses the last item.": 1} {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{"app/total.py": good, "test_total.py": "\n"})
		head := repo.Commit("Skip the footer", gittest.Files{"app/total.py": bad, "test_total.py": "\nassert total([1, 2]) == 1\n"})
		repo.Commit("Revert it\n\nThis reverts commit "+string(head)+".\n\n"+reason, gittest.Files{"app/total.py": good, "test_total.py": "\n"})
		if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != want {
			t.Errorf("with the reason %q, want %d cases, got %+v", reason, want, found.Cases)
		}
	}
}

func TestAFixOfTwoFilesMustNameItsCause(t *testing.T) {
	slow.Test(t)
	for body, want := range map[string]int{"": 0, "Fixes: HEAD": 1} {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{"app/total.py": good, "app/tax.py": good})
		head := repo.Commit("Skip the footer", gittest.Files{"app/total.py": bad, "app/tax.py": bad})
		repo.Commit("Fix the total\n\n"+strings.Replace(body, "HEAD", string(head), 1),
			gittest.Files{"app/total.py": good, "app/tax.py": good, "test_total.py": "assert total([1]) == 1\n"})
		if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != want {
			t.Errorf("with the body %q, want %d cases, got %+v", body, want, found.Cases)
		}
	}
}

func TestCopiesOfAChangeAreOneCase(t *testing.T) {
	slow.Test(t)
	s := newShop(t)
	s.base = s.fix()[0].Defects[0].FixedBy
	s.head = s.Commit("Backport: skip the footer", gittest.Files{"app/total.py": bad})
	fix := s.Commit("Backport: fix the total", gittest.Files{"app/total.py": good, "test_backport.py": "assert total([1]) == 1\n"})
	expect(t, s.Dir, history.Options{}, s.mendedBy(fix, 2))
}

func TestAFixThatRewritesItsTestsIsNoCase(t *testing.T) {
	slow.Test(t)
	old := strings.Repeat("assert total([1, 2]) == 1\n", 3)
	rewritten := strings.ReplaceAll(old, "== 1", "== 3")
	for tests, want := range map[string]int{rewritten: 0, old + rewritten: 1} {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{"app/total.py": good})
		repo.Commit("Skip the footer", gittest.Files{"app/total.py": bad, "test_total.py": old})
		repo.Commit("Fix the total", gittest.Files{"app/total.py": good, "test_total.py": tests})
		if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != want {
			t.Errorf("with the tests %q, want %d cases, got %+v", tests, want, found.Cases)
		}
	}
}
