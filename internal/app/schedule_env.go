package app

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/review/dependency"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// The variables that a job carries, besides its PATH, the network's and its reviewers'.
var (
	// Settings follow the shell.
	settingVariables = []string{
		"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME",
		"MERGELENS_HOME", "MERGELENS_MACHINE", "MERGELENS_NOTIFY",
		"GH_CONFIG_DIR", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_SSL_*", "GIT_SSH", "GIT_SSH_COMMAND",
		"GNUPGHOME", "PASSWORD_STORE_DIR",
	}
	// The desktop's stay while the shell has none, or is remote.
	desktopVariables = []string{"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP"}
	// These differ between shells to no purpose, so they stay as first installed.
	incidentalVariables = []string{
		"USER", "LOGNAME", "USERNAME", "LANG",
		"SYSTEMROOT", "COMSPEC", "PATHEXT", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "TEMP", "TMP",
	}
	// A reviewer gets these from a shell, but they may hold for that shell alone.
	shellVariables = []string{"PATH", "TMPDIR", "LC_ALL", "TZ"}
)

// env returns the environment that a scheduled run needs, given the one that is
// installed. It holds no secret, and fails if a run would need one.
func (s scheduler) env(installedEnv []string) ([]string, error) {
	now, installed := child.ParseEnv(os.Environ()), child.ParseEnv(installedEnv)
	maps.DeleteFunc(now, func(_, value string) bool { return value == "" })
	env, err := settings(now)
	if err != nil {
		return nil, err
	}
	variables, err := s.variableEnv()
	if err != nil {
		return nil, err
	}
	toolchains, checkVariables := checkNeeds(s.workspace, now)
	env = env.With(variables).With(session(now, installed)).With(checkVariables)

	accounts, reviewers := inUse(s.workspace)
	programs := []string{"git"}
	if url := s.workspace.State.URL; url.Env != "" {
		return nil, fmt.Errorf("a scheduled run would not have %s, the URL of the state; use url_file or url_command in place of url_env", url.Env)
	} else if len(url.Command) > 0 {
		programs = append(programs, url.Command[0])
	}
	for _, account := range accounts {
		if account.Token.Env != "" {
			return nil, fmt.Errorf("a scheduled run would not have %s, the token of %s; use token_file or token_command in place of token_env",
				account.Token.Env, account)
		}
		programs = append(programs, catalog.TokenProgram(account))
	}
	for _, r := range reviewers {
		variables, err := reviewerEnv(r, now, env)
		if err != nil {
			return nil, fmt.Errorf("reviewer %s: %w", r, err)
		}
		env, programs = env.With(variables), append(programs, catalog.ReviewerProgram(r))
		if catalog.Reviewers()[r.Type].New != nil {
			env = env.With(dependencyEnv(now))
		}
	}
	programs = slices.DeleteFunc(programs, func(name string) bool { return name == "" })
	env["PATH"] = schedule.SearchPath(programs, toolchains, now["PATH"], installed["PATH"])
	return env.List(), nil
}

