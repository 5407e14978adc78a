package dependency

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const (
	maxArchive = 128 << 20
	maxPage    = 32 << 20
)

// Errors are shown to a model, so none of them names a registry.
var (
	errNotFound     = errors.New("the user's registry does not have it")
	errUnreachable  = errors.New("the user's registry could not be reached, or did not answer in time")
	errMayBePrivate = errors.New("it may be private, so a public registry is not asked for it")
	errBadName      = errors.New("its name or version is not valid")
)

// A registry is one that the user's settings name.
type registry struct {
	url           string // without credentials or a final slash
	authorization secret.Value
	fallback      secret.Value // from .netrc, for a registry without other credentials
	needsLogin    bool         // its URL had credentials that this run lacks
	optional      bool         // the next registry is tried after any failure, and not only if this one lacks the package
}

// unusable reports whether r cannot say which packages it has. Some registries answer
// a stranger as if they had none.
func (r registry) unusable() bool {
	return !strings.HasPrefix(r.url, "http") || r.needsLogin && r.authorization.IsZero() && r.fallback.IsZero()
}

// isPublic reports whether an address is at a registry that is open to everyone.
func isPublic(address string) bool {
	return slices.Contains([]string{
		"proxy.golang.org", "goproxy.io", "goproxy.cn", "registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com",
		"registry.npmmirror.com", "pypi.org", "pypi.python.org", "index.crates.io",
	}, hostOf(address))
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), ":443")
}

// These keep a lock file from steering a request to another path of the registry.
var (
	plainName    = lazy.Compile(`^(@\w[\w.-]*/)?\w[\w.-]*$`)
	plainVersion = lazy.Compile(`^v?\d[\w.!+-]*$`)
)

// registries returns where a package may be asked for, in order.
func (e Environment) registries(p Pin) (found []registry, err error) {
	switch {
	case p.unregistered:
		return nil, errors.New("the lock file takes it from git, a URL or a folder, and not from a registry; " +
			"if it is part of this repository, use `search` and `read_file`")
	case !plainVersion.Get().MatchString(p.Version) || p.Ecosystem != Go && !plainName.Get().MatchString(p.Name):
		return nil, errBadName
	}
	switch p.Ecosystem {
	case Go:
		found, err = e.goRegistries(p)
	case NPM:
		found, err = e.npmRegistries(p)
	case PyPI:
		found, err = e.pythonRegistries()
	case Cargo:
		found, err = e.cargoRegistries(p)
	}
	if err != nil {
		return nil, err
	}
	elsewhere := p.origin != "" && !isPublic(p.origin)
	// A registry that cannot be asked may be the one that has the package.
	blocked := slices.IndexFunc(found, registry.unusable)
	if blocked >= 0 && !isPublic(p.origin) {
		found = found[:blocked]
	}
	found = slices.DeleteFunc(found, func(r registry) bool { return r.unusable() || elsewhere && hostOf(r.url) != hostOf(p.origin) })
	switch {
	case len(found) > 0:
		return found, nil
	case blocked >= 0:
		return nil, errors.New("this run cannot ask the user's registry, which needs credentials or is not on the web")
	case elsewhere:
		return nil, errors.New("the project takes it from a registry that the user's settings do not name, and it may be private")
	}
	return nil, errors.New("the user's settings name no registry that may be asked for it")
}

// RoundTrip sends the credentials only to the registry's own host, also after a redirect.
func (r registry) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.HasPrefix(r.url, "https:") && request.URL.Scheme != "https" {
		return nil, errors.New("the registry leads to an address without TLS")
	}
	if credentials := cmp.Or(r.authorization.Reveal(), r.fallback.Reveal()); credentials != "" && hostOf(request.URL.String()) == hostOf(r.url) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", credentials)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// get copies at most limit bytes from an address, and returns the address that answered.
func (r registry) get(ctx context.Context, address string, header http.Header, to io.Writer, limit int64) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, errUnreachable
	}
	request.Header = header
	request.Header.Set("User-Agent", "mergelens")
	response, err := (&http.Client{Transport: r}).Do(request)
	if err != nil {
		return nil, errUnreachable
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound || status == http.StatusGone:
		return nil, errNotFound
	case status != http.StatusOK:
		return nil, fmt.Errorf("the user's registry answered %d %s", status, http.StatusText(status))
	}
	size := response.ContentLength
	if size <= limit {
		if size, err = io.Copy(to, io.LimitReader(response.Body, limit+1)); err != nil {
			return nil, errors.New("the download broke off")
		}
	}
	if size > limit {
		return nil, fmt.Errorf("the download is larger than %d MiB", limit>>20)
	}
	return response.Request.URL, nil
}

func (r registry) page(ctx context.Context, address, accept string) ([]byte, *url.URL, error) {
	var page bytes.Buffer
	at, err := r.get(ctx, address, http.Header{"Accept": {accept}}, &page, maxPage)
	return page.Bytes(), at, err
}

func (r registry) save(ctx context.Context, address string, to *download) error {
	file, err := os.Create(to.file)
	if err != nil {
		return err
	}
	// Without this header, the client would unzip an archive that a server labels as gzip.
	_, err = r.get(ctx, address, http.Header{"Accept-Encoding": {"identity"}}, file, maxArchive)
	return errors.Join(err, file.Close())
}

// fetch downloads a package from the first registry that has it.
func fetch(ctx context.Context, registries []registry, p Pin, file string) (d *download, err error) {
	get := map[Ecosystem]func(context.Context, registry, Pin, *download) error{
		Go: downloadModule, NPM: downloadTarball, PyPI: downloadDistribution, Cargo: downloadCrate,
	}[p.Ecosystem]
	for _, r := range registries {
		d = &download{file: file}
		if err = get(ctx, r, p, d); err == nil || !mayGoOn(r, p, err) {
			break
		}
	}
	return d, err
}

// mayGoOn reports whether the next registry may hear of a package after this failure.
// An outage of a private registry must not send its names to a public one.
func mayGoOn(r registry, p Pin, err error) bool {
	return r.optional || isPublic(p.origin) || errors.Is(err, errNotFound)
}
