package app

import (
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// mute applies today's mute setting to the waiting drafts that the state reads. Whatever shows,
// changes or posts a draft therefore sees the same one.
func mute(waiting []*state.Pending, repositoryOf func(pr.Subject) (*spec.Repository, error)) {
	type place struct {
		account    string
		repository pr.Address
	}
	repos, forges := map[place]*spec.Repository{}, catalog.Forges()
	for _, p := range waiting {
		if len(p.Draft.Findings) == 0 {
			continue
		}
		at := place{p.Account, p.Address.Repository()}
		if repos[at] == nil {
			repo, err := repositoryOf(p.Subject)
			if err != nil {
				continue // it can still be read, and whatever would post it reports this error
			}
			repos[at] = repo
		}
		muteDraft(&p.Draft, repos[at], forges)
	}
}

func muteDraft(d *pr.Draft, repo *spec.Repository, forges []providers.ForgeKind) {
	var style comment.Style
	for _, forge := range forges {
		if forge.Name == repo.Account.Type {
			style.Capabilities = forge.Can
		}
	}
	if repo.Attribution {
		style.Attribution = repo.Account.PublicName()
	}
	var changed bool
	if d.Content, changed = edit.Mute(d.Content, repo.Settings, style.Capabilities); changed {
		d.Text = comment.Render(*d, style)
	}
}
