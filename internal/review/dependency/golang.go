package dependency

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// moduleOwner returns the host of a module path, with the account if the host is a public forge.
func moduleOwner(name string) string {
	host, rest, _ := strings.Cut(name, "/")
	if account, _, _ := strings.Cut(rest, "/"); slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}, host) {
		return strings.ToLower(host + "/" + account)
	}
	return host
}

// goEnv reads a setting as the go command does: from the environment, and then from the file of `go env -w`.
func (e Environment) goEnv(name string) string {
	saved := readINI(e.read(cmp.Or(e.get("GOENV"), filepath.Join(e.configDir(), "go", "env"))))
	return cmp.Or(e.get(name), saved[name])
}

// goProxy matches an entry of GOPROXY with the separator after it.
var goProxy = lazy.Compile(`([^,|\s]+)\s*([,|]?)`)

func (e Environment) goRegistries(p Pin) ([]registry, error) {
	matches := func(patterns string) bool { return module.MatchPrefixPatterns(patterns, p.Name) }
	if matches(cmp.Or(e.goEnv("GONOPROXY"), e.goEnv("GOPRIVATE"))) {
		return nil, errors.New("the user's settings mark it as private, so no module proxy is asked for it")
	}
	// A scheduled run or a CI job may lack the GOPRIVATE of the user's shell.
	private := matches(e.goEnv("GOPRIVATE")) || matches(e.goEnv("GONOSUMDB")) || p.sameOwner && e.goEnv("GOPRIVATE") == ""
	var found []registry
	for _, m := range goProxy.Get().FindAllStringSubmatch(cmp.Or(e.goEnv("GOPROXY"), "https://proxy.golang.org"), -1) {
		address := m[1]
		if address == "off" || address == "direct" {
			break
		}
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		if r := e.registry(address); !private || !isPublic(r.url) {
			r.optional = m[2] == "|"
			found = append(found, r)
		}
	}
	if private && len(found) == 0 {
		return nil, errMayBePrivate
	}
	return found, nil
}

func downloadModule(ctx context.Context, r registry, p Pin, to *download) error {
	name, nameErr := module.EscapePath(p.Name)
	version, versionErr := module.EscapeVersion(p.Version)
	if nameErr != nil || versionErr != nil {
		return errBadName
	}
	to.zipped, to.root = true, p.Name+"@"+p.Version
	return r.save(ctx, r.url+"/"+name+"/@v/"+version+".zip", to)
}
