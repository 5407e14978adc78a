package agent

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// An AuditLog keeps the record of what was sent to a model.
type AuditLog interface {
	// Disclose stores d, in place of any disclosure with the same ID.
	Disclose(ctx context.Context, d pr.Disclosure) error
}

// record changes the disclosure of the run, unless the change cannot be stored.
func (r *run[S]) record(ctx context.Context, change func(*pr.Disclosure)) error {
	r.recording.Lock()
	defer r.recording.Unlock()
	d := r.Disclosure
	d.Paths = slices.Clone(d.Paths)
	change(&d)
	if err := r.Audit.Disclose(ctx, d); err != nil {
		return fmt.Errorf("record what is sent to %s: %w", d.Recipient, err)
	}
	r.Disclosure = d
	if r.Working == nil || len(d.Paths) == 0 && d.Usage == (pr.Usage{}) {
		return nil
	}
	return r.Working(ctx, d)
}

// disclose puts on record each path that is not there yet.
func (r *run[S]) disclose(ctx context.Context, sources []Source) error {
	var paths []string
	for _, from := range sources {
		if !r.disclosed[from.Path] {
			r.disclosed[from.Path] = true
			paths = append(paths, r.Redact(from.Path))
		}
	}
	if len(paths) == 0 {
		return nil
	}
	err := r.record(ctx, func(d *pr.Disclosure) { d.Paths = append(d.Paths, paths...) })
	if err == nil && r.Progress != nil {
		// Quoting escapes what a terminal would act on.
		r.Progress("reading " + strings.Trim(strconv.Quote(paths[len(paths)-1]), `"`))
	}
	return err
}
