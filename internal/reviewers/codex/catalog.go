package codex

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/proc"
)

// maxCatalog is the most that is read of a catalogue; Codex's own is about 1 MiB.
const maxCatalog = 32 << 20

// A catalog describes the models that Codex knows. Its entries keep the fields
// that mergelens does not know.
type catalog struct {
	Models []map[string]any `json:"models"`
}

// readCatalog asks Codex for the models of the user's account and provider.
func (r *Reviewer) readCatalog(ctx context.Context, folder *child.Folder, env child.Env) (catalog, error) {
	settings := r.config.settings()
	if r.config.Catalog != "" {
		settings["model_catalog_json"] = r.config.Catalog
	}
	flags, err := configFlags(settings, featuresOff())
	if err != nil {
		return catalog{}, err
	}
	stdout := proc.Tail{Limit: maxCatalog}
	var c catalog
	err = folder.Run(ctx, append([]string{"debug", "models"}, flags...), env, nil, &stdout)
	if err == nil {
		err = json.Unmarshal([]byte(stdout.String()), &c)
	}
	if err != nil {
		return catalog{}, child.NeedsUser("could not list its models (%s); update Codex, and check its config.toml", describe(err))
	}
	return c, nil
}

// defaultModel returns the first of the models that Codex shows to its user.
func (c catalog) defaultModel() string {
	name, first := "", math.Inf(1)
	for _, model := range c.Models {
		if priority, _ := model["priority"].(float64); model["visibility"] == "list" && priority < first {
			name, _ = model["slug"].(string)
			first = priority
		}
	}
	return name
}

// takes reports whether a model is known to take an effort. One that does not would
// refuse the request.
func (c catalog) takes(name, effort string) bool {
	for _, model := range c.Models {
		if model["slug"] == name {
			levels, _ := model["supported_reasoning_levels"].([]any)
			return slices.ContainsFunc(levels, func(level any) bool {
				fields, _ := level.(map[string]any)
				return fields["effort"] == effort
			})
		}
	}
	return false
}

// withoutTools removes the tools that come with a model, which no setting turns off.
func (c catalog) withoutTools() catalog {
	for _, model := range c.Models {
		model["tool_mode"] = nil
		model["apply_patch_tool_type"] = nil
		model["multi_agent_version"] = nil
		model["experimental_supported_tools"] = []string{}
		model["supports_search_tool"] = false
	}
	return c
}
