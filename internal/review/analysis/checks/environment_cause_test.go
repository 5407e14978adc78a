package checks

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

func TestRefusalsOfTheMacSandbox(t *testing.T) {
	excused := func(loopback bool, line string) bool {
		r := &runner{session: &session{Job: Job{Settings: spec.DefaultChecks()}, loopback: loopback}}
		return r.environmentCause(t.Context(), folder{}, pr.Check{Step: pr.Test, Output: "start\n" + line + "\nend\n"}, 1, false) != ""
	}
	for _, line := range []string{
		"PermissionError: [Errno 1] Operation not permitted",
		"E       PermissionError: [Errno 1] Operation not permitted",
		"FAILED test_api.py::test_get - PermissionError: [Errno 1] Operation not permitted",
		"urllib.error.URLError: <urlopen error [Errno 1] Operation not permitted>",
		"E   OSError: [Errno 1] error while attempting to bind on address ('127.0.0.1', 0): operation not permitted",
		"called `Result::unwrap()` on an `Err` value: Os { code: 1, kind: PermissionDenied, message: \"Operation not permitted\" }",
		"Error: Operation not permitted (os error 1)",
		"Caused by: java.net.SocketException: Operation not permitted",
		"> java.net.SocketException: Operation not permitted (Bind failed)",
		"Errno::EPERM: Operation not permitted - bind(2) for \"127.0.0.1\" port 0",
		"    dns_test.go:9: listen udp 127.0.0.1:0: bind: operation not permitted",
		"        \t            \tlisten tcp 127.0.0.1:0: bind: operation not permitted",
		"    listen EPERM: operation not permitted 0.0.0.0",
	} {
		if !excused(false, line) {
			t.Errorf("blamed on macOS: %s", line)
		}
		if excused(true, line) {
			t.Errorf("excused where local ports work: %s", line)
		}
	}
	for _, line := range []string{
		"--- FAIL: TestErrors/operation not permitted (0.00s)",
		"FAILED test_a.py::test_message[Operation not permitted] - AssertionError",
		"E       AssertionError: assert 'ok' == '[Errno 1] Operation not permitted'",
		"PermissionError: [Errno 13] Permission denied: 'a.txt'",
	} {
		if excused(false, line) {
			t.Errorf("excused: %s", line)
		}
	}
}
