package claude

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers/child"
)

const defaultHost = "api.anthropic.com"

// A cloud is a provider that a variable switches on in place of Anthropic's API.
type cloud struct {
	name      string
	toggle    string
	endpoint  string   // the variable that overrides its URL
	variables []string // that it needs
}

var (
	aws    = []string{"AWS_*"}
	google = []string{"CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CONFIG"}

	clouds = []cloud{
		{"bedrock", "CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL", aws},
		{"bedrock", "CLAUDE_CODE_USE_MANTLE", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", aws},
		{"vertex", "CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_BASE_URL", google},
		{"foundry", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL", []string{"AZURE_*"}},
		{"anthropic-aws", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "ANTHROPIC_AWS_BASE_URL", aws},
		{"anthropic-google-cloud", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL", google},
	}
)

func activeClouds(env child.Env) []cloud {
	return slices.DeleteFunc(slices.Clone(clouds), func(c cloud) bool {
		return !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(env[c.toggle])))
	})
}

// cloudVariables allows a cloud's credentials only when that cloud is in use.
func cloudVariables(env child.Env) []string {
	var patterns []string
	for _, c := range activeClouds(env) {
		patterns = append(append(patterns, c.toggle), c.variables...)
	}
	return patterns
}

// recipientOf says where Claude Code sends code when it runs with env.
func recipientOf(env child.Env) (_ string, err error) {
	if env["ANTHROPIC_UNIX_SOCKET"] != "" {
		return "", errors.New("cannot tell where code would go through ANTHROPIC_UNIX_SOCKET; unset it")
	}
	active := activeClouds(env)
	if len(active) == 0 {
		active = []cloud{{name: defaultHost, endpoint: "ANTHROPIC_BASE_URL"}}
	}
	var place string
	for _, c := range active {
		next := c.name
		if address := env[c.endpoint]; address != "" {
			if next, err = child.Host(c.endpoint, address); err != nil {
				return "", err
			}
		}
		if place != "" && next != place {
			return "", fmt.Errorf("cannot tell where code would go: both %s and %s are on; unset one", active[0].toggle, c.toggle)
		}
		place = next
	}
	if place == defaultHost {
		return program, nil
	}
	return program + "@" + place, nil
}
