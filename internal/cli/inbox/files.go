package inbox

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// file returns the file under the cursor. If there is none, it says so.
func (m *model) file() (view.File, bool) {
	path, _ := m.reader.pager.File()
	i := slices.IndexFunc(m.reader.Files, func(f view.File) bool { return f.Path == path })
	if i < 0 {
		m.refuse("Move to a changed file first. Press ] for the next one.")
		return view.File{}, false
	}
	return m.reader.Files[i], true
}

func (m *model) markSeen() {
	file, ok := m.file()
	if !ok {
		return
	}
	pager, p := m.reader.pager, m.reader.PullRequest
	seen := !pager.Seen(file.Path)
	m.save("Saving", func(ctx context.Context) (result, error) {
		if err := m.inbox.MarkSeen(ctx, p, file, seen); err != nil {
			return nil, err
		}
		return func() { pager.SetSeen(file.Path, seen) }, nil
	})
}

func (m *model) widen() {
	file, ok := m.file()
	pager, p := m.reader.pager, m.reader.PullRequest
	if !ok || !pager.Widen() {
		return
	}
	m.load("Reading "+file.Path, func(ctx context.Context) (result, error) {
		text, err := m.inbox.FileText(ctx, p, file.Path, pr.HeadSide)
		if err != nil {
			return nil, err
		}
		return func() { pager.SetText(file.Path, text) }, nil
	})
}

// toggleSince switches between the whole diff and what changed since the user's last review.
func (m *model) toggleSince() {
	pager, p := m.reader.pager, m.reader.PullRequest
	if pager.Since() {
		pager.ShowAll()
		return
	}
	m.load("Comparing with your last review", func(ctx context.Context) (result, error) {
		files, err := m.inbox.SinceReview(ctx, p)
		if err != nil {
			return nil, err
		}
		return func() { pager.ShowSince(files) }, nil
	})
}
