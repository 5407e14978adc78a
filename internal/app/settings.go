package app

import (
	"bytes"
	"context"
	"errors"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// Validate checks the workspace, without contacting anything. It also reports whether
// any repository lacks consent.
func (a *App) Validate(ctx context.Context) (w *spec.Workspace, lacks bool, err error) {
	if w, err = a.loadWorkspace(ctx); err != nil {
		return nil, false, err
	}
	lacks, err = lacksConsent(w)
	return w, lacks, err
}

// Format gives files and folders, or else the workspace, the usual HCL layout. It calls
// changed for each file that lacks it, and with check it writes nothing.
func (a *App) Format(ctx context.Context, paths []string, check bool, changed func(file, before, after string)) error {
	if len(paths) == 0 {
		path, err := a.findWorkspace(ctx)
		if err != nil {
			return err
		}
		paths = []string{path}
	}
	invalid := &spec.Error{}
	for _, path := range paths {
		files, err := spec.Files(path)
		if err != nil {
			return err
		}
		for _, file := range files {
			err := formatFile(file, check, changed)
			if syntax, ok := errors.AsType[*spec.Error](err); ok {
				invalid.Diagnostics = append(invalid.Diagnostics, syntax.Diagnostics...)
			} else if err != nil {
				return err
			}
		}
	}
	if len(invalid.Diagnostics) > 0 {
		return invalid
	}
	return nil
}

func formatFile(file string, check bool, changed func(file, before, after string)) error {
	before, err := textfile.ReadBytes(file)
	if err != nil {
		return err
	}
	after, err := spec.Format(file, before)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	changed(file, string(before), string(after))
	if check {
		return nil
	}
	return spec.Save(file, after)
}
