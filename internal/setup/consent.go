package setup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A recipientPair has those of a repository's first and second reviewer. Either may be empty.
type recipientPair [2]string

// recipients returns who gets each repository's code. A reviewer without a model
// has none, nor has one that cannot start.
func (s *Session) recipients(w *spec.Workspace) map[repoKey]recipientPair {
	byReviewer := map[*spec.Reviewer]string{}
	for _, r := range w.Reviewers {
		if model, err := newModel(r); err == nil && model != nil {
			byReviewer[r] = model.Recipient()
		}
	}
	recipients := map[repoKey]recipientPair{}
	for _, repo := range withConsented(w) {
		recipients[keyOf(repo)] = recipientPair{byReviewer[repo.Reviewer], byReviewer[repo.SecondReviewer]}
	}
	return recipients
}

// settle withdraws the consent of repositories that have gone or have another
// recipient since the last save. It returns a test for the blocks that the changes
// have touched, and some further ones.
func (s *Session) settle(further ...repoKey) (func(*spec.Repository) bool, error) {
	before, after := s.recipients(s.saved), s.recipients(s.now)
	changed := func(r *spec.Repository) bool {
		old, was := before[keyOf(r)]
		recipient, is := after[keyOf(r)]
		return was != is || old != recipient
	}
	if err := s.withdraw(each(keep(withConsented(s.saved), changed), keyOf), after); err != nil {
		return nil, err
	}
	return func(r *spec.Repository) bool { return changed(r) || slices.Contains(further, keyOf(r)) }, nil
}

// withdrawNamed also finds consent that has outlived its repository's block.
func (s *Session) withdrawNamed(account, name string) error {
	declared, err := s.matching(account, []string{name})
	keys := each(declared, keyOf)
	if errors.Is(err, errUndeclared) || err == nil && pr.IsPattern(name) {
		for _, c := range s.now.Consents {
			for _, address := range keep(c.Repositories, func(address string) bool { return coversAddress(name, address) }) {
				for _, id := range keep(c.Accounts, func(id string) bool { return s.isOf(account, id) }) {
					keys = append(keys, repoKey{id, address})
				}
			}
		}
	}
	if len(keys) == 0 {
		return cmp.Or(s.checkWithdrawn(account, name), err)
	}
	if err := s.withdraw(keys, nil); err != nil {
		return err
	}
	if len(declared) > 0 {
		account = declared[0].Account.String()
	}
	return s.checkWithdrawn(account, name)
}

// withdraw takes back all consent for some repositories, except to the recipients
// that are spared.
func (s *Session) withdraw(repos []repoKey, spared map[repoKey]recipientPair) error {
	type group struct {
		account string
		spared  recipientPair
	}
	addresses := map[group][]string{}
	for _, key := range repos {
		g := group{key.account, spared[key]}
		addresses[g] = append(addresses[g], key.address)
	}
	return s.change(func(e *spec.Editor) error {
		for g, list := range addresses {
			if err := e.Withdraw(g.account, list, g.spared[:]...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Session) grant(grants []spec.Consent) error {
	return s.change(func(e *spec.Editor) error { return e.Grant(s.now, grants) })
}

func (s *Session) stateConsent(grants []spec.Consent) {
	for _, grant := range grants {
		s.out.Say("\nAs %s, mergelens would send to %s:", grant.Accounts[0], grant.Recipient)
		for _, address := range grant.Repositories {
			s.out.Say("  %s", address)
		}
	}
	s.out.Say("\n%s\n", lipgloss.Wrap(strings.ReplaceAll(s.kit.Attestation, "\n", " "), screenWidth, ""))
}

func (s *Session) askToGrant(ctx context.Context, grants []spec.Consent) error {
	if len(grants) == 0 {
		return nil
	}
	s.stateConsent(grants)
	consents, err := s.confirm(ctx, question{title: "Do you consent?"}, false, "Yes, I consent", "No, review none of them for now")
	if err != nil || !consents {
		return err
	}
	return s.grant(grants)
}

// askToSettle asks for the consent that the changes call for.
func (s *Session) askToSettle(ctx context.Context) error {
	changed, err := s.settle()
	if err != nil {
		return err
	}
	grants, err := s.missingConsent(ctx, changed)
	if err != nil {
		return err
	}
	return s.askToGrant(ctx, grants)
}

// consented returns the repositories that need consent, and those that have it.
func (s *Session) consented() (need, have []*spec.Repository) {
	recipients := s.recipients(s.now)
	need = keep(s.now.Repositories, func(r *spec.Repository) bool { return recipients[keyOf(r)] != recipientPair{} })
	return need, keep(need, func(r *spec.Repository) bool {
		pair := recipients[keyOf(r)]
		return !slices.ContainsFunc(pair[:], func(recipient string) bool {
			return recipient != "" && !s.now.HasConsent(recipient, r)
		})
	})
}

// LacksConsent reports whether a repository is blocked for want of consent.
func (s *Session) LacksConsent() bool {
	need, have := s.consented()
	return len(have) < len(need)
}

func (s *Session) askConsent(ctx context.Context) error {
	need, have := s.consented()
	if len(need) == 0 {
		s.out.Say("No code goes to a model, so no consent is needed.")
		return nil
	}
	label := func(r *spec.Repository) string { return r.Name + " as " + r.Account.String() }
	q := question{"Whose code may go to its reviewer?", "Untick a repository to withdraw its consent."}
	chosen, err := chooseMany(ctx, s, q, each(have, label), named(each(need, label)...))
	if err != nil {
		return err
	}
	ticked := func(r *spec.Repository) bool { return slices.Contains(chosen, label(r)) }
	unticked := keep(have, func(r *spec.Repository) bool { return !ticked(r) })
	if err := s.withdraw(s.consentKeys(unticked), nil); err != nil {
		return err
	}
	for _, r := range unticked {
		if err := s.checkWithdrawn(r.Account.String(), keyOf(r).address); err != nil {
			return err
		}
	}
	grants, err := s.missingConsent(ctx, ticked)
	if err != nil {
		return err
	}
	return s.askToGrant(ctx, grants)
}
