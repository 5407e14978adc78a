package dependency

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// An Environment is the user's, as from [os.Environ]. It leads to their settings files.
type Environment []string

var (
	settingName = lazy.Compile(`(?i)^(GO(ENV|PROXY|PRIVATE|NOPROXY|NOSUMDB)|NPM_CONFIG_((@.+:)?REGISTRY|USERCONFIG|GLOBALCONFIG)|` +
		`YARN_(REGISTRY|NPM_REGISTRY_SERVER)|(PIP|UV)_(INDEX_URL|EXTRA_INDEX_URL|CONFIG_FILE)|PIP_NO_INDEX|UV_(DEFAULT_)?INDEX|` +
		`CARGO_(HOME|REGISTRIES_\w+_INDEX)|NETRC|XDG_CONFIG_HOME)=.`)
	// registryURL matches a URL after its scheme. Its groups are the user, the host with the path, and the query.
	registryURL = lazy.Compile(`://([^/\s]*@)?([^\s,|?]*)(\?[^\s,|]*)?`)
)

// withheld is the user name that stands in a URL for credentials that were taken out. Such
// a URL cannot pass for an open registry, so the sandbox leaves it out as it does the original.
const withheld = "credentials-withheld"

// Variables returns those of env that choose a registry or a settings file, without the
// credentials in their URLs. A run that keeps them asks no registry that env would not.
func Variables(env []string) []string {
	var kept []string
	for _, variable := range env {
		if settingName.Get().MatchString(variable) {
			kept = append(kept, registryURL.Get().ReplaceAllStringFunc(variable, withoutCredentials))
		}
	}
	return kept
}

func withoutCredentials(address string) string {
	if m := registryURL.Get().FindStringSubmatch(address); m[1]+m[3] != "" {
		return "://" + withheld + "@" + m[2]
	}
	return address
}

// get ignores letter case, as npm and Windows do.
func (e Environment) get(name string) string {
	for _, variable := range slices.Backward(e) {
		if key, value, _ := strings.Cut(variable, "="); value != "" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func (e Environment) home() string { return cmp.Or(e.get("HOME"), e.get("USERPROFILE")) }

// configDir is [os.UserConfigDir] in this environment.
func (e Environment) configDir() string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(e.home(), "Library", "Application Support")
	}
	return cmp.Or(e.get("APPDATA"), e.get("XDG_CONFIG_HOME"), filepath.Join(e.home(), ".config"))
}

// read returns a settings file, or "" if there is none. A relative path is not read,
// because the working folder may be a checkout of the pull request.
func (Environment) read(file string) string {
	if !filepath.IsAbs(file) {
		return ""
	}
	text, _ := textfile.Read(file)
	return text
}

// readINI reads lines of key=value, whatever their section. The last value of a key counts.
func readINI(text string) map[string]string {
	values, last := map[string]string{}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, value, ok := strings.Cut(line, "=")
		if word, rest, _ := strings.Cut(line, ": "); rest != "" && !strings.ContainsAny(word, "=/") { // pip also takes a colon
			key, value, ok = word, rest, true
		}
		switch {
		case line == "" || strings.ContainsRune("#;[", rune(line[0])):
		case strings.HasPrefix(line, "http://") || strings.HasPrefix(line, "https://"): // pip's lists run over several lines
			values[last] += " " + line
		case ok:
			last = strings.TrimSpace(key)
			values[last] = strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return values
}

// registry takes the credentials from the address, or else from the user's .netrc.
func (e Environment) registry(address string) registry {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	if err != nil {
		return registry{}
	}
	user := u.User
	u.User = nil
	if user == nil || user.String() == withheld {
		return registry{url: u.String(), fallback: e.netrc(u.Hostname()), needsLogin: user != nil}
	}
	password, _ := user.Password()
	return registry{url: u.String(), authorization: basic(user.Username(), password)}
}

func (e Environment) netrc(host string) secret.Value {
	entry := map[string]string{}
	words := strings.Fields(e.read(cmp.Or(e.get("NETRC"), filepath.Join(e.home(), ".netrc"))))
	for i := 0; i+1 < len(words) && words[i] != "default"; i++ {
		switch key := words[i]; key {
		case "machine":
			clear(entry)
			fallthrough
		case "login", "password":
			i++
			entry[key] = words[i]
		}
		if entry["machine"] == host && len(entry) == 3 {
			return basic(entry["login"], entry["password"])
		}
	}
	return secret.Value{}
}

func basic(user, password string) secret.Value {
	return secret.New("Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}
