package reviewers_test

import (
	"testing"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/modeltest"
)

func TestEffortIsHighWhereNobodyNamesOne(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli modeltest.CLI) {
		server := modeltest.NewServer(t, modeltest.Steps())
		home := modeltest.NewHome(t, cli, server)
		mustRun(t, newReviewer(t, cli, spec.Reviewer{}, home.Env()), newPass(t))
		if last := lastRequest(t, server); last.Effort != "high" {
			t.Errorf("asked %s for the effort %q", last.Model, last.Effort)
		}
	})
}
