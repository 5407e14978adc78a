package providertest

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func listsRepositories(s *scene) {
	quiet := s.forge.NewRepository("Web", gittest.Files{"a.txt": "a\n"})
	names, err := s.provider().Repositories(s.Context())
	s.must(err)
	slices.Sort(names)
	equal(s, "repositories", names, []string{s.repo.Name(), quiet.Name()})

	teams, err := s.provider().Teams(s.Context())
	s.must(err)
	equal(s, "teams", teams, nil)

	if s.subject.Serverless || s.subject.ByRepository {
		return
	}
	waiting := each(s.observe(providers.Query{}).Elsewhere, func(e providers.Sighting) string { return e.Ref.Address.Repo })
	equal(s, "requests seen with no repository declared", waiting, []string{s.repo.Name()})
}

func describesAccount(s *scene) {
	login, err := s.provider().Whoami(s.Context())
	s.must(err)
	equal(s, "login", login, s.forge.Account().User)
	if s.subject.Serverless {
		return
	}

	s.must(s.provider().CheckWrite(s.Context(), s.repo.Name()))

	guess := s.forge.Account()
	guess.User = "someone-else"
	login, err = s.subject.Connect(s.forge, guess, fixed(s.forge.Token()), http.DefaultTransport).Whoami(s.Context())
	if s.subject.Nickname != "" {
		equal(s, "failure of another login", providers.KindOf(err), providers.Unauthorized)
	} else {
		s.must(err)
		equal(s, "login, whoever is declared", login, s.forge.Account().User)
	}
	_, err = s.subject.Connect(s.forge, guess, fixed(secret.New(rand.Text())), http.DefaultTransport).Whoami(s.Context())
	equal(s, "failure of a bad token", providers.KindOf(err), providers.Unauthorized)
}

func listsOwner(s *scene) {
	if s.subject.Serverless {
		return
	}
	quiet := s.forge.NewRepository("Web", gittest.Files{"a.txt": "a\n"})
	owner, _, _ := strings.Cut(s.repo.Name(), "/") // on GitLab, they are in a subgroup of it
	names, err := providers.RepositoriesOf(s.Context(), s.provider(), strings.ToUpper(owner))
	s.must(err)
	equal(s, "repositories of the owner", names, []string{s.repo.Name(), quiet.Name()})
	names, err = providers.RepositoriesOf(s.Context(), s.provider(), owner[:len(owner)-1])
	s.must(err)
	equal(s, "repositories of an owner that is not there", len(names), 0)

	q := providers.Query{Owners: []providers.Owner{{Name: owner, Scope: providers.All}}}
	if s.subject.ByRepository {
		q.Repositories = []providers.Repository{{Name: s.repo.Name(), Scope: providers.All, ListOnly: true}}
	}
	seen := s.observe(q)
	equal(s, "pull requests that were read", len(seen.PullRequests), 0)
	equal(s, "requests", each(seen.Elsewhere, func(e providers.Sighting) string { return e.Ref.Address.Repo }), []string{s.repo.Name()})
}
