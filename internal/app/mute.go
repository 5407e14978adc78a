package app

import (
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// muting returns what the state applies to each waiting draft that it reads. Whatever shows,
// changes or posts a draft therefore sees the same one, under today's mute setting.
func muting(repositoryOf func(pr.Subject) (*spec.Repository, error)) func(pr.Subject, pr.Draft) pr.Draft {
	return func(s pr.Subject, d pr.Draft) pr.Draft {
		if len(d.Findings) == 0 {
			return d
		}
		repo, err := repositoryOf(s)
		if err != nil {
			return d // it can still be read, and whatever would post it reports this error
		}
		var style comment.Style
		for _, forge := range catalog.Forges() {
			if forge.Name == repo.Account.Type {
				style.Capabilities = forge.Can
			}
		}
		if repo.Attribution {
			style.Attribution = repo.Account.PublicName()
		}
		var changed bool
		if d.Content, changed = edit.Mute(d.Content, repo.Settings, style.Capabilities); changed {
			d.Text = comment.Render(d, style)
		}
		return d
	}
}
