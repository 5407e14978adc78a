package proof

import "testing"

func TestADollarSignMayEndAWordButNotStartAnExpansion(t *testing.T) {
	t.Parallel()
	for command, accepted := range map[string]bool{
		`go test -run ^TestAdd$ ./calc`:   true,
		`go test -run "^TestAdd$" ./calc`: true,
		`go test ./calc -run ^TestAdd$`:   true,
		`go test -run $NAME ./calc`:       false,
		`go test -run "$NAME" ./calc`:     false,
		`go test -run $'a' ./calc`:        false,
	} {
		if _, err := (Test{Command: command}).commandLine(); (err == nil) != accepted {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
