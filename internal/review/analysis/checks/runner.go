package checks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
)

const lookupTimeout = time.Minute

var errExport = errors.New("the files could not be exported")

// A runner runs steps on the export of one side.
type runner struct {
	*session

	temp      *home.Temp
	dir, home string
	tree      *tree

	projects     map[folder]project
	builds       []built             // of the head
	certificates string              // shell code that names the copies in home
	uninstalled  map[folder]bool     // the install step did not pass
	refused      map[folder][]string // the hosts that the proxy refused to the install step
}

// open exports a side into a temporary folder, which lasts as long as the session.
func (s *session) open(ctx context.Context, side pr.Side) (*runner, error) {
	temp, err := home.NewTemp("checks")
	if err != nil {
		return nil, err
	}
	r := &runner{session: s, temp: temp, dir: filepath.Join(temp.Dir, "src"), home: filepath.Join(temp.Dir, "home")}
	r.projects, r.uninstalled, r.refused = map[folder]project{}, map[folder]bool{}, map[folder][]string{}
	s.runners = append(s.runners, r)
	if err := errors.Join(os.Mkdir(r.dir, 0o700), os.Mkdir(r.home, 0o700)); err != nil {
		return nil, err
	}
	if err := s.Snapshot.Export(ctx, side, r.dir); err != nil {
		return nil, fmt.Errorf("%w: %w", errExport, err)
	}
	if r.tree, err = loadTree(ctx, s.Snapshot, side); err != nil {
		return nil, err
	}
	return r, r.prepare(ctx)
}

func (r *runner) close(keepExport bool) error {
	if keepExport {
		return errors.Join(home.RemoveAll(r.home), r.temp.Keep())
	}
	return r.temp.Remove()
}

// prepare does all the reading and writing in the sandbox's folders, before
// anything of the pull request has run in them.
func (r *runner) prepare(ctx context.Context) error {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	installed := map[string]bool{}
	files := source{root.FS(), func(program string) bool {
		if _, known := installed[program]; !known {
			installed[program] = r.box.Run(ctx, sandbox.Command{Line: "command -v " + program, Dir: r.dir, Home: r.home, Timeout: lookupTimeout}) == nil
		}
		return installed[program]
	}}
	if r.tree.side == pr.HeadSide {
		r.folders, r.omitted = touchedProjects(files, r.Snapshot.Files)
	}
	for _, f := range r.folders {
		r.projects[f] = f.detect(files)
		r.floats = r.floats || r.projects[f].floats
		dir := filepath.Join(r.home, f.home())
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		for name, text := range r.projects[f].files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				return err
			}
		}
	}
	r.certificates, err = copyCertificates(r.home)
	return err
}

// attempt runs a step once. Its progress is shown with the suffix, as in "test again".
func (r *runner) attempt(ctx context.Context, s step, suffix string) (attempt, error) {
	if r.Progress != nil {
		r.Progress(fmt.Sprintf("%s%s: %s", s.name, suffix, s.Command))
	}
	return r.execute(ctx, s)
}

func (r *runner) execute(ctx context.Context, s step) (attempt, error) {
	output := proc.Tail{Limit: maxSearched}
	c := sandbox.Command{
		Line: settings + r.projects[s.folder].settings + s.Command, Dir: r.dir, Home: r.home, Timeout: s.Timeout, Output: &output,
		Network: s.name == pr.Install && r.whyOffline() == "", Env: offline,
	}
	if c.Network {
		delete(r.refused, s.folder)
		c.Line, c.Env, c.Refused = r.certificates+c.Line, nil, func(hosts []string) { r.refused[s.folder] = hosts }
	}
	if s.name == pr.Install {
		c.Env = slices.Concat(c.Env, noScripts, r.asItWas)
	}
	began := time.Now()
	err := r.box.Run(ctx, c)
	took, printed := time.Since(began), r.relative(plain(output.String()))
	check := pr.Check{Step: s.name, Command: s.Command, Duration: took, Output: unmarked(printed)}
	if s.name == pr.Install {
		r.uninstalled[s.folder] = false // an earlier attempt says nothing about this one
	}

	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		check.Status = pr.CheckPassed
	case errors.Is(err, sandbox.ErrTimeout):
		check.Status = pr.CheckTimedOut
		if s.name == pr.Install || r.uninstalled[r.installer(s.folder)] { // a slow registry is likelier than a fault in the change
			check.Status, check.Why = pr.CheckNotRun, "the dependencies could not be installed in time"
		}
	case !exited:
		return attempt{}, err
	default:
		check.Status = pr.CheckFailed
		if check.Why = r.environmentCause(ctx, s.folder, check, exit.ExitCode(), c.Network); check.Why != "" {
			check.Status = pr.CheckNotRun
		}
	}
	if s.name == pr.Install {
		r.uninstalled[s.folder] = check.Status != pr.CheckPassed
	}
	a := attempt{Check: check, script: readScript(ctx, r.tree, s.Command), cut: len(output.String()) > maxSearched-maxReported}
	// A linter may warn and still pass; what passing tests print is no complaint.
	if check.Status != pr.CheckNotRun && (check.Status != pr.CheckPassed || s.name == pr.Lint) {
		a.failures = readFailures(r.tree, s, a.script, printed)
	}
	return a, nil
}

// installer returns the folder whose install step serves a project. A command from the settings serves all.
func (r *runner) installer(f folder) folder {
	if r.Settings.Install.Command != "" {
		return folder{}
	}
	return f.installer()
}

// relative takes this machine's folders out of text that may be posted, and marks the export's with top.
func (r *runner) relative(text string) string {
	dir := r.box.Workdir(r.dir)
	pairs := []string{"file://" + dir + "/", top, dir + "/", top, dir, ".", r.home, "~"}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		pairs = append(pairs, home+"/", "~/")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
