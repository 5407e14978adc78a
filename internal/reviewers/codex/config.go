package codex

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const baseURLVariable = "OPENAI_BASE_URL"

// The providers that are built into Codex.
const (
	openAI   = "openai"
	bedrock  = "amazon-bedrock"
	ollama   = "ollama"
	lmStudio = "lmstudio"
)

// config is what a review keeps of the user's config.toml.
type config struct {
	Model         string `toml:"model"`
	Effort        string `toml:"model_reasoning_effort"`
	ContextWindow int64  `toml:"model_context_window"`
	Catalog       string `toml:"model_catalog_json"`
	ProviderName  string `toml:"model_provider"`
	BaseURL       string `toml:"openai_base_url"`
	ChatGPTURL    string `toml:"chatgpt_base_url"`
	LoginStore    string `toml:"cli_auth_credentials_store"`

	Providers map[string]provider `toml:"model_providers"`

	dir      string   // the user's CODEX_HOME
	provider provider // the one in use
	hasTable bool     // it has one in config.toml
}

func loadConfig(env child.Env) (config, error) {
	c := config{dir: cmp.Or(env["CODEX_HOME"], filepath.Join(env.Home(), ".codex"))}
	if !filepath.IsAbs(c.dir) { // the current folder may be a stranger's checkout
		return config{}, errors.New("cannot find Codex's settings: set HOME, or CODEX_HOME, to an absolute path")
	}
	path := filepath.Join(c.dir, "config.toml")
	text, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config{}, fmt.Errorf("read Codex's settings: %w", err)
	}
	if err := toml.Unmarshal([]byte(text), &c); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path = fmt.Sprintf("%s:%d", path, line)
		}
		return config{}, fmt.Errorf("%s: %w; correct it, since it decides where code goes", path, err)
	}
	c.ProviderName = cmp.Or(c.ProviderName, openAI)
	// Codex lets no table replace these.
	if c.ProviderName != openAI && c.ProviderName != ollama && c.ProviderName != lmStudio {
		c.provider, c.hasTable = c.Providers[c.ProviderName]
	}
	if rest, ok := strings.CutPrefix(c.Catalog, "~/"); ok {
		c.Catalog = filepath.Join(env.Home(), rest)
	} else if c.Catalog != "" && !filepath.IsAbs(c.Catalog) {
		c.Catalog = filepath.Join(c.dir, c.Catalog)
	}
	return c, nil
}

// variables returns those that the login and the provider need.
func (c config) variables() []string {
	names := []string{
		"CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT",
		"OPENAI_FEDERATION_RULE_ID", "OPENAI_IDENTITY_TOKEN_FILE", "OPENAI_ORGANIZATION", "OPENAI_PROJECT",
	}
	if c.ProviderName == bedrock {
		names = append(names, "AWS_*")
	}
	return append(names, c.provider.variables()...)
}

// recipient says where Codex sends code when it runs with env.
func (c config) recipient(env child.Env) (string, error) {
	var setting, address string
	switch {
	case c.ProviderName == openAI:
		setting, address = "openai_base_url", c.BaseURL
	case c.ProviderName == ollama:
		setting, address = "CODEX_OSS_BASE_URL", localURL(env, "11434")
	case c.ProviderName == lmStudio:
		setting, address = "CODEX_OSS_BASE_URL", localURL(env, "1234")
	case c.provider.BaseURL != "":
		setting, address = "model_providers."+c.ProviderName+".base_url", c.provider.BaseURL
	case c.ProviderName == bedrock:
		return program + "@bedrock", nil
	case !c.hasTable:
		return "", fmt.Errorf("cannot tell where code would go: %s has no [model_providers.%s]; add it",
			filepath.Join(c.dir, "config.toml"), c.ProviderName)
	}
	if address == "" {
		return program, nil
	}
	host, err := child.Host(setting, address)
	if err != nil {
		return "", err
	}
	if host == "api.openai.com" || host == "chatgpt.com" {
		return program, nil
	}
	return program + "@" + host, nil
}

func localURL(env child.Env, port string) string {
	return cmp.Or(env["CODEX_OSS_BASE_URL"], "http://localhost:"+cmp.Or(env["CODEX_OSS_PORT"], port))
}

// carried returns the settings to pass on, except the model and the catalogue.
func (c config) carried() table {
	t := table{
		"model_provider":             c.ProviderName,
		"model_reasoning_effort":     c.Effort,
		"model_context_window":       c.ContextWindow,
		"cli_auth_credentials_store": c.LoginStore,
	}
	if c.BaseURL != "" {
		// Alone, the second would redirect traffic without showing in the recipient.
		t["openai_base_url"], t["chatgpt_base_url"] = c.BaseURL, c.ChatGPTURL
	}
	if p := c.provider; c.hasTable {
		if c.ProviderName != bedrock { // which takes no such settings
			p.RequestRetries, p.StreamRetries = 1, 3
		}
		t["model_providers"] = table{c.ProviderName: p}
	}
	maps.DeleteFunc(t, func(_ string, value any) bool { return value == "" || value == int64(0) })
	return t
}
