package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const (
	dirVariable    = "CLAUDE_CONFIG_DIR"
	effortVariable = "CLAUDE_CODE_EFFORT_LEVEL"
)

// variables are those that choose a login, a model or an endpoint.
var variables = []string{
	"ANTHROPIC_*", dirVariable, "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_SKIP_*_AUTH",
	"CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
	"CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", effortVariable,
}

// settings are the keys of settings.json that are carried over.
type settings struct {
	Model               string            `json:"model,omitempty"`
	ModelOverrides      map[string]string `json:"modelOverrides,omitempty"`
	EffortLevel         string            `json:"effortLevel,omitempty"`
	APIKeyHelper        string            `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string            `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string            `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      string            `json:"gcpAuthRefresh,omitempty"`
}

// A file is one of those in which Claude Code finds settings and variables.
type file struct {
	settings
	Env map[string]text `json:"env,omitempty"`
}

// A user is what a review keeps of someone's set-up.
type user struct {
	dir      string // Claude Code's folder
	settings settings
	env      child.Env
	global   map[string]text // the variables that .claude.json sets
}

// loadUser lays the variables of Claude Code's files over the environment, as it
// does, and keeps the allowed ones. Those named in extra are allowed too.
func loadUser(env child.Env, extra []string, managedDir string) (user, error) {
	dir := cmp.Or(env[dirVariable], filepath.Join(env.Home(), ".claude"))
	if !filepath.IsAbs(dir) { // the current folder may be a stranger's checkout
		return user{}, errors.New("cannot find Claude Code's settings: set HOME, or CLAUDE_CONFIG_DIR, to an absolute path")
	}
	managed, err := managedPaths(managedDir)
	if err != nil {
		return user{}, err
	}
	// The global and the managed ones apply however Claude Code is started, and may redirect it.
	paths := append([]string{globalPath(dir, env), filepath.Join(dir, "settings.json")}, managed...)
	files, declared := make([]file, len(paths)), child.Env{}
	for i, path := range paths {
		if err := readJSON(path, &files[i]); err != nil {
			return user{}, err
		}
		for name, value := range files[i].Env {
			declared[name] = string(value)
		}
	}
	global, own := files[0], files[1]
	delete(declared, dirVariable) // it would lead to files that were not read
	patterns := slices.Concat(variables, child.Network, cloudVariables(env.With(declared)), extra)
	allowed := env.With(declared.Pick(patterns...)).Allow(patterns...)
	return user{dir, own.settings, allowed, global.Env}, nil
}

// globalPath returns where .claude.json is. Its former name wins if that exists.
func globalPath(dir string, env child.Env) string {
	former := filepath.Join(dir, ".config.json")
	if _, err := os.Stat(former); err == nil {
		return former
	}
	return filepath.Join(cmp.Or(env[dirVariable], env.Home()), ".claude.json")
}

// managedPaths lists an organisation's settings in the order in which Claude Code merges
// them: the main file, and then the files of managed-settings.d by name.
func managedPaths(dir string) ([]string, error) {
	dropIns := filepath.Join(dir, "managed-settings.d")
	entries, err := os.ReadDir(dropIns)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read Claude Code's settings: %w", err)
	}
	paths := []string{filepath.Join(dir, "managed-settings.json")}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dropIns, name))
		}
	}
	return paths, nil
}

func managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	default:
		return "/etc/claude-code"
	}
}

func (u user) secrets() []secret.Value {
	var login struct {
		OAuth struct{ AccessToken, RefreshToken string } `json:"claudeAiOauth"`
	}
	// A damaged login is for Claude Code to report.
	_ = readJSON(filepath.Join(u.dir, ".credentials.json"), &login)
	others := []string{login.OAuth.AccessToken, login.OAuth.RefreshToken}
	for header := range strings.Lines(u.env["ANTHROPIC_CUSTOM_HEADERS"]) {
		name, value, _ := strings.Cut(header, ":")
		others = append(others, child.HeaderSecret(name, value))
	}
	return u.env.Secrets(others...)
}

// readJSON takes a missing or blank file for an empty one. Unlike textfile it has
// no limit, as .claude.json grows with use.
func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read Claude Code's settings: %w", err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; correct it, since it decides where code goes", path, err)
	}
	return nil
}

// text is a variable's value, which people also write as a number or a boolean.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = text(data)
	}
	return nil
}
