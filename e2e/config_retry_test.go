//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/githubtest"
)

func TestTheMenuKeepsAnswersAfterAnError(t *testing.T) {
	t.Parallel()
	forge := githubtest.New(t)
	n := newNewcomer(t, forge)
	n.must("init", "-reviewer=rules", "-forge=github", "-host="+forge.URL.String(), "-token-file="+n.tokenFile, "-repo=acme/api")
	n.env = append(n.env, "FORGE_TOKEN="+forge.Token().Reveal())

	// Each second try takes what it is offered, and only completes the last answer.
	const menu = "What do you want to change?"
	run := n.atTerminal("config")
	run.play(
		exchange{menu, strings.Repeat(keyDown, 4) + keyEnter},
		exchange{"Add an account", keyDown + keyEnter},
		exchange{"Where is your token?", keyDown + keyDown + keyEnter},
		exchange{"Which variable?", "FORGE_TO" + keyEnter},
		exchange{"That change was not saved", ""},
		exchange{menu, keyEnter},
		exchange{"Add an account", keyEnter},
		exchange{"Where is your token?", keyEnter},
		exchange{"Which variable?", "KEN" + keyEnter},
		exchange{"Saved: Accounts", ""},

		exchange{menu, strings.Repeat(keyUp, 4) + keyEnter},
		exchange{"Who should review?", keyUp + keyEnter},
		exchange{"What is its command line?", "my-cli" + keyEnter},
		exchange{"That change was not saved", ""},
		exchange{menu, keyEnter},
		exchange{"Who should review?", keyEnter},
		exchange{"What is its command line?", " {{mcp_config}}" + keyEnter},
		exchange{"Do you consent?", keyEnter},
		exchange{"Saved: Reviewer", ""},
		exchange{menu, keyInterrupt},
	)
	run.exits(1)
	wantText(t, n.workspace(), `token_env = "FORGE_TOKEN"`, `["my-cli", "{{mcp_config}}"]`)
}
