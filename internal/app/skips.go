package app

import "github.com/mergelens/mergelens/internal/spec"

// Skips are the parts of a review that flags turn off.
type Skips struct{ SkipTests, SkipLint, SkipArch bool }

func (o Skips) turnOff(s *spec.Settings) {
	if o.SkipArch {
		s.Architecture = spec.ArchitectureOff
	}
	if s.Checks == nil {
		return
	}
	checks := *s.Checks
	checks.Test.Skip, checks.Lint.Skip = checks.Test.Skip || o.SkipTests, checks.Lint.Skip || o.SkipLint
	checks.Build.Skip = checks.Build.Skip || o.SkipTests && o.SkipLint // with both flags, no code is run
	if s.Checks = &checks; checks.Test.Skip && checks.Lint.Skip && checks.Build.Skip {
		s.Checks = nil
	}
}
