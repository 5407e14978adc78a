package codex

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mergelens/mergelens/internal/reviewers/child"
)

// A provider is a table of model_providers.
type provider struct {
	Name           string            `toml:"name,omitempty"`
	BaseURL        string            `toml:"base_url,omitempty"`
	WireAPI        string            `toml:"wire_api,omitempty"`
	Query          map[string]string `toml:"query_params,omitempty"`
	UsesLogin      bool              `toml:"requires_openai_auth,omitempty"`
	Token          string            `toml:"experimental_bearer_token,omitempty"`
	TokenVariable  string            `toml:"env_key,omitempty"`
	Headers        map[string]string `toml:"http_headers,omitempty"`
	HeaderVariable map[string]string `toml:"env_http_headers,omitempty"`
	TokenCommand   table             `toml:"auth,omitempty"`
	AWS            table             `toml:"aws,omitempty"`
	IdleTimeout    int64             `toml:"stream_idle_timeout_ms,omitempty"`
	RequestRetries int               `toml:"request_max_retries,omitempty"`
	StreamRetries  int               `toml:"stream_max_retries,omitempty"`
}

// variables returns those that the provider reads its credentials from.
func (p *provider) variables() []string {
	return append(slices.Collect(maps.Values(p.HeaderVariable)), p.TokenVariable)
}

// moveSecrets turns the token and the headers into variables, which it returns.
// The table travels in an argument, where other users could read them.
func (p *provider) moveSecrets() child.Env {
	env, headers := child.Env{}, map[string]string{}
	if p.Token != "" && p.TokenVariable == "" {
		p.TokenVariable = "MERGELENS_PROVIDER_TOKEN"
		env[p.TokenVariable] = p.Token
	}
	for header, value := range p.Headers {
		headers[header] = fmt.Sprint("MERGELENS_PROVIDER_HEADER_", len(headers))
		env[headers[header]] = value
	}
	maps.Copy(headers, p.HeaderVariable)
	p.Token, p.Headers, p.HeaderVariable = "", nil, headers
	return env
}

// secrets returns the provider's credentials, whatever their variables are called.
func (p *provider) secrets(env child.Env) []string {
	secrets := []string{env[p.TokenVariable]}
	for header, variable := range p.HeaderVariable {
		secrets = append(secrets, child.HeaderSecret(header, env[variable]))
	}
	return secrets
}
