package spec

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// onDisk is both the user and the host of an account without a server.
const onDisk = "local"

func (l *loader) loadAccounts() {
	seen := map[string]hcl.Range{}
	for _, block := range l.blocks["account"] {
		a := l.open(block, l.scope).account()
		if name := fold(nameOf(block)); l.accounts[name] == nil {
			l.accounts[name] = a
		}
		if a == nil {
			continue
		}
		l.workspace.Accounts = append(l.workspace.Accounts, a)
		if a.User == "" || a.Host == "" {
			continue
		}
		if first, ok := seen[a.String()]; ok {
			l.errorf(block.DefRange(), "Duplicate account", "%s is already declared at %s. Remove one of them.", a, place(first))
			continue
		}
		seen[a.String()] = block.DefRange()
	}
}

// account returns nil if the type is unknown.
func (b *body) account() *Account {
	typeName, t, ok := typeOf(b, b.catalog.Accounts)
	if !ok {
		return nil
	}
	defer b.close()
	a := &Account{Type: typeName, Name: nameOf(b.block)}
	if t.OnDisk {
		a.User, a.Host = onDisk, onDisk
		return a
	}
	login, example := userName, "octocat"
	if t.Email {
		login, example = userOrEmail, "octocat@example.com"
	}
	need(b, "user", &a.User, refine(login), fmt.Sprintf("Name the user whose reviews these are, as in user = %q.", example))
	if t.UUID {
		read(b, "account_id", &a.ID, refine(uuid))
	}
	switch {
	case read(b, "host", &a.BaseURL, refine(baseURL)):
	case t.DefaultHost != "":
		a.BaseURL = &url.URL{Scheme: "https", Host: t.DefaultHost}
	default:
		b.missing("host", `Name the server, as in host = "git.example.com".`)
	}
	if a.BaseURL != nil {
		a.Host = a.BaseURL.Host
	}
	a.Token = b.secretSource("token")
	// The file is read only when a request needs it, so that its loss stops no other account.
	read(b, "ca_file", &a.CAFile, refine(b.path))
	return a
}

// secretSource reads the three settings that say where a credential is.
func (b *body) secretSource(prefix string) secret.Source {
	var s secret.Source
	var given []string
	if read(b, prefix+"_env", &s.Env, refine(variableName)) {
		given = append(given, prefix+"_env")
	}
	if read(b, prefix+"_file", &s.File, refine(b.secretFile)) {
		given = append(given, prefix+"_file")
	}
	if read(b, prefix+"_command", &s.Command, b.argv) {
		given = append(given, prefix+"_command")
		s.Dir = b.workspace.Dir
	}
	if len(given) > 1 {
		b.errorf(b.at(given[1]), "Conflicting settings", "Keep only one of %s.", strings.Join(given, " and "))
	}
	return s
}

func (l *loader) secretFile(s string) (string, error) {
	if tokenPattern.Get().FindString(s) == s {
		return "", secretError("expected the path of a file that holds the secret, not the secret. If this file was shared, revoke it")
	}
	return l.path(s)
}

func userName(s string) (string, error) {
	s = strings.TrimPrefix(s, "@")
	if !isName(strings.TrimSuffix(s, "[bot]")) || s[0] == '-' {
		return "", fmt.Errorf(`%q is not a user name. Write the login alone, as in "octocat"`, s)
	}
	return s, nil
}

// userOrEmail leaves out the rare addresses that could not name a folder.
func userOrEmail(s string) (string, error) {
	mailbox, domain, _ := strings.Cut(s, "@")
	if mailbox == "" || domain == "" {
		return userName(s)
	}
	if !isName(strings.NewReplacer("+", "_", "'", "_", "=", "_", "&", "_").Replace(mailbox)) || !isName(domain) {
		return "", fmt.Errorf(`%q is not an email address. Write it alone, as in "octocat@example.com"`, s)
	}
	return s, nil
}

func uuid(s string) (string, error) {
	id := strings.ToLower(strings.Trim(s, "{} "))
	if !regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString(id) {
		return "", errors.New(`expected a UUID such as "{123e4567-e89b-42d3-a456-426614174000}"`)
	}
	return "{" + id + "}", nil
}

// PublicName is what a review calls its account. An email address is private.
func (a *Account) PublicName() string {
	if strings.Contains(a.User, "@") {
		return "this account"
	}
	return a.User
}

var defaultPorts = map[string]int{"https": 443, "http": 80}

// baseURL takes a host name or a URL. The result's Host is in lower case, and
// has a port only if that is not the default.
func baseURL(s string) (*url.URL, error) {
	if strings.Contains(s, "@") {
		return nil, secretError("a host takes no user or password. Set user, and token_env, token_file or token_command")
	}
	if !strings.Contains(s, "://") {
		s = "https://" + s
	}
	invalid := errors.New(`expected a host name such as "git.example.com", or a base URL such as "https://example.com:8443/git"`)
	u, err := url.Parse(s)
	if err != nil || defaultPorts[u.Scheme] == 0 || strings.ContainsAny(s, "?#") {
		return nil, invalid
	}
	name := strings.ToLower(u.Hostname())
	ip := net.ParseIP(name)
	port, err := strconv.Atoi(cmp.Or(u.Port(), strconv.Itoa(defaultPorts[u.Scheme])))
	if err != nil || port < 1 || port > 65535 || ip == nil && !isName(name) {
		return nil, invalid
	}
	if u.Scheme == "http" && name != "localhost" && !ip.IsLoopback() {
		return nil, errors.New("plain http would expose the token, so it is allowed only on loopback. Use https")
	}
	host := strings.TrimSuffix(net.JoinHostPort(name, strconv.Itoa(port)), ":"+strconv.Itoa(defaultPorts[u.Scheme]))
	return &url.URL{Scheme: u.Scheme, Host: host, Path: strings.TrimRight(u.Path, "/")}, nil
}
