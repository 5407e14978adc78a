package proof

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var errNoRunner = errors.New("`command` must be one call of a test runner: go test, pytest, python -m pytest, python -m unittest, " +
	"node --test, npx jest, npx vitest run, npx mocha, npm test or cargo test. `cd FOLDER &&` may come first. " +
	"Pipes, redirections, substitutions and other programs are refused")

var (
	enterFolder = lazy.Compile(`^cd +([\w./@-]+) *&& *`)
	// The shell does no more with such a line than split it into words. A dollar sign
	// that ends a word, as in -run "^TestAdd$", is only text.
	plainWords = lazy.Compile(`^(?:[\w ./:=,@+%^-]|\$ |'[^'\n]*'|"[^"\n$\\` + "`" + `]*\$?")+\$?$`)
	setting    = lazy.Compile(`^(?:PYTHONPATH|DJANGO_SETTINGS_MODULE|NODE_ENV|CGO_ENABLED|CI|TZ|LANG|LC_ALL)=`)
	runner     = lazy.Compile(`^(?:(?:go|cargo) test` +
		`|(?:(?:uv|poetry|pdm|pipenv) run )?(?:pytest|python[\d.]* (?:-m (?:pytest|unittest)|manage\.py test))` +
		`|(?:node|(?:npx )?tsx)(?: --[\w-]+(?:=\S+)?| tsx)* --test` +
		`|(?:npx |pnpm (?:exec )?|yarn |(?:\./)?node_modules/\.bin/)?(?:jest|vitest|mocha)` +
		`|(?:npm|pnpm|yarn) (?:run )?test(?::[\w-]+)?)(?: |$)`)
	interpreter = lazy.Compile(`^(?:python[\d.]*|node)$`)
	// These options run other code than the file that the comment shows.
	otherCode = lazy.Compile(`^--?(?:exec|toolexec|overlay|ldflags|eval|print|e|script-shell|node-options)(?:=|$)|data:`)
)

// commandLine returns what to run for the test's command, or refuses it. Anything but a
// test runner could print a failure on one side only, and so fake a proof.
func (t Test) commandLine() (string, error) {
	folder, call := "", t.Command
	if m := enterFolder.Get().FindStringSubmatch(call); m != nil {
		folder, call = m[1], call[len(m[0]):]
	}
	words, err := shlex.Split(call)
	for len(words) > 0 && setting.Get().MatchString(words[0]) {
		words = words[1:]
	}
	if err != nil || !plainWords.Get().MatchString(call) || slices.ContainsFunc(words, otherCode.Get().MatchString) {
		return "", errNoRunner
	}
	runsItself := len(words) > 1 && interpreter.Get().MatchString(words[0]) && path.Join(folder, words[1]) == t.Path
	if !runsItself && !runner.Get().MatchString(strings.Join(words, " ")) {
		return "", errNoRunner
	}
	if words[0] == "go" { // without -v, a test that is skipped looks like one that passed
		return strings.TrimSuffix(t.Command, call) + strings.Replace(call, "go test", "go test -v", 1), nil
	}
	return t.Command, nil
}
