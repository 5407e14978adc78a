package dependency

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

const cratesIO = "https://index.crates.io"

func parseCargoLock(all files, file string) ([]Pin, error) {
	var lock struct {
		Package  []struct{ Name, Version, Source, Checksum string }
		Metadata map[string]string // holds the checksums in the first format
	}
	err := toml.Unmarshal([]byte(all[file]), &lock)
	var pins []Pin
	for _, p := range lock.Package {
		kind, origin, _ := strings.Cut(p.Source, "+")
		if origin == "https://github.com/rust-lang/crates.io-index" {
			origin = cratesIO
		}
		pin := Pin{Ecosystem: Cargo, Name: p.Name, Version: p.Version, origin: origin, unregistered: kind != "registry" && kind != "sparse"}
		if sum := cmp.Or(p.Checksum, lock.Metadata["checksum "+p.Name+" "+p.Version+" ("+p.Source+")"]); sum != "" {
			pin.hashes = []string{"sha256:" + sum}
		}
		pins = append(pins, pin)
	}
	return pins, err
}

type cargoConfig struct {
	Source map[string]struct {
		ReplaceWith string `toml:"replace-with"`
		Registry    string
	}
	Registries map[string]struct{ Index, Token string }
}

// cargoRegistries returns the user's sparse registry that stands for the pin's own.
func (e Environment) cargoRegistries(p Pin) ([]registry, error) {
	dir := cmp.Or(e.get("CARGO_HOME"), filepath.Join(e.home(), ".cargo"))
	var config, credentials cargoConfig
	for name, into := range map[string]*cargoConfig{"config": &config, "credentials": &credentials} {
		if toml.Unmarshal([]byte(cmp.Or(e.read(filepath.Join(dir, name)), e.read(filepath.Join(dir, name+".toml")))), into) != nil {
			return nil, errors.New("the user's settings of Cargo are not valid")
		}
	}
	variable := func(name, field string) string {
		return e.get("CARGO_REGISTRIES_" + strings.ReplaceAll(name, "-", "_") + "_" + field)
	}
	names := slices.Sorted(maps.Keys(config.Registries))
	for _, v := range e {
		if name, _, ok := strings.Cut(v, "_INDEX="); ok && strings.HasPrefix(name, "CARGO_REGISTRIES_") {
			names = append(names, strings.ToLower(strings.TrimPrefix(name, "CARGO_REGISTRIES_")))
		}
	}
	index := func(name string) string {
		return cmp.Or(variable(name, "INDEX"), config.Registries[name].Index, config.Source[name].Registry)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.TrimRight(index(name), "/") != "sparse+"+strings.TrimRight(p.origin, "/")
	})
	if isPublic(p.origin) {
		name := "crates-io"
		for range len(config.Source) {
			name = cmp.Or(config.Source[name].ReplaceWith, name)
		}
		if name == "crates-io" {
			return []registry{{url: cratesIO}}, nil
		}
		names = []string{name}
	}
	var found []registry
	for _, name := range names {
		if address, ok := strings.CutPrefix(index(name), "sparse+"); ok {
			r := e.registry(address)
			if token := cmp.Or(variable(name, "TOKEN"), credentials.Registries[name].Token, config.Registries[name].Token); token != "" {
				r.authorization = secret.New(token)
			}
			found = append(found, r)
		}
	}
	return found, nil
}

func downloadCrate(ctx context.Context, r registry, p Pin, to *download) error {
	data, _, err := r.page(ctx, r.url+"/config.json", "application/json")
	if err != nil {
		return err
	}
	var config struct{ DL string }
	if json.Unmarshal(data, &config) != nil || config.DL == "" {
		return errors.New("the registry does not say where its archives are")
	}
	if !strings.Contains(config.DL, "{") {
		config.DL = strings.TrimRight(config.DL, "/") + "/{crate}/{version}/download"
	}
	sum := ""
	if p.Hashed() {
		sum = strings.TrimPrefix(p.hashes[0], "sha256:")
	}
	if strings.Trim(sum, "0123456789abcdef") != "" { // it may become part of the address
		return errWrongHash
	}
	prefix := cratePrefix(p.Name)
	return r.save(ctx, strings.NewReplacer("{crate}", p.Name, "{version}", p.Version,
		"{prefix}", prefix, "{lowerprefix}", strings.ToLower(prefix), "{sha256-checksum}", sum).Replace(config.DL), to)
}

// cratePrefix returns a crate's folder in an index.
func cratePrefix(name string) string {
	switch len(name) {
	case 1:
		return "1"
	case 2:
		return "2"
	case 3:
		return "3/" + name[:1]
	}
	return name[:2] + "/" + name[2:4]
}
