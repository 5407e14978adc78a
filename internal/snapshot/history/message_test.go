package history

import "testing"

func TestReadClaim(t *testing.T) {
	const reverts = "This reverts commit abc1234.\n\n"
	for _, test := range []struct {
		subject, body string
		want          claim
	}{
		{"Fix off-by-one in the pager", "", claim{fixes: true}},
		{"Fixes #12: lost rows", "", claim{fixes: true}},
		{"fix(api): add the missing check", "", claim{fixes: true}},
		{"Avoid a deadlock on close", "", claim{fixes: true}},
		{"Keep the order", "Regression from https://example.invalid/a/b/pull/12.", claim{cause: "#12"}},
		{"Add a lock", "The race was introduced by commit ABC1234.", claim{cause: "abc1234"}},
		{"Add a lock", "Fixes: #1234567", claim{}},
		{"Export to CSV (fixes #12)", "", claim{}},
		{"fix: add support for CSV", "", claim{}},
		{"Fix failing tests on Windows", "", claim{}},
		{"Fix the pager tests", "", claim{}},
		{"Fix paging and add tests", "", claim{fixes: true}},
		{"Silence a UserWarning to fix the log", "", claim{}},
		{"fix(pager): re-add the old option", "", claim{}},
		{"Fix paging and tests", "", claim{fixes: true}},
		{"Fix pager test compilation", "", claim{}},
		{"Fix #12 by adding CSV support", "", claim{}},
		{"Fix the import on Python 3.13", "", claim{}},
		{"fix: remove a redundant check", "", claim{}},
		{"Fix the inconsistent order of arguments", "", claim{}},
		{"Fix #12 by adding a timeout option", "", claim{}},
		{"fix(models): type the icon as an image", "", claim{}},
		{"Fix the pager's typings", "", claim{}},
		{"Fix `page()` types (#12)", "", claim{}},
		{"Fix a crash on unknown types of page", "", claim{fixes: true}},
		{"Fix a typo", "Fixes: abc1234", claim{}},
		{`Revert "Cache rows"`, reverts, claim{reverts: true, cause: "abc1234"}},
		{`Revert "Cache rows"`, reverts + "It broke paging.", claim{reverts: true, explained: true, cause: "abc1234"}},
		{`Revert "Cache rows"`, reverts + "It was merged by mistake.", claim{}},
		{`Revert "Revert "Fix the cache""`, reverts, claim{}},
	} {
		if got := readClaim(test.subject, test.body); got != test.want {
			t.Errorf("%q %q: got %+v, want %+v", test.subject, test.body, got, test.want)
		}
	}
}
