package reconcile

import (
	"context"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// renamedWatches returns the watched pull requests that the state has under a former name of
// their repository, each with its present address. Only the forge can show that a newly
// declared name is such a repository, so they are read with a second query.
func (o *observer) renamedWatches(ctx context.Context) (renamed []pr.Subject, err error) {
	names := map[string]string{} // of the repositories that have no pin yet, by id
	for _, status := range o.account.Seen.Repositories {
		if status.Err == nil && strings.EqualFold(status.Name, status.Declared) && o.pins[strings.ToLower(status.Declared)] == nil {
			names[status.ID] = status.Name
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	account := o.account.String()
	watched, err := o.Store.Watched(ctx, account)
	o.threads.renamed = map[pr.Key]pr.Ref{}
	for _, w := range watched {
		if name, isNew := names[w.Key.RepoID]; isNew && !strings.EqualFold(name, w.Address.Repo) {
			w.Address.Repo = name
			o.threads.renamed[w.Key] = w.Ref
			renamed = append(renamed, pr.Subject{Ref: w.Ref, Account: account})
		}
	}
	return renamed, err
}
