package git

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/mergelens/mergelens/internal/sys/secret/trust"
)

// Network is how the user's git reaches one HTTP URL.
type Network struct {
	// Settings are those for proxies and certificates, by their names in lower case
	// and without "http.". They include what GIT_SSL_CAINFO and the like say.
	Settings map[string]string
	// Headers are those of http.extraHeader, as a gateway may ask for. They leave out
	// Authorization, since only the account says who the user is.
	Headers []string
}

// pathVariables maps the settings that name a file to the variables that win over them.
func pathVariables() map[string]string {
	return map[string]string{"sslcainfo": "GIT_SSL_CAINFO", "sslcapath": "GIT_SSL_CAPATH", "sslcert": "GIT_SSL_CERT", "sslkey": "GIT_SSL_KEY"}
}

// NetworkFor reads the user's settings for a URL. No checkout has a say in them.
func NetworkFor(ctx context.Context, url string) (Network, error) {
	n := Network{Settings: map[string]string{}}
	matching, err := networkSettings(ctx, url)
	if err != nil {
		return n, err
	}
	for _, s := range matching {
		name, _, _ := strings.Cut(s.Value, ":")
		switch {
		case !strings.HasPrefix(s.Key, "extraheader"):
			n.Settings[s.Key] = s.Value
		case s.Value == "": // which starts the list again
			n.Headers = nil
		case !strings.EqualFold(strings.TrimSpace(name), "Authorization"):
			n.Headers = append(n.Headers, s.Value)
		}
	}
	for name, variable := range pathVariables() {
		if path := os.Getenv(variable); path != "" {
			n.Settings[name] = path
		}
		// Git will run in another folder. A name that is no file may be a keychain's.
		if _, err := os.Stat(n.Settings[name]); err == nil {
			if n.Settings[name], err = filepath.Abs(n.Settings[name]); err != nil {
				return n, err
			}
		}
	}
	return n, nil
}

// networkSettings lets git pick the settings that apply to a URL. They are copied to a
// section of their own for that, because git would report only the last of the headers.
func networkSettings(ctx context.Context, url string) ([]Setting, error) {
	const section = "mergelens-http"
	all, err := outside().Config(ctx, "--get-regexp", `^http\.(.*\.)?((proxy|ssl|schannel)[a-z]*|pinnedpubkey|extraheader)$`)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	copied := outside()
	for i, s := range all {
		if strings.HasSuffix(s.Key, ".extraheader") {
			s.Key += fmt.Sprintf("%04d", i)
		}
		copied = copied.With(section+strings.TrimPrefix(s.Key, "http"), s.Value)
	}
	matching, err := copied.Config(ctx, "--type=path", "--get-urlmatch", section, url)
	for i, s := range matching {
		matching[i].Key = strings.TrimPrefix(s.Key, section+".")
	}
	return matching, err
}

// Trusting returns n with the authorities in a PEM file in place of the user's.
func (n Network) Trusting(file string) Network {
	n.Settings = maps.Clone(n.Settings)
	n.Settings["sslcainfo"], n.Settings["schannelusesslcainfo"] = file, "true"
	return n
}

// Through returns r with the network's settings.
func (r Repo) Through(n Network) Repo {
	for name, value := range n.Settings {
		r = r.With("http."+name, value)
		if variable, ok := pathVariables()[name]; ok && os.Getenv(variable) != "" {
			r = r.WithEnv(variable + "=" + value)
		}
	}
	for _, header := range n.Headers {
		r = r.With("http.extraHeader", header)
	}
	return r
}

// Transport reaches a forge's API as the user's git reaches the forge: with its
// authorities, client certificate, proxy and headers. It also trusts those in caFile,
// which may be empty. Git is asked only at the first request.
func Transport(server *url.URL, caFile string) http.RoundTripper {
	return trust.Lazy(func(ctx context.Context) (trust.Settings, error) {
		n, err := NetworkFor(ctx, server.String()+"/")
		if err != nil && (ctx.Err() != nil || Exited(err, 128)) { // an API can be read where there is no git
			return trust.Settings{}, err
		}
		return trust.Settings{
			CAFile: caFile, Authorities: n.authorities(), Advice: n.advice(),
			Identity: n.identity(), Proxy: n.Proxy, Header: n.header(server),
		}, nil
	})
}

func (n Network) authorities() []string {
	return slices.DeleteFunc([]string{n.Settings["sslcainfo"], n.Settings["sslcapath"]}, func(path string) bool { return path == "" })
}

// advice says what to do about a server whose authority is unknown.
func (n Network) advice() string {
	const name = "name its authority's certificate in the account's ca_file, or in http.sslCAInfo of git's global configuration"
	for _, path := range n.authorities() {
		if _, err := os.Stat(path); err != nil {
			return fmt.Sprintf("git is set to trust %s, which cannot be read; correct that, or set the account's ca_file", path)
		}
	}
	if os.Getenv("GIT_SSL_NO_VERIFY") != "" || slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(n.Settings["sslverify"])) {
		return "http.sslVerify=false does not apply to the API, so " + name
	}
	return name
}

func (n Network) identity() func() (tls.Certificate, error) {
	file := n.Settings["sslcert"]
	if file == "" {
		return nil
	}
	return func() (tls.Certificate, error) {
		certificate, err := tls.LoadX509KeyPair(file, cmp.Or(n.Settings["sslkey"], file))
		if err != nil {
			err = fmt.Errorf("the server asks for a client certificate, and that of git's http.sslCert cannot be used (%w); "+
				"it and http.sslKey must be PEM files without a password", err)
		}
		return certificate, err
	}
}

// Proxy returns the proxy for a request: that of HTTPS_PROXY, or else git's. There is
// none for a host that NO_PROXY names, or for which git's is set to nothing.
func (n Network) Proxy(req *http.Request) (*url.URL, error) {
	config := httpproxy.FromEnvironment()
	proxy, set := n.Settings["proxy"]
	config.HTTPSProxy = cmp.Or(config.HTTPSProxy, proxy)
	if set && proxy == "" {
		config.NoProxy = "*"
	}
	return config.ProxyFunc()(req.URL)
}

// header gives the extra headers to the server and its API's host, and to no other.
func (n Network) header(server *url.URL) func(*url.URL) http.Header {
	return func(to *url.URL) http.Header {
		header := http.Header{}
		for _, line := range n.Headers {
			if name, value, ok := strings.Cut(line, ":"); ok && (to.Host == server.Host || to.Host == "api."+server.Host) {
				header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
			}
		}
		return header
	}
}
