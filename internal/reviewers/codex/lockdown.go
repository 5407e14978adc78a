package codex

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
)

// A table is TOML for Codex.
type table = map[string]any

// lockDown lists all that must be off: Codex has no allow-list of tools.
func lockDown(folder *child.Folder, tools reviewers.Endpoint) table {
	return table{
		"approval_policy":                  "never",
		"web_search":                       "disabled",
		"agents":                           table{"enabled": false},
		"analytics":                        table{"enabled": false},
		"project_doc_max_bytes":            0,
		"include_environment_context":      false,
		"include_permissions_instructions": false,
		"skills":                           table{"include_instructions": false, "bundled": table{"enabled": false}},
		"tools": table{
			"experimental_request_user_input": table{"enabled": false},
			"update_plan":                     table{"enabled": false},
		},
		// Under the read-only sandbox, apply_patch's errors would tell what a file holds.
		"default_permissions":     "mergelens",
		"permissions":             table{"mergelens": table{"filesystem": table{":root": "deny"}}},
		"model_instructions_file": folder.Path(systemFile),
		"model_catalog_json":      folder.Path(catalogFile),
		"mcp_servers": table{reviewers.ServerName: table{
			"url":                         tools.URL,
			"bearer_token_env_var":        child.TokenVariable,
			"required":                    true,
			"enabled_tools":               tools.Names,
			"default_tools_approval_mode": "approve",
			"omit_tools_from":             []string{"deferred", "code_mode"}, // so they are offered directly
			"startup_timeout_sec":         10,
			"tool_timeout_sec":            60,
		}},
	}
}

func featuresOff() table {
	features := table{}
	for _, name := range []string{
		"shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "apps", "plugins",
		"hooks", "memories", "goals", "sleep_tool", "tool_suggest", "browser_use", "computer_use",
		"skill_mcp_dependency_install", "unbounded_connection_retries",
	} {
		features[name] = false
	}
	return table{"features": features}
}

func configFlags(tables ...table) ([]string, error) {
	var flags []string
	for _, t := range tables {
		for _, key := range slices.Sorted(maps.Keys(t)) {
			var line strings.Builder
			if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(table{key: t[key]}); err != nil {
				return nil, fmt.Errorf("encode %s: %w", key, err)
			}
			flags = append(flags, "-c", strings.TrimSpace(line.String()))
		}
	}
	return flags, nil
}
