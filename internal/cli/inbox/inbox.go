// Package inbox is the full-screen program of `mergelens inbox`. It draws and takes
// keys. Every decision and every change is a call of package app.
package inbox

import (
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A Terminal is where the inbox runs.
type Terminal struct {
	In, Out *os.File
	Color   bool
	// Browse opens a URL in the user's browser.
	Browse func(ctx context.Context, url string) error
}

// Run shows the inbox until the user quits or ctx ends. It returns when all the work
// that it started has stopped.
func Run(ctx context.Context, a *app.App, inbox *app.Inbox, t Terminal) error {
	rows, err := inbox.List(ctx)
	if err != nil {
		return err
	}
	workCtx, stop := context.WithCancel(ctx)
	m := &model{app: a, inbox: inbox, browser: t.Browse, worker: &worker{ctx: workCtx}, reviews: map[string]activity{}}
	m.list.set(rows)

	options := []tea.ProgramOption{tea.WithContext(ctx), tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithoutSignalHandler()}
	if !t.Color {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	program := tea.NewProgram(m, options...)
	m.worker.send = program.Send

	user := a.User
	a.User = statusLine{m}
	_, err = program.Run()
	stop()
	m.worker.running.Wait()
	a.User = user
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// statusLine is the app's user while the inbox has the screen. It answers no question.
type statusLine struct{ m *model }

func (s statusLine) Tell(text string) { s.m.worker.then(func() { s.m.tell(text) }) }
func (s statusLine) Warn(text string) { s.m.worker.then(func() { s.m.warn(text) }) }

// Diagnose drops the workspace's warnings, which were printed before the inbox opened.
func (statusLine) Diagnose(spec.Diagnostics) {}

func (statusLine) CanAnswer() bool                                   { return false }
func (statusLine) TrustFolder(context.Context, string) (bool, error) { return false, nil }
func (statusLine) Consent(context.Context, pr.Address, string) bool  { return false }
