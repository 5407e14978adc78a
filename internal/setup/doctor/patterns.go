package doctor

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/spec"
)

// checkedPerPattern is how many of a pattern's repositories are checked one by one.
const checkedPerPattern = 5

// patterns says what each of an account's patterns covers, and picks repositories to check.
func (e *exam) patterns(ctx context.Context, account *spec.Account) (results []Result, sample []*spec.Repository) {
	for _, pattern := range e.Workspace.Patterns(account) {
		limited, cancel := step(ctx)
		members, err := catalog.ListMembers(limited, e.Workspace, e.Forges[account], pattern)
		cancel()
		total := len(members)
		members = slices.DeleteFunc(members, func(r *spec.Repository) bool { return e.repository(r).CheckConsent() != nil })
		covers := english.Plural(total, "repository", "")
		result := Repository.Result(OK, "covers %s", covers)
		switch lacking := total - len(members); {
		case err != nil:
			result = Repository.Result(Fault, "%v", err)
		case total == 0:
			result = Repository.Result(Warning, "covers no repository that the account can see; check the spelling")
		case lacking > 0:
			result = Repository.Result(Warning, "covers %s, %d of them without consent; run `mergelens consent`", covers, lacking)
		}
		results = append(results, result.of(pattern.Address()))
		sample = append(sample, members[:min(len(members), checkedPerPattern)]...)
	}
	return results, sample
}

// inUse reports whether a pattern has the consent to review any repository.
func (e *exam) inUse(pattern *plan.Repository) bool {
	return pattern.IsPattern() && !slices.ContainsFunc(pattern.Accesses(), func(a *plan.Access) bool {
		return !e.Workspace.HasConsent(a.Recipient, pattern.Repository)
	})
}
