package dependency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const pypi = "https://pypi.org/simple"

// pythonRegistries returns the indexes of pip and uv. Private ones come first, so that
// PyPI does not hear of a package that one of them has.
func (e Environment) pythonRegistries() ([]registry, error) {
	var pipFiles strings.Builder
	xdg := cmp.Or(e.get("XDG_CONFIG_HOME"), filepath.Join(e.home(), ".config"))
	for _, file := range []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", filepath.Join(e.home(), ".pip", "pip.conf"), filepath.Join(xdg, "pip", "pip.conf"),
		filepath.Join(e.configDir(), "pip", "pip.conf"), filepath.Join(e.configDir(), "pip", "pip.ini"), e.get("PIP_CONFIG_FILE"),
	} {
		pipFiles.WriteString(e.read(file) + "\n")
	}
	pip := readINI(strings.NewReplacer("extra_index_url", "extra-index-url", "index_url", "index-url", "no_index", "no-index").Replace(pipFiles.String()))
	var uv struct {
		IndexURL string   `toml:"index-url"`
		Extra    []string `toml:"extra-index-url"`
		Index    []struct {
			Name, URL string
			Default   bool
		}
	}
	uvFile := cmp.Or(e.read(e.get("UV_CONFIG_FILE")), e.read(filepath.Join(xdg, "uv", "uv.toml")),
		e.read(filepath.Join(e.configDir(), "uv", "uv.toml")), e.read("/etc/uv/uv.toml"))
	if toml.Unmarshal([]byte(uvFile), &uv) != nil {
		return nil, errors.New("the user's uv.toml is not valid")
	}
	for _, index := range uv.Index {
		if index.Default {
			uv.IndexURL = index.Name + "=" + index.URL
		} else {
			uv.Extra = append(slices.Clip(uv.Extra), index.Name+"="+index.URL)
		}
	}
	defaults := cmp.Or(e.get("UV_DEFAULT_INDEX"), e.get("UV_INDEX_URL"), uv.IndexURL) + " " + cmp.Or(e.get("PIP_INDEX_URL"), pip["index-url"])
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(cmp.Or(e.get("PIP_NO_INDEX"), pip["no-index"]))) {
		return nil, nil
	}
	indexes := slices.Concat(uv.Extra, []string{
		e.get("UV_INDEX"), e.get("UV_EXTRA_INDEX_URL"), cmp.Or(e.get("PIP_EXTRA_INDEX_URL"), pip["extra-index-url"]),
		cmp.Or(strings.TrimSpace(defaults), pypi),
	})
	var found []registry
	for index := range strings.FieldsSeq(strings.Join(indexes, " ")) {
		found = append(found, e.pythonIndex(index))
	}
	slices.SortStableFunc(found, func(a, b registry) int { return compareBools(isPublic(a.url), isPublic(b.url)) })
	return found, nil
}

// pythonIndex takes a URL, or name=URL as uv writes it.
func (e Environment) pythonIndex(index string) registry {
	name, address, ok := strings.Cut(index, "=")
	if !ok || strings.Contains(name, "/") {
		return e.registry(index)
	}
	r, prefix := e.registry(address), "UV_INDEX_"+strings.ReplaceAll(normalize(name), "-", "_")
	if password := e.get(prefix + "_PASSWORD"); password != "" {
		r.authorization = basic(e.get(prefix+"_USERNAME"), password)
	}
	return r
}

var link = lazy.Compile(`(?i)<a\s[^>]*?href\s*=\s*["']([^"']+)`)

func downloadDistribution(ctx context.Context, r registry, p Pin, to *download) error {
	page, base, err := r.page(ctx, r.url+"/"+normalize(p.Name)+"/", "text/html")
	if err != nil {
		return err
	}
	var offered []*url.URL
	for _, m := range link.Get().FindAllSubmatch(page, -1) {
		if u, err := base.Parse(html.UnescapeString(string(m[1]))); err == nil && isRelease(path.Base(u.Path), p) {
			offered = append(offered, u)
		}
	}
	if len(offered) == 0 {
		return fmt.Errorf("the registry has no wheel or source archive of version %q", p.Version)
	}
	offered = slices.DeleteFunc(offered, func(u *url.URL) bool {
		sum, stated := strings.CutPrefix(u.Fragment, "sha256=")
		return stated && p.Hashed() && !slices.Contains(p.hashes, "sha256:"+sum)
	})
	if len(offered) == 0 {
		return errWrongHash
	}
	best := slices.MinFunc(offered, func(a, b *url.URL) int { return preference(a.Path) - preference(b.Path) })
	if to.zipped = !strings.HasSuffix(best.Path, ".tar.gz"); strings.HasSuffix(best.Path, ".whl") {
		to.root = "."
	}
	return r.save(ctx, best.String(), to)
}

// preference puts first what is pure Python, and then what has the source of compiled parts.
func preference(file string) int {
	return slices.IndexFunc([]string{"-none-any.whl", ".tar.gz", ".zip", ".whl"}, func(end string) bool { return strings.HasSuffix(file, end) })
}

// isRelease reports whether a file of a package's page is of the pinned version.
func isRelease(file string, p Pin) bool {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(file, ".tar.gz"), ".zip"), "-")
	if len(parts) < 2 || preference(file) < 0 {
		return false
	}
	version := parts[len(parts)-1]
	if strings.HasSuffix(file, ".whl") {
		version = parts[1]
	}
	return shortVersion(version) == shortVersion(p.Version)
}

// shortVersion makes 2.0.0 equal to 2.0.
func shortVersion(version string) string {
	for strings.HasSuffix(version, ".0") {
		version = strings.TrimSuffix(version, ".0")
	}
	return strings.ToLower(version)
}
