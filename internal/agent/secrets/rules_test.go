package secrets

import (
	"slices"
	"testing"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

func TestTheRulesAreThoseOfGitleaks(t *testing.T) {
	if rulesFile != config.DefaultConfig {
		t.Fatal("gitleaks has other rules; copy config/gitleaks.toml and LICENSE from its module into gitleaks/")
	}
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range loadRules() {
		want := detector.Config.Rules[r.ID]
		// A pattern that does not compile panics here, and not at a user's first match.
		r.path.Get()
		for _, list := range r.Allowlists {
			anything := match{path: "a", value: "a"}
			anything.allowedBy(list)
		}
		if r.regex.Get().String() != want.Regex.String() || !slices.Equal(r.Keywords, want.Keywords) || r.Entropy != want.Entropy || r.SecretGroup != want.SecretGroup ||
			len(r.Allowlists) != len(want.Allowlists)+len(detector.Config.Allowlists) {
			t.Errorf("rule %s is not read as gitleaks reads it", r.ID)
		}
	}
}
