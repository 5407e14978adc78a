package checks

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strings"
)

// onceScript is the file that holds a test script which no longer watches.
const onceScript = "test-without-watching.sh"

// A manifest is a package.json.
type manifest struct {
	Scripts              struct{ Test, Lint string }
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	Workspaces           json.RawMessage
}

func (m manifest) uses(name string) bool {
	return m.Dependencies[name] != "" || m.DevDependencies[name] != ""
}

func nodeProject(s source) project {
	if !s.has("package.json") {
		return project{}
	}
	p, manager := nodeManager(s)
	var m manifest
	if json.Unmarshal([]byte(s.read("package.json")), &m) != nil {
		return p // the manager will say what is wrong with it
	}
	if len(m.Dependencies)+len(m.DevDependencies)+len(m.OptionalDependencies)+len(m.Workspaces) == 0 && manager == "npm" {
		p.install = ""
	}

	p.build = typeCheck(s, m)

	// CI=true keeps both Jest and Vitest from watching, unless a script insists.
	switch script, once := m.Scripts.Test, withoutWatching(m.Scripts.Test); {
	case once != script:
		p.test, p.files = `PATH="$PWD/node_modules/.bin:$PATH" sh "$HOME/`+onceScript+`"`, map[string]string{onceScript: once}
	case script != "" && !strings.Contains(script, "no test specified"):
		p.test = manager + " run test"
	case m.uses("vitest"):
		p.test = "node_modules/.bin/vitest run"
	case m.uses("jest"):
		p.test = "node_modules/.bin/jest --ci --watchAll=false"
	}
	switch {
	case m.Scripts.Lint != "":
		p.lint = manager + " run lint"
	case s.has("eslint.config.*", ".eslintrc*"):
		p.lint = "node_modules/.bin/eslint ."
	}
	return p
}

// typeCheck returns the command that checks a TypeScript project, or "".
func typeCheck(s source, m manifest) string {
	var tsc string
	switch {
	case !s.has("tsconfig.json"):
		return ""
	case m.uses("vue-tsc"):
		tsc = "node_modules/.bin/vue-tsc"
	case m.uses("typescript"):
		tsc = "node_modules/.bin/tsc"
	case s.installed("tsc"):
		tsc = "tsc"
	default:
		return ""
	}
	switch {
	case strings.Contains(s.read("tsconfig.json"), `"references"`): // only --build follows them
		return tsc + " --build --pretty false"
	case s.isNodeWorkspace() && s.has("*/tsconfig.json", "*/*/tsconfig.json"): // each member has its own options
		return ""
	default:
		return tsc + " --noEmit --pretty false"
	}
}

func (s source) isNodeWorkspace() bool {
	var m manifest
	return s.has("pnpm-workspace.yaml") || json.Unmarshal([]byte(s.read("package.json")), &m) == nil && len(m.Workspaces) > 0
}

func withoutWatching(script string) string {
	words := regexp.MustCompile(` --watch[\w=-]*( true\b| false\b)?|\bvitest (watch|dev|-w)[\w./-]*`)
	return words.ReplaceAllStringFunc(script, func(word string) string {
		switch strings.TrimSuffix(strings.TrimSuffix(word, "=true"), " true") {
		case " --watch", " --watchAll":
			return ""
		case "vitest watch", "vitest dev", "vitest -w":
			return "vitest run"
		default:
			return word
		}
	})
}

// nodeManager picks by the lock file. An .npmrc can name any program as git, and
// a dependency from git runs its own scripts, so npm and pnpm get no git.
func nodeManager(s source) (p project, program string) {
	switch {
	case s.has("pnpm-lock.yaml"):
		return project{install: "npm_config_git=false pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile"}, "pnpm"
	case strings.Contains(s.read("yarn.lock"), "\n__metadata:"):
		// Yarn 2 and later would load the plugins that .yarnrc.yml lists, so it
		// looks for its settings under a name that no author can know.
		settings := "export YARN_RC_FILENAME=" + rand.Text() + ".yml YARN_NODE_LINKER=node-modules\n"
		return project{install: "yarn install --immutable --mode=skip-build", settings: settings}, "yarn"
	case s.has("yarn.lock"):
		return project{install: "yarn install --frozen-lockfile --ignore-scripts --no-default-rc --non-interactive"}, "yarn"
	case s.has("package-lock.json", "npm-shrinkwrap.json"):
		return project{install: "npm ci --ignore-scripts --git=false --no-audit --no-fund"}, "npm"
	default:
		return project{install: "npm install --ignore-scripts --git=false --no-audit --no-fund"}, "npm"
	}
}
