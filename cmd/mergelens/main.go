// Mergelens reviews the pull requests that wait for you, with the AI reviewer
// that you already use.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/mergelens/mergelens/internal/cli"
	"github.com/mergelens/mergelens/internal/review/analysis/arch/imports"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
)

// The end-to-end tests link in a clock that skips waits.
var systemClock clock.Clock = clock.System{}

func main() {
	sandbox.Bridge()
	imports.ServeParser()
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals // stop gracefully: end the reviewers, finish a write, close the journal
		cancel(errors.New("interrupted"))
		<-signals
		os.Exit(1)
	}()
	home.RemoveLeftovers()
	os.Exit(cli.Run(ctx, cli.Process{
		Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Clock: systemClock,
	}))
}
