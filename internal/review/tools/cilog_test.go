package tools

import "testing"

func TestPlainLog(t *testing.T) {
	t.Parallel()
	for log, want := range map[string]string{
		"\uFEFF2026-01-02T03:04:05.1234567Z \x1b[31mFAIL\x1b[0m\r\n": "FAIL\n",
		"2026-01-02T03:04:05.123456Z 01E   indented":                 "  indented\n",
		"section_start:17:step_script\r\x1b[0K$ make\n":              "$ make\n",
		"10%\r50%\rdone\n":          "done\n",
		"a\x1b]0;never closed\nb\n": "a\nb\n",
	} {
		if got := plainLog(log); got != want {
			t.Errorf("%q gives %q, want %q", log, got, want)
		}
	}
}

func TestFailureIn(t *testing.T) {
	t.Parallel()
	for _, lines := range [][]string{
		{"error: retrying", "--- FAIL: TestSum", "FAIL"},
		{"0 errors", "a.ts(1,2): error TS2322: no", "##[error]exit 2"},
		{"Compiling", "error[E0308]: mismatched types", "error: could not compile"},
		{"nothing", "killed"},
	} {
		if got := failureIn(lines); got != 1 {
			t.Errorf("the failure of %q is at %d, want 1", lines, got)
		}
	}
}
