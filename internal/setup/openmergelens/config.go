package openmergelens

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

const (
	oldestVersion = 2
	newestVersion = 6
)

// A config is config.json, whose members have the names of these fields.
type config struct {
	ConfigVersion     int
	GitHubAccounts    []account
	BitbucketAccounts []struct {
		AccountID, CredentialUsername string
		Repositories                  []string
	}
	ReviewerCommand      string
	Model                struct{ ID, ReasoningEffort string }
	ReviewBatchSize      int
	ReviewFocusCount     int
	ReviewTimeoutMs      int
	DesktopNotifications bool
	ReviewAttribution    map[string]bool
	StateFile            string

	// Consent is asked for afresh, and there is only one mode.
	AIProcessingConsent, ReviewerInputMode json.RawMessage

	accounts []account // of both forges, checked
	reviewed map[target]bool
}

// A target is a repository that an account reviews.
type target struct {
	account string
	address pr.Address
}

func (h *Home) readConfig(path string, catalog spec.Catalog) error {
	c := &h.config
	*c = config{ReviewBatchSize: 5, ReviewFocusCount: 4, DesktopNotifications: true, reviewed: map[target]bool{}}
	var members map[string]json.RawMessage
	if err := readJSON(path, &members, c); err != nil {
		return err
	}
	if c.ConfigVersion < oldestVersion || c.ConfigVersion > newestVersion {
		return fmt.Errorf("configVersion must be from %d to %d; for any other, set up afresh with `mergelens init`", oldestVersion, newestVersion)
	}
	timeout := 12 * time.Minute
	if c.ConfigVersion >= 6 {
		timeout = 30 * time.Minute
	}
	c.ReviewTimeoutMs = cmp.Or(c.ReviewTimeoutMs, int(timeout.Milliseconds()))
	c.StateFile = cmp.Or(strings.TrimSpace(c.StateFile), "state.json")

	for _, name := range slices.Sorted(maps.Keys(members)) {
		if _, known := reflect.TypeFor[config]().FieldByNameFunc(func(field string) bool { return strings.EqualFold(field, name) }); !known {
			h.skip("the setting %q, which is unknown", name)
		}
	}
	return cmp.Or(
		within("reviewBatchSize", c.ReviewBatchSize, 1, 10),
		within("reviewFocusCount", c.ReviewFocusCount, 1, 4),
		within("reviewTimeoutMs", c.ReviewTimeoutMs, 60_000, 3_600_000),
		c.checkAccounts(),
		h.chooseReviewer(catalog),
	)
}

func within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d, and must be from %d to %d", name, value, least, most)
	}
	return nil
}

const bitbucketHost = "bitbucket.org"

// The names that OpenMergeLens allows. Each is safe within a path.
const (
	hostPattern  = `[a-z0-9][a-z0-9.-]*`
	userPattern  = `[a-z0-9][a-z0-9_-]*`
	repoPattern  = `[a-z0-9_][a-z0-9_-]*/\.*[a-z0-9_-][a-z0-9._-]*`
	loginPattern = `[a-z0-9_][a-z0-9._+'=&-]*(?:@` + hostPattern + `)?` // on Bitbucket
	uuidPattern  = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
)

type account struct {
	Hostname, Username string
	Repositories       []string

	uuid string // without braces; only on Bitbucket
}

func (a account) String() string { return fold(a.Username) + "@" + a.Hostname }

func (a account) address(repo string) pr.Address {
	return pr.Address{Host: a.Hostname, Repo: repo}.Fold()
}

func (a account) onBitbucket() bool { return a.uuid != "" }

// aliases returns what stands for the user in OpenMergeLens's paths and keys.
func (a account) aliases() []string {
	if a.onBitbucket() {
		return []string{"{" + a.uuid + "}", a.uuid, fold(a.Username)}
	}
	return []string{fold(a.Username)}
}

func is(pattern, s string) bool { return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(s) }

// checkAccounts fills c.accounts, and tidies the names.
func (c *config) checkAccounts() error {
	for _, a := range c.GitHubAccounts {
		a.Hostname, a.Username = fold(a.Hostname), strings.TrimSpace(a.Username)
		if !is(userPattern+`@`+hostPattern, a.String()) {
			return fmt.Errorf("the account %q needs a username and a hostname, such as octocat and github.com", a)
		}
		if err := c.add(a); err != nil {
			return err
		}
	}
	for _, b := range c.BitbucketAccounts {
		a := account{
			Hostname: bitbucketHost, Username: strings.TrimSpace(b.CredentialUsername), Repositories: b.Repositories,
			uuid: strings.Trim(fold(b.AccountID), "{}"),
		}
		if !is(loginPattern, fold(a.Username)) || !is(uuidPattern, a.uuid) {
			return fmt.Errorf("the Bitbucket account %q needs an email address in credentialUsername, and a UUID in accountId", a.Username)
		}
		if err := c.add(a); err != nil {
			return err
		}
	}
	if len(c.accounts) == 0 {
		return errors.New("githubAccounts and bitbucketAccounts are empty, so there is nothing to import")
	}
	return nil
}

func (c *config) add(a account) error {
	switch {
	case len(a.Repositories) == 0:
		return fmt.Errorf("the account %s lists no repositories; add one, or remove the account", a)
	case slices.ContainsFunc(c.accounts, func(other account) bool { return other.String() == a.String() }):
		return fmt.Errorf("the account %s is listed twice; merge the two", a)
	}
	isRepository := regexp.MustCompile(`^` + repoPattern + `$`).MatchString
	var repos []string
	for _, repo := range a.Repositories {
		if repo = strings.TrimSpace(repo); !isRepository(fold(repo)) {
			return fmt.Errorf("the repository %q is not of the form OWNER/REPO", repo)
		}
		if t := (target{a.String(), a.address(repo)}); !c.reviewed[t] {
			c.reviewed[t], repos = true, append(repos, repo)
		}
	}
	a.Repositories = repos
	c.accounts = append(c.accounts, a)
	return nil
}
