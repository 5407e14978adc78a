package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// String returns user@host in lower case, as consent and -account spell it.
func (a *Account) String() string {
	return strings.ToLower(a.User) + "@" + a.Host
}

// UnknownUser is an account's user until the forge has said whose the token is.
const UnknownUser = "you"

// Label names the account in a message.
func (a *Account) Label() string {
	if a.User == UnknownUser {
		return "your account at " + a.Host
	}
	return a.String()
}

func (r *Reviewer) String() string {
	return r.Type + "." + r.Name
}

// Address returns the repository's address, in its declared spelling.
func (r *Repository) Address() pr.Address {
	return pr.Address{Host: r.Account.Host, Repo: r.Name}
}

// Digest covers the settings that shape a draft. When it changes, a finished
// draft no longer says what the workspace asks for.
func (r *Repository) Digest() pr.Digest {
	// This list is frozen. A newer setting joins the digest through its row: see digestedUnless.
	fixed := append(r.Reviewer.identity(),
		strconv.FormatBool(r.Attribution), string(r.MinSeverity), strconv.Itoa(r.MaxComments), strconv.Itoa(int(r.Passes)),
		string(pr.DigestOf(r.Ignore...)), r.Prompt, r.Learnings,
		strconv.FormatBool(slices.Contains(r.Verdicts, pr.Approve)), strconv.FormatBool(slices.Contains(r.Verdicts, pr.RequestChanges)),
		string(r.Architecture), string(r.Checks.digest()),
	)
	parts := slices.Concat(fixed, r.table().appended())
	if second := r.SecondReviewer; second != nil {
		parts = append(parts, "second_reviewer="+string(pr.DigestOf(second.identity()...)))
	}
	return pr.DigestOf(parts...)
}

// identity is a reviewer's part of the digest. It is frozen too.
func (r *Reviewer) identity() []string {
	model := r.Model
	if r.BaseURL != nil {
		model += "@" + r.BaseURL.String()
	}
	return []string{r.Type, model, r.Effort, string(pr.DigestOf(r.Command...))}
}

// Repository returns the repository that an account has an address in: the one with a
// block of its own, or else the one that a pattern covers.
func (w *Workspace) Repository(account string, a pr.Address) (*Repository, error) {
	for _, repo := range w.Repositories {
		if repo.Account.String() == account && !repo.IsPattern() && repo.Address().Covers(a) {
			return repo, nil
		}
	}
	for _, declared := range w.Accounts {
		if declared.String() != account || declared.Host != a.Host {
			continue
		}
		if members, err := w.Members(declared, []string{a.Repo}); len(members) > 0 {
			return members[0], err
		}
	}
	return nil, fmt.Errorf("the workspace does not declare %s for %s", a.Repository(), account)
}

// A coverage is a consent with its repositories sorted, which takes far less memory than a map.
type coverage struct {
	Consent

	digest pr.Digest
}

func (c coverage) lists(entry string) bool {
	_, found := slices.BinarySearch(c.Repositories, entry)
	return found
}

// Allow adds a consent to the workspace, and to no file.
func (w *Workspace) Allow(c Consent) {
	w.Consents = append(w.Consents, c)
	digest := pr.DigestOf(c.Recipient, string(pr.DigestOf(c.Accounts...)), string(pr.DigestOf(c.Repositories...)))
	c.Repositories = slices.Sorted(slices.Values(c.Repositories))
	w.covered = append(w.covered, coverage{c, digest})
}

// ConsentFor returns the consent under which recipient may get repo's code, as the
// audit trail names it.
func (w *Workspace) ConsentFor(recipient string, repo *Repository) (pr.Digest, bool) {
	// Consent to its own name comes first, and then that to each owner above it.
	address := repo.Address().Fold().String()
	for entry := address; strings.Contains(address, "/"); entry = address + "/*" {
		for _, c := range w.covered {
			if c.lists(entry) && strings.EqualFold(c.Recipient, recipient) && slices.Contains(c.Accounts, repo.Account.String()) {
				return c.digest, true
			}
		}
		address = address[:strings.LastIndexByte(address, '/')]
	}
	return "", false
}
