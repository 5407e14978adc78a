// Package app has one call for each thing that a user can ask for. A call returns
// data, takes callbacks for questions and progress, and never prints, so that any
// front end can use it.
package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/clock"
)

// An App is what all calls share: the user, and the workspace that they chose.
type App struct {
	User  User
	Clock clock.Clock

	RunID   pr.ID
	Command string    // for the log, as in "state show"
	LogEcho io.Writer // gets the log too, if LogVariable is set

	WorkspacePath string // empty to look in the usual places
	Folder        string // the current folder, if the user named it
	Variables     []spec.VarFlag
}

// A User takes the messages and questions that can come up in any call.
type User interface {
	Tell(text string)
	Warn(text string)
	Diagnose(spec.Diagnostics)

	// CanAnswer reports whether a person is there. If not, no question is asked.
	CanAnswer() bool
	// TrustFolder asks whether the workspace in a folder may be used, now and later.
	TrustFolder(ctx context.Context, dir string) (bool, error)
	// Consent asks whether a recipient may have a repository's code, for this run.
	Consent(ctx context.Context, repo pr.Address, recipient string) bool
}

// An ExitError is an error that the user has been told of already. The log records its number.
type ExitError int

func (e ExitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// ErrFailed stands for any failure that the user has been told of.
const ErrFailed ExitError = 1

// LogVariable is the environment variable that sets the level of App.LogEcho.
const LogVariable = "MERGELENS_LOG"

// Version is the one that the go command stamped from git.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func machineName() string {
	name, _ := os.Hostname() // a nameless machine can still review
	return cmp.Or(os.Getenv("MERGELENS_MACHINE"), name)
}
