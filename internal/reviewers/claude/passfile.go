package claude

import (
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// writeSettings writes the settings file of a run, and returns its environment. The file
// outlives a mergelens that is killed, so it must hold no credential. A command may be
// no more than "echo KEY": each therefore travels in a variable.
func (r *Reviewer) writeSettings(folder *child.Folder, token secret.Value) (child.Env, error) {
	env := r.Env.With(lockedEnv(token))
	f := file{r.user.settings, r.user.overrides(env)}
	for i, command := range []*string{&f.APIKeyHelper, &f.AWSAuthRefresh, &f.AWSCredentialExport, &f.GCPAuthRefresh} {
		if *command != "" {
			name := fmt.Sprint("MERGELENS_COMMAND_", i)
			env[name], *command = *command, runVariable(name)
		}
	}
	return env, folder.WriteJSON(settingsFile, f)
}

// runVariable returns the line with which the system's shell runs a variable's value.
func runVariable(name string) string {
	if runtime.GOOS == "windows" {
		return "call %" + name + "%"
	}
	return `eval "$` + name + `"`
}

// overrides put back each variable of env that .claude.json would change.
func (u user) overrides(env child.Env) map[string]text {
	overrides := map[string]text{}
	for name, value := range u.global {
		if string(value) != env[name] {
			overrides[name] = text(env[name])
		}
	}
	return overrides
}

// checkOverrides refuses a credential that could apply only by being written to
// the settings file.
func (u user) checkOverrides(secrets []secret.Value) error {
	overrides := u.overrides(u.env)
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		if value := string(overrides[name]); secret.Redact(value, secrets...) != value {
			return fmt.Errorf("%s sets %s, but your other settings give it another credential; remove it from that file, where it has no effect",
				globalPath(u.dir, u.env), name)
		}
	}
	return nil
}
