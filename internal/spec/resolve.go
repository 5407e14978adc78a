package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// A NoOwnerError means that only patterns cover a name that was given without its owner.
// The workspace cannot tell whether such a repository exists.
type NoOwnerError struct {
	Selector   pr.Selector
	Candidates []pr.Address // at least one
}

func (e *NoOwnerError) Error() string {
	names := make([]string, len(e.Candidates))
	for i, a := range e.Candidates {
		names[i] = a.String()
	}
	return fmt.Sprintf("%s could be %s; write the owner too", e.Selector, strings.Join(names, " or "))
}

// Resolve returns the address that a selector means among the repositories of some accounts.
func (w *Workspace) Resolve(accounts []*Account, s pr.Selector) (pr.Address, error) {
	var choices, covered []pr.Address
	for _, account := range accounts {
		choices = append(choices, w.Choices(account, s)...)
		for _, pattern := range w.Patterns(account) {
			a, ok := s.Under(account.Host, pattern.Address().Owner())
			if ok && covering(w.patterns, w.catalog, account, a.Repo) != nil && !slices.Contains(covered, a) {
				covered = append(covered, a)
			}
		}
	}
	address, err := s.Resolve(choices)
	if errors.Is(err, pr.ErrNoMatch) && len(covered) > 0 {
		err = &NoOwnerError{s, covered}
	}
	return address, err
}
