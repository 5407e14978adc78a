package checks

import (
	"cmp"
	"io/fs"
	"regexp"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A project has a command line for each step that it supports. They are made of
// constants and the quoted name of its folder: no text of a pull request becomes shell code.
type project struct {
	install, build, test, lint string

	settings string            // shell code that goes before each
	files    map[string]string // what they expect in the home, by name
	partial  bool              // install leaves out something that the project declares
	floats   bool              // install may bring in the newest release of the project itself, whatever the date
}

func (p project) command(step pr.Step) string {
	return map[pr.Step]string{pr.Install: p.install, pr.Build: p.build, pr.Test: p.test, pr.Lint: p.lint}[step]
}

// A source is the head's files, and the programs that the sandbox has.
type source struct {
	files     fs.FS
	installed func(program string) bool
}

// glob returns the files that match each of the patterns. A bad pattern matches none.
func (s source) glob(patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(s.files, pattern)
		names = append(names, matches...)
	}
	return names
}

func (s source) has(patterns ...string) bool { return len(s.glob(patterns...)) > 0 }

// read joins the text of those files that exist and are readable.
func (s source) read(names ...string) string {
	var texts []string
	for _, name := range names {
		if file, err := s.files.Open(name); err == nil {
			text, _ := textfile.Decode(file)
			texts = append(texts, text)
			file.Close()
		}
	}
	return strings.Join(texts, "\n")
}

// detect returns the first kind of project that has tests, or else a linter. Node
// and Python come last, since other projects use them for their tooling. A
// Makefile fills the gaps.
func detect(s source) project {
	var chosen project
	for _, kind := range []func(source) project{goProject, rustProject, mavenProject, gradleProject, nodeProject, pythonProject} {
		p := kind(s)
		if p.test != "" {
			chosen = p
			break
		}
		// Settings alone still serve the commands of a Makefile or a checks block.
		if chosen.lint == "" && (p.lint+p.build+p.install != "" || chosen.install == "" && p.settings != "") {
			chosen = p
		}
	}
	makefile := s.read("GNUmakefile", "makefile", "Makefile")
	chosen.test = cmp.Or(chosen.test, makeTarget(makefile, "test"), makeTarget(makefile, "check"))
	chosen.lint = cmp.Or(chosen.lint, makeTarget(makefile, "lint"))
	return chosen
}

func makeTarget(makefile, target string) string {
	if regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( +[\w.-]+)* *::?([^=:]|$)`).MatchString(makefile) {
		return "make " + target
	}
	return ""
}

func goProject(s source) project {
	var packages string
	switch {
	case s.has("go.work"): // where ./... would leave out every module but the top one
		packages = ` $(go list -m -f '{{.Dir}}/...')`
	case s.has("go.mod"):
		packages = " ./..."
	default:
		return project{}
	}
	// go vet compiles the tests too. Naming one analyzer turns off the others, which are for the lint step.
	p := project{build: "go vet -buildtag" + packages, test: "go test -fullpath" + packages, lint: "go vet" + packages}
	if !s.has("vendor/modules.txt") {
		p.install = "go mod download"
	}
	if s.has(".golangci.*") && s.installed("golangci-lint") {
		p.lint = "golangci-lint run" + strings.TrimSuffix(packages, " ./...")
	}
	return p
}

func rustProject(s source) project {
	if !s.has("Cargo.toml") {
		return project{}
	}
	return project{
		// From another folder, cargo ignores .cargo/config.toml, which can name programs.
		install: `cd && cargo fetch --manifest-path "$OLDPWD/Cargo.toml"`,
		build:   "cargo check --workspace --all-targets --message-format=short",
		test:    "cargo test --workspace --no-fail-fast",
		lint:    "cargo clippy --workspace --all-targets --message-format=short",
		floats:  !s.has("Cargo.lock"),
	}
}

func mavenProject(s source) project {
	if !s.has("pom.xml") {
		return project{}
	}
	p := project{
		// Maven fetches its test runner only on the way to running tests, so this selects none.
		install: "mvn -B -q test -Dgroups=none -Dmaven.test.failure.ignore",
		test:    "mvn -B -q --offline test",
	}
	if strings.Contains(s.read("pom.xml"), "maven-checkstyle-plugin") {
		p.install += " checkstyle:checkstyle"
		p.lint = "mvn -B --offline checkstyle:check"
	}
	return p
}

// Gradle has no task of its own that only downloads.
const (
	gradleScript = "fetch.gradle"
	gradleFetch  = `allprojects { p ->
  p.tasks.register("mergelensFetch") {
    doLast { p.configurations.findAll { it.canBeResolved }.each { c -> c.incoming.artifactView { it.lenient(true) }.files.files } }
  }
}`
)

func gradleProject(s source) project {
	if !s.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return project{}
	}
	gradle := "gradle --no-daemon --console=plain"
	if s.has("gradlew") {
		gradle = "sh gradlew --no-daemon --console=plain"
	}
	return project{
		install: gradle + ` -I "$HOME/` + gradleScript + `" mergelensFetch`,
		test:    gradle + " --offline test",
		lint:    gradle + " --offline check -x test",
		files:   map[string]string{gradleScript: gradleFetch},
	}
}
