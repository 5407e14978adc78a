package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// Pause makes the workspace's scheduled runs on this machine do nothing until a time, or
// with the zero time until Resume. It loads no workspace, so a broken one can be paused.
func (a *App) Pause(ctx context.Context, until time.Time) (workspace string, pause plan.SchedulePause, err error) {
	if workspace, err = a.existingWorkspace(ctx); err != nil {
		return "", pause, err
	}
	pause = plan.SchedulePause{Since: a.Clock.Now().Truncate(time.Second), Until: until.Truncate(time.Second)}
	return workspace, pause, writePause(workspace, pause)
}

// Resume ends the workspace's pause, and reports whether there was one.
func (a *App) Resume(ctx context.Context) (workspace string, wasPaused bool, err error) {
	if workspace, err = a.existingWorkspace(ctx); err != nil {
		return "", false, err
	}
	pause, err := readPause(workspace)
	if err == nil && !pause.Lasts(a.Clock.Now()) {
		return workspace, false, nil
	}
	// The end stays on record, so that doctor does not count the pause as missed runs.
	pause.Until = a.Clock.Now()
	return workspace, true, writePause(workspace, pause)
}

func (a *App) existingWorkspace(ctx context.Context) (string, error) {
	path, err := a.absWorkspace(ctx)
	if err == nil {
		_, err = spec.Files(path)
	}
	return path, err
}

// pauseInForce returns nil if the workspace is not paused now.
func (a *App) pauseInForce(workspace string) (*plan.SchedulePause, error) {
	pause, err := readPause(workspace)
	if err != nil || !pause.Lasts(a.Clock.Now()) {
		return nil, err
	}
	return &pause, nil
}

// notePause makes a plan say whether scheduled runs are paused.
func (s *Session) notePause(p *plan.Plan) {
	var err error
	if p.Paused, err = s.app.pauseInForce(s.world.Workspace.Path); err != nil {
		p.Warnings = append(p.Warnings, err.Error())
	}
}

// pauseFile is where a workspace's last pause is kept. It is not in the state's database:
// that may be a whole team's, and a paused run must not even connect to it.
func pauseFile(workspace string) (string, error) {
	dirs, err := home.Find()
	if filepath.Base(workspace) == spec.MainFile {
		workspace = filepath.Dir(workspace)
	}
	return filepath.Join(dirs.State, "pauses", string(pr.DigestOf(home.RealPath(workspace)))+".json"), err
}

// readPause returns a workspace's last pause, which may be over, or zero.
func readPause(workspace string) (pause plan.SchedulePause, err error) {
	path, err := pauseFile(workspace)
	if err != nil {
		return pause, err
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &pause)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return plan.SchedulePause{}, fmt.Errorf("could not read from %s whether scheduled runs are paused: %w; `mergelens pause` or `mergelens resume` writes it again", path, err)
	}
	return pause, nil
}

func writePause(workspace string, pause plan.SchedulePause) error {
	path, err := pauseFile(workspace)
	if err != nil {
		return err
	}
	data, err := json.Marshal(pause)
	if err != nil {
		return err
	}
	return writePrivate(path, data)
}

// writePrivate replaces a file that only the user may read, and makes its folder.
func writePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return textfile.Replace(path, data, 0o600)
}