func settings(now child.Env) (child.Env, error) {
	env := now.Pick(slices.Concat(settingVariables, child.Network)...)
	if strings.Contains(env["GIT_SSH_COMMAND"], "sshpass") { // which takes a password as an argument
		delete(env, "GIT_SSH_COMMAND")
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if hasPassword(env[name]) {
			return nil, fmt.Errorf("%s holds a password, and a schedule stores no secret; take the password out, as by using a local proxy that adds it", name)
		}
	}
	// One shell spells out a default, and another does not.
	for name, standard := range map[string]string{
		"XDG_CONFIG_HOME": ".config", "XDG_STATE_HOME": ".local/state", "XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share",
	} {
		if filepath.Clean(env[name]) == filepath.Join(env.Home(), standard) {
			delete(env, name)
		}
	}
	paths := env.Pick("MERGELENS_HOME", "GH_CONFIG_DIR", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_SSL_CERT", "GIT_SSL_KEY")
	for name, path := range paths {
		var err error
		if env[name], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return env, nil
}

func session(now, installed child.Env) child.Env {
	env := now.Pick(incidentalVariables...)
	if kept := installed.Pick(incidentalVariables...); len(kept) > 0 {
		env = kept
	}
	if u, err := user.Current(); err == nil { // without USER, Claude Code on macOS finds no login
		env["USER"] = cmp.Or(env["USER"], u.Username)
	}
	desktop := now.Pick(desktopVariables...)
	if now["SSH_CONNECTION"] == "" {
		return env.With(installed.Pick(desktopVariables...)).With(desktop)
	}
	if len(installed) == 0 {
		return env.With(desktop.Pick("DBUS_*", "XDG_RUNTIME_DIR")) // a forwarded display ends with the connection
	}
	return env.With(installed.Pick(desktopVariables...))
}

// checkNeeds returns the programs and the variables that the repositories' checks need,
// with the registries that the install step gets its packages from.
func checkNeeds(w *spec.Workspace, now child.Env) (programs []string, env child.Env) {
	var variables []string
	for _, r := range w.Repositories {
		if r.Checks != nil {
			needs := sandbox.NeedsOf(r.Checks.Image)
			programs, variables = append(programs, needs.Programs...), append(variables, needs.Variables...)
		}
	}
	if len(programs) == 0 {
		return nil, nil
	}
	settings := slices.Concat(egress.Settings(now.List()).Registries(), now.Pick(distinct(variables)...).List())
	return distinct(programs), child.ParseEnv(slices.DeleteFunc(settings, spec.HoldsSecret))
}

// dependencyEnv says where a model's dependency tool gets packages from. Without it, a
// scheduled run would ask the public registries for private packages.
func dependencyEnv(now child.Env) child.Env {
	return child.ParseEnv(slices.DeleteFunc(dependency.Variables(now.List()), spec.HoldsSecret))
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// inUse leaves out what no repository needs.
func inUse(w *spec.Workspace) (accounts []*spec.Account, reviewers []*spec.Reviewer) {
	for _, r := range w.Repositories {
		if !slices.Contains(accounts, r.Account) {
			accounts = append(accounts, r.Account)
		}
		for _, reviewer := range r.Reviewers() {
			if !slices.Contains(reviewers, reviewer) {
				reviewers = append(reviewers, reviewer)
			}
		}
	}
	return accounts, reviewers
}

// reviewerEnv returns what to add to base for a reviewer to run as it does now.
func reviewerEnv(r *spec.Reviewer, now, base child.Env) (child.Env, error) {
	kind := catalog.Reviewers()[r.Type]
	if kind.New == nil {
		return child.Env{}, nil
	}
	if r.Key.Env != "" {
		return nil, fmt.Errorf("a scheduled run would not have %s, as a schedule stores no secret; use api_key_file or api_key_command", r.Key.Env)
	}
	model, err := catalog.NewModel(r, now.List())
	if err != nil {
		return nil, err
	}
	settled := now.Pick(slices.Concat(settingVariables, desktopVariables, incidentalVariables, shellVariables)...)
	env := child.Env{}
	var withheld []string
	for _, name := range model.Variables() {
		switch value := now[name]; {
		case value == "" || settled[name] != "":
		case isSecret(name, value, model.Secrets()):
			withheld = append(withheld, name)
		default:
			env[name] = value
		}
	}
	scheduled, err := catalog.NewModel(r, base.With(env).List())
	if err != nil {
		return nil, err
	}
	for _, name := range withheld {
		if !slices.Contains(scheduled.Variables(), name) { // its own settings may have it too
			return nil, fmt.Errorf("a scheduled run would not have %s, as a schedule stores no secret; %s", name, kind.LoginHint)
		}
	}
	return env, nil
}

// isSecret goes by a variable's name and the form of its value, and by the reviewer's known secrets.
func isSecret(name, value string, known []secret.Value) bool {
	if _, err := os.Stat(value); err == nil && filepath.IsAbs(value) {
		return false // it only says where one is
	}
	named := regexp.MustCompile(`(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|(^|_)(AUTH|PASS|PAT))(_|$)`).MatchString(name)
	isSwitch := regexp.MustCompile(`(?i)^(\d|true|false|yes|no|on|off)$`).MatchString(value) || strings.HasSuffix(name, "_MS")
	return named && !isSwitch || hasPassword(value) || spec.HoldsSecret(value) || secret.Redact(value, known...) != value
}

// hasPassword reports whether value is a URL with one. A proxy's may lack its scheme.
func hasPassword(value string) bool {
	if _, rest, ok := strings.Cut(value, "://"); ok {
		value = rest
	}
	return regexp.MustCompile(`^[^/:\s]*:\S+@`).MatchString(value)
}
