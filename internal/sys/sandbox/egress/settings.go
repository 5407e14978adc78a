package egress

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

const cargoRegistries = "CARGO_REGISTRIES_*_INDEX"

var (
	// registryVariables hold URLs, which a command may reach wherever they are.
	// MERGELENS_REGISTRIES is for those that have no variable, as with Maven and Gradle.
	registryVariables = []string{
		"GOPROXY", "GOSUMDB", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY",
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL",
		cargoRegistries, "MVNW_REPOURL", "MERGELENS_REGISTRIES",
	}
	patternVariables = []string{"GONOSUMDB", "GOPRIVATE", "GONOPROXY"}
	proxyVariables   = []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
)

// defaultRegistries are what the package managers use where no variable names
// another. A company's DNS may point these names at a mirror with a private
// address, and no pull request has a say in that.
var defaultRegistries = []string{
	"proxy.golang.org:443", "sum.golang.org:443", "registry.npmjs.org:443", "registry.yarnpkg.com:443",
	"pypi.org:443", "files.pythonhosted.org:443", "index.crates.io:443", "static.crates.io:443",
	"repo.maven.apache.org:443", "repo1.maven.org:443", "plugins.gradle.org:443", "services.gradle.org:443",
}

// Settings are the user's environment, as from [os.Environ].
type Settings []string

// pick returns the variables whose names match a pattern, but none with a user, a password or a query.
func (s Settings) pick(lists ...[]string) []string {
	patterns := slices.Concat(lists...)
	return slices.DeleteFunc(slices.Clone(s), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return strings.ContainsAny(value, "@?") || !slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, strings.ToUpper(name)) // the patterns are valid
			return matched
		})
	})
}

// Offline returns the variables for a command without a network. Cargo needs the
// address of a registry even to find what it has downloaded from there.
func (s Settings) Offline() []string {
	return s.pick([]string{cargoRegistries})
}

// Registries returns the variables that say where packages come from.
func (s Settings) Registries() []string {
	return s.pick(registryVariables, patternVariables)
}

// Unfiltered returns the variables for a command that has a network without the proxy.
func (s Settings) Unfiltered() []string {
	return s.pick(registryVariables, patternVariables, proxyVariables)
}

// Through returns the variables for a command that finds the proxy at an address.
func (s Settings) Through(proxy string) []string {
	env := s.Registries()
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"} {
		env = append(env, name+"=http://"+proxy)
	}
	// Java reads none of those, and Maven must be told to follow Java's settings.
	host, port, _ := net.SplitHostPort(proxy)
	java := "-Dhttp.proxyHost=HOST -Dhttp.proxyPort=PORT -Dhttps.proxyHost=HOST -Dhttps.proxyPort=PORT -Daether.connector.http.useSystemProperties=true"
	return append(env, "JAVA_TOOL_OPTIONS="+strings.NewReplacer("HOST", host, "PORT", port).Replace(java))
}

func (s Settings) registryHosts() []string {
	found := slices.Clone(defaultRegistries)
	for _, variable := range s.pick(registryVariables) {
		_, value, _ := strings.Cut(variable, "=")
		for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",| \t\r\n", r) }) {
			if u, err := url.Parse(strings.TrimPrefix(field, "sparse+")); err == nil && u.Hostname() != "" {
				found = append(found, hostPort(u))
			}
		}
	}
	return found
}

// LoopbackRegistries returns the registries on this machine's loopback, by the
// address at which a client looks for each. Go and Java never ask a proxy for those.
func (s Settings) LoopbackRegistries() map[netip.AddrPort]string {
	found := map[netip.AddrPort]string{}
	for _, registry := range s.registryHosts() {
		at, err := netip.ParseAddrPort(strings.Replace(registry, "localhost:", "127.0.0.1:", 1))
		if err == nil && at.Addr().IsLoopback() {
			found[at] = registry
		}
	}
	return found
}

// upstream returns a function that gives the user's own proxy for a URL, or nil for none.
func (s Settings) upstream() func(*url.URL) (*url.URL, error) {
	values := map[string]string{}
	for _, variable := range s {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	get := func(name string) string { return cmp.Or(values[name], values[strings.ToLower(name)]) }
	return (&httpproxy.Config{
		HTTPProxy:  cmp.Or(get("HTTP_PROXY"), get("ALL_PROXY")),
		HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), get("ALL_PROXY")),
		NoProxy:    get("NO_PROXY"),
	}).ProxyFunc()
}

func hostPort(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}
