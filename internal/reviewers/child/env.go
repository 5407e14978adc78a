// Package child holds what the reviewers that run a program share: its
// environment, its folder, its output and its failures.
package child

import (
	"maps"
	"net/url"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// TokenVariable holds the bearer token of the tools, which keeps it out of arguments.
const TokenVariable = "MERGELENS_MCP_TOKEN"

// minSecret is the length below which a value is too common to mask.
const minSecret = 8

// Network names the variables that set proxies and certificates.
var Network = []string{
	"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

// system names the variables that a program needs to start and to find its login.
var system = []string{
	"HOME", "PATH", "TMPDIR", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "TEMP", "TMP",
}

// An Env is a set of environment variables.
type Env map[string]string

// ParseEnv reads a list in the form of os.Environ.
func ParseEnv(list []string) Env {
	env := Env{}
	for _, variable := range list {
		name, value, _ := strings.Cut(variable, "=")
		env[canonical(name)] = value
	}
	return env
}

func canonical(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Pick returns the variables that match a pattern, in which * stands for any text.
func (e Env) Pick(patterns ...string) Env {
	picked := Env{}
	for name, value := range e {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(canonical(pattern), name)
			return matched
		}) {
			picked[name] = value
		}
	}
	return picked
}

// Allow returns what a reviewer may see: the basics, and what matches a pattern.
func (e Env) Allow(patterns ...string) Env {
	return e.Pick(slices.Concat(system, Network, patterns)...).With(e.noProxy())
}

// noProxy exempts loopback from any proxy, which would otherwise get the requests
// for the tools, with their token.
func (e Env) noProxy() Env {
	direct := slices.DeleteFunc([]string{e["NO_PROXY"], e["no_proxy"], "127.0.0.1"}, func(s string) bool { return s == "" })
	hosts := strings.Join(slices.Compact(direct), ",")
	if slices.Contains(direct, "*") { // means every host only when it stands alone
		hosts = "*"
	}
	return Env{"NO_PROXY": hosts, "no_proxy": hosts}
}

// With returns a copy in which the variables of other win.
func (e Env) With(other Env) Env {
	merged := Env{}
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}

// Home returns the user's home folder.
func (e Env) Home() string {
	if runtime.GOOS == "windows" {
		return e["USERPROFILE"]
	}
	return e["HOME"]
}

// Secrets returns the values that look like credentials, and any others that are
// known to be. The longest comes first, so that masking one cannot split another.
func (e Env) Secrets(others ...string) []secret.Value {
	credential := regexp.MustCompile(`(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIAL|AUTH|_PAT|KEY_ID|_BEDROCK)$`)
	texts := slices.Clone(others)
	for name, value := range e {
		if credential.MatchString(name) {
			texts = append(texts, strings.TrimSpace(value))
		}
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			texts = append(texts, password)
		}
	}
	slices.Sort(texts)
	slices.SortStableFunc(texts, func(a, b string) int { return len(b) - len(a) })
	var values []secret.Value
	for _, text := range slices.Compact(texts) {
		if len(text) >= minSecret {
			values = append(values, secret.New(text))
		}
	}
	return values
}

// List returns the variables as NAME=VALUE, sorted by name.
func (e Env) List() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}
