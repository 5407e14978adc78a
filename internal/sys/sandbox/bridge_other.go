//go:build !linux

package sandbox

import (
	"context"
	"errors"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
)

// Bridge does nothing: only the sandbox of Linux needs a bridge to its proxy.
func Bridge() {}

func runBridged(context.Context, []string, proc.Command, *egress.Proxy) error {
	return errors.ErrUnsupported
}
