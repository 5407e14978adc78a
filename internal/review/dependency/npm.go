package dependency

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// readNpmrc returns npm's settings, and adds the registries of a .yarnrc.yml under npm's keys.
func readNpmrc(npmrc, yarnrc string) map[string]string {
	type server struct {
		URL   string `yaml:"npmRegistryServer"`
		Token string `yaml:"npmAuthToken"`
	}
	var yarn struct {
		Default server            `yaml:",inline"`
		Scopes  map[string]server `yaml:"npmScopes"`
	}
	_ = yaml.Unmarshal([]byte(yarnrc), &yarn) // Yarn itself refuses to work with such a file
	settings := readINI(npmrc)
	add := func(key string, s server) {
		if s.URL != "" && settings[key] == "" {
			settings[key] = s.URL
			token := npmKey(s.URL) + "/:_authToken"
			settings[token] = cmp.Or(settings[token], s.Token)
		}
	}
	add("registry", yarn.Default)
	for scope, s := range yarn.Scopes {
		add("@"+scope+":registry", s)
	}
	return settings
}

// npmKey is how .npmrc names a registry, as in //host/path.
func npmKey(address string) string {
	_, rest, _ := strings.Cut(strings.TrimRight(address, "/"), "://")
	return "//" + rest
}

var npmVariable = lazy.Compile(`\$\{\w+\??\}`)

func (e Environment) npmRegistries(p Pin) ([]registry, error) {
	expand := func(text string) string {
		// A variable that is not set stays, or a scope's packages would go to the default registry.
		return npmVariable.Get().ReplaceAllStringFunc(text, func(v string) string { return cmp.Or(e.get(strings.Trim(v, "${?}")), v) })
	}
	user := cmp.Or(e.get("npm_config_userconfig"), filepath.Join(e.home(), ".npmrc"))
	settings := readNpmrc(expand(e.read(e.get("npm_config_globalconfig"))+"\n"+e.read(user)), expand(e.read(filepath.Join(e.home(), ".yarnrc.yml"))))
	get := func(key string) string { return cmp.Or(e.get("npm_config_"+key), settings[key]) }

	r := e.registry(cmp.Or(get(scopeOf(p.Name)+":registry"), get("registry"),
		e.get("YARN_NPM_REGISTRY_SERVER"), e.get("YARN_REGISTRY"), "https://registry.npmjs.org"))
	if p.sameOwner && isPublic(r.url) {
		return nil, errMayBePrivate
	}
	// The credentials of the longest path count.
	for key := npmKey(r.url); len(key) > len("//") && r.authorization.IsZero(); key = key[:strings.LastIndex(key, "/")] {
		field := func(name string) string { return cmp.Or(get(key+"/:"+name), get(key+":"+name)) }
		switch password, _ := base64.StdEncoding.DecodeString(field("_password")); {
		case field("_authToken") != "":
			r.authorization = secret.New("Bearer " + field("_authToken"))
		case field("_auth") != "":
			r.authorization = secret.New("Basic " + field("_auth"))
		case len(password) > 0:
			r.authorization = basic(field("username"), string(password))
		}
	}
	return []registry{r}, nil
}

func downloadTarball(ctx context.Context, r registry, p Pin, to *download) error {
	err := r.save(ctx, r.url+"/"+p.Name+"/-/"+path.Base(p.Name)+"-"+p.Version+".tgz", to)
	if !errors.Is(err, errNotFound) {
		return err
	}
	// Some registries keep their archives at other addresses.
	data, _, err := r.page(ctx, r.url+"/"+strings.Replace(p.Name, "/", "%2f", 1), "application/vnd.npm.install-v1+json, application/json")
	if err != nil {
		return err
	}
	var listing struct {
		Versions map[string]struct{ Dist struct{ Tarball string } }
	}
	if json.Unmarshal(data, &listing) != nil || listing.Versions[p.Version].Dist.Tarball == "" {
		return errNotFound
	}
	return r.save(ctx, listing.Versions[p.Version].Dist.Tarball, to)
}
