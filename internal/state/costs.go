package state

import (
	"context"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Cost is what the runs of models have cost in one repository, however they ended.
type Cost struct {
	Repository pr.Address
	USD        float64
	Runs       int
	Unpriced   int // the runs that reported no cost, which USD leaves out
	Estimated  int // the runs whose cost is partly an estimate
}

// Costs returns those in a scope. If that has Numbers, a repository may have several.
func (s *Store) Costs(ctx context.Context, scope Scope) (costs []Cost, err error) {
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	var (
		repository string
		number     pr.Number
		c          Cost
	)
	group, columns := `repository`, []any{&c.USD, &c.Runs, &c.Unpriced, &c.Estimated, &repository}
	if scope.Numbers {
		group, columns = group+`, number`, append(columns, &number)
	}
	err = each(ctx, s, columns, func() error {
		if scope.covers(addressIn(repository, number)) {
			c.Repository = addressIn(repository, "")
			costs = append(costs, c)
		}
		return nil
	}, `SELECT sum(usd), count(*), count(*) FILTER (WHERE usd = 0), count(*) FILTER (WHERE estimated), `+group+`
		FROM costs WHERE `+ofAccount+` AND at >= $2 GROUP BY `+group, scope.Account, toMillis(scope.Since))
	return costs, err
}

func (tx writeTx) saveCost(d pr.Disclosure) error {
	return tx.exec(`INSERT INTO costs (id, account, repository, number, at, usd, estimated) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET usd = excluded.usd, estimated = excluded.estimated`,
		d.ID, strings.ToLower(d.Account), repositoryName(d.Address), d.Address.Number, toMillis(d.At), d.Usage.USD, d.Usage.Estimated)
}

// renameCounts moves the reviews and the costs of the repository with an id to its new
// name. It must run before the records get that name.
func (tx writeTx) renameCounts(id string, to pr.Address) error {
	const renamed = ` FROM pull_requests WHERE host = $2 AND repo_id = $3 AND repo <> $4)`
	name := repositoryName(to)
	err := tx.exec(`UPDATE costs SET repository = $1 WHERE repository IN (SELECT host || '/' || lower(repo)`+renamed, name, to.Host, id, to.Repo)
	if err != nil {
		return err
	}
	return tx.exec(`UPDATE reviews SET repository = $1 WHERE pull_request IN (SELECT id`+renamed, name, to.Host, id, to.Repo)
}

// followRenames gives the costs that have just been imported the names that their
// repositories have now. A disclosure keeps the name of its day, so one under a name that
// no record has is matched with the attempt that made it.
func (tx writeTx) followRenames() error {
	orphans, err := query(tx.ctx, tx, plainColumn[string], `SELECT DISTINCT repository FROM costs
		EXCEPT SELECT DISTINCT host || '/' || lower(repo) FROM pull_requests`)
	if err != nil {
		return err
	}
	for _, name := range orphans {
		to, err := tx.presentName(name)
		if err == nil && to != "" {
			err = tx.exec(`UPDATE costs SET repository = $1 WHERE repository = $2`, to, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// presentName returns "" unless one of a repository's last disclosures has its attempt on record.
func (tx writeTx) presentName(repository string) (string, error) {
	disclosures, err := query(tx.ctx, tx, docColumn[pr.Disclosure], `SELECT doc FROM disclosures
		WHERE id IN (SELECT id FROM costs WHERE repository = $1 AND number <> '' ORDER BY at DESC LIMIT 5)`, repository)
	if isUnreadable(err) {
		return "", nil // it is reported to whoever asks for that disclosure
	}
	for _, d := range disclosures {
		name, err := first(tx.ctx, tx, plainColumn[string], `SELECT host || '/' || lower(repo)
			FROM attempts CROSS JOIN pull_requests WHERE pull_requests.id = pull_request AND at BETWEEN $1 AND $2
			AND host = $3 AND number = $4 AND doc LIKE $5 LIMIT 1`,
			toMillis(d.At.AddDate(0, 0, -1)), toMillis(d.At), d.Address.Host, d.Address.Number, `%"head":"`+d.Commit+`"%`)
		if err != nil || name != "" {
			return name, err
		}
	}
	return "", err
}
