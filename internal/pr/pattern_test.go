package pr_test

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestMatchName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"acme/*", "ACME/Api", true},
		{"acme/*", "acme/team/api", true},
		{"acme/*", "acme-labs/api", false},
		{"acme/*", "other/acme/api", false},
		{"acme/web-*-v*", "acme/web-shop-v2", true},
		{"acme/ab*ba", "acme/aba", false},
		{"Acme/api", "acme/API", true},
		{"acme/api", "acme/*", false},
		{"*", "api", false}, // a folder may have this name
	} {
		if got := pr.MatchName(c.pattern, c.name); got != c.want {
			t.Errorf("MatchName(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}
