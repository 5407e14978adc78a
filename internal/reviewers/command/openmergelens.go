package command

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/spec"
)

// oldSystem takes the place of a pass's System, which is all about other tools.
//
//go:embed openmergelens.md
var oldSystem string

// oldEnvironment returns what OpenMergeLens lets a reviewer see, and what the
// block adds.
func oldEnvironment(r *spec.Reviewer, env []string) child.Env {
	names := []string{
		"HOME", "PATH", "USER", "LANG", "LC_*", "NO_COLOR", "TMPDIR", "TMP", "TEMP",
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMDATA", "PROGRAMFILES",
		"USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA",
	}
	program := strings.ToLower(filepath.Base(r.Command[0]))
	switch strings.TrimSuffix(program, filepath.Ext(program)) {
	case "claude":
		names = append(names, "ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CONFIG_DIR", "AWS_*", "GOOGLE_*", "CLOUD_ML_REGION")
	case "codex":
		names = append(names, "CODEX_HOME")
	}
	return child.ParseEnv(env).Pick(slices.Concat(names, r.Env)...).With(child.Env{"GH_PROMPT_DISABLED": "1"})
}

// introduceOldTool names this program as the MCP server. The token goes in a
// file, since arguments can be seen by other users.
func introduceOldTool(folder *child.Folder, pass reviewers.Request) (tool, prompt string, err error) {
	const server, endpointFile = "openmergelens", "endpoint.json"
	self, err := os.Executable()
	if err != nil {
		return "", "", err
	}
	type launch struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	err = errors.Join(
		folder.WriteJSON(endpointFile, endpoint{pass.Tools.URL + "/" + reviewers.OpenMergeLensTool, pass.Tools.Token.Reveal()}),
		folder.WriteJSON(configFile, map[string]map[string]launch{"mcpServers": {
			server: {self, []string{ServeCommand, folder.Path(endpointFile)}},
		}}),
	)
	return "mcp__" + server + "__" + reviewers.OpenMergeLensTool, oldSystem + "\n" + oldPrompt(pass.Prompt), err
}

// oldPrompt rewords a pass's prompt for the one tool and its form of answer. A
// test holds the phrases to the prompts. The user's guidance stays as it is.
func oldPrompt(prompt string) string {
	opening, role := "", prompt
	if i := strings.LastIndex(prompt, "</guidance>"); i >= 0 {
		opening, role = prompt[:i], prompt[i:]
	}
	role = strings.NewReplacer(
		"`pull_request`", "`metadata`",
		"`diff` with no `path`", "`cumulative_diff`",
		"; `diff`\nwith a `path` shows any other changed file", "",
		"; with a `path` it gives all of a file's changes", "",
		"`diff`", "`cumulative_diff`",
		": with `search` and its `context` in this repository, and with `dependency`\n   in a library", "",
		"is `minor`", "is not",
		" Read each failed CI job with\n   `ci`, and note", " Note",
		",\n     with `dependency` if it is in a library", "",
		" If the version of a dependency changed,\n   check with `dependency` that it still does what its callers expect.", "",
		", so `search` for it first", "",
		"use `search` with `context` to find", "find",
		"twice with `read_file`: with `side: \"base\"`, and at the head", "with `file_context`, and see in the diff how it was",
		"`read_file`", "`file_context`",
		"files that you leave unread are named in the review", "your answer is discarded unless you read them all",
		"If you have findings, call `discussion`, and leave out what people have raised or answered", "Leave out what has been raised already",
		"a reply in `discussion`", "a reply",
		" Copy `quote`\n  from the diff. Keep a `suggestion` only if you have checked that it is the whole fix and is\n  valid in place of exactly the quoted lines.", "",
		", with the numbers of the candidates that\n  it stands for in `candidates`", "",
		"Call `submit_review`", "Print your answer",
		"Read the diff and\ncall `submit_review`. If you cannot call it, end with its arguments", "Read the metadata\nand every page of the diff, and print your answer",
	).Replace(role)
	return strings.Replace(opening+role, "the mergelens tools show", "your tool shows", 1)
}
