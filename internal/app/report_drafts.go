package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/view/web"
)

// linkedDraftLife is how long the page of a draft stays after a report last linked to it. It
// outlasts a weekend, since a notification may lead to that report.
const linkedDraftLife = 4 * 24 * time.Hour

func linkedDraftsDir(dirs home.Dirs) string { return filepath.Join(dirs.Cache, "drafts") }

// DraftPage draws a draft, with its findings linked to their lines on the forge.
func DraftPage(r pr.Record, d pr.Draft) ([]byte, error) { return web.Draft(r, d, catalog.LineURL) }

// HistoryPage draws the history of pull requests, with their findings linked in the same way.
func HistoryPage(records []pr.Record) ([]byte, error) { return web.Records(records, catalog.LineURL) }

// linkDrafts draws the newest draft of each row that has one, and returns the run with links
// to those pages. They are apart from the report, which is kept longer and holds no code.
func (l lookup) linkDrafts(ctx context.Context, run report.Run) report.Run {
	run.Items = slices.Clone(run.Items)
	for i, item := range run.Items {
		if item.Kind != report.Attention && item.Kind != report.Reviewed && item.Kind != report.Failure {
			continue
		}
		var err error
		if run.Items[i].DraftPage, err = l.of(item.Account).drawDraft(ctx, item.Address); err != nil {
			l.app.User.Warn(fmt.Sprintf("the report does not link to every draft: %v", err))
			break
		}
	}
	return run
}

// drawDraft returns the path of the page, or "" if the address has no draft.
func (l lookup) drawDraft(ctx context.Context, text string) (string, error) {
	var address pr.Address
	if isPullRequest := address.UnmarshalText([]byte(text)) == nil && address.Number != ""; !isPullRequest {
		return "", nil
	}
	subjects, err := l.store.Subjects(ctx, address)
	if err != nil {
		return "", err
	}
	records, err := l.records(ctx, subjects)
	if err != nil || len(records) == 0 {
		return "", err
	}
	draft, ok := records[0].Newest()
	if !ok {
		return "", nil
	}
	page, err := DraftPage(records[0], draft)
	if err != nil {
		return "", err
	}
	path := filepath.Join(linkedDraftsDir(l.dirs), string(pr.DigestOf(records[0].Key.String()))+".html")
	if err := writePrivate(path, page); err != nil {
		return "", err
	}
	return path, nil
}
