package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/setup/openmergelens"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// An Import is an OpenMergeLens setup that has become a workspace and records. It has
// no consent yet, and the old schedules still run.
type Import struct {
	openmergelens.Written

	Old       *openmergelens.Home
	Records   int // that are new
	Schedules []schedule.OldEntry
}

// ImportOpenMergeLens imports the setup in a folder. If the old schedule is to be removed
// afterwards and cannot be looked for, it changes nothing.
func (a *App) ImportOpenMergeLens(ctx context.Context, dir string, removeSchedule bool) (*Import, error) {
	old, err := openmergelens.Read(dir, catalog.Types())
	if err != nil {
		return nil, err
	}
	entries, err := schedule.FindOpenMergeLens(ctx)
	if err != nil && removeSchedule {
		return nil, fmt.Errorf("look for OpenMergeLens's schedule: %w\nNothing was changed. Import without -remove-schedule, and remove it by hand", err)
	}
	if err != nil {
		old.NotImported = append(old.NotImported, fmt.Sprintf("the schedule, which could not be read and may still run: %v", err))
	}
	imported := &Import{Old: old, Schedules: entries}
	return imported, a.writeImport(ctx, imported)
}

func (a *App) writeImport(ctx context.Context, m *Import) error {
	dirs, path, file, err := a.newWorkspace()
	if err != nil {
		return err
	}
	to := openmergelens.Destination{Path: path, Catalog: catalog.Types(), Variables: a.values()}
	if i := slices.IndexFunc(m.Schedules, func(e schedule.OldEntry) bool { return e.Every > 0 }); i >= 0 {
		to.Every = m.Schedules[i].Every
	}
	if m.Written, err = m.Old.Write(to); err != nil {
		return err
	}
	if m.Created { // one that was there may be a stranger's
		if err := trustNew(dirs, path, file); err != nil {
			return err
		}
	}
	store, err := a.openStore(ctx, dirs, m.Workspace.State, &secret.Keyring{})
	if err != nil {
		return err
	}
	defer store.Close()
	m.Records, err = store.Import(ctx, m.Old.Records)
	return err
}

// Consent writes the consent that the imported repositories lack, if approve agrees. It
// reports whether they have consent afterwards.
func (m *Import) Consent(approve func([]spec.Consent) (bool, error)) (bool, error) {
	grants, err := missingConsent(m.Workspace, slices.DeleteFunc(slices.Clone(m.Workspace.Repositories), func(r *spec.Repository) bool { return !m.Old.Has(r) }))
	if err != nil || len(grants) == 0 {
		return err == nil && slices.ContainsFunc(m.Workspace.Repositories, m.Old.Has), err
	}
	if given, err := approve(grants); !given {
		return false, err
	}
	_, err = spec.AddConsent(m.Workspace, grants)
	return err == nil, err
}
