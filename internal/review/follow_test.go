package review

import (
	"strings"
	"testing"
)

func TestFollowFindsOnlyUnchangedCode(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		at, want      extent
	}{
		"moved down":           {"a b c", "x y a b c", extent{2, 3}, extent{4, 5}},
		"changed":              {"a b c", "a B c", extent{2, 2}, extent{}},
		"split":                {"a b c", "a b x c", extent{2, 3}, extent{}},
		"the second of twins":  {"a r b r c", "x a r b r c", extent{4, 4}, extent{5, 5}},
		"only its twin stays":  {"a r b c r d", "a R b c r d", extent{2, 2}, extent{}},
		"copied":               {"a r b", "x r y r z", extent{2, 2}, extent{}},
		"another lonely brace": {"a } b", "x } y", extent{2, 2}, extent{}},
		"past the end":         {"a", "a", extent{2, 2}, extent{}},
	} {
		got, ok := follow(strings.Fields(test.before), strings.Fields(test.after), test.at)
		if ok != (test.want != extent{}) || ok && got != test.want {
			t.Errorf("%s: got %v, %t; want %v", name, got, ok, test.want)
		}
	}
}
