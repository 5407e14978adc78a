package local_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/local"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	providertest.Run(t, providertest.Subject{
		NewForge: func(t *testing.T) providertest.Forge {
			t.Helper()
			return forge{t: t, paths: map[string]string{}}
		},
		Connect: func(f providertest.Forge, account *spec.Account, _ secret.Getter, _ http.RoundTripper) providers.Provider {
			return local.New(account, f.(forge).paths)
		},
		PageSize:   2,
		Serverless: true,
	})
}

type forge struct {
	t     *testing.T
	paths map[string]string
}

func account() *spec.Account { return &spec.Account{Type: "local", User: "me", Host: "local"} }

func (forge) Account() *spec.Account { return account() }
func (forge) Token() secret.Value    { return secret.Value{} }

func (f forge) NewRepository(name string, files gittest.Files) providertest.Repository {
	r := &repository{t: f.t, checkout: gittest.New(f.t), name: name}
	r.checkout.Commit("Start", files)
	f.paths[name] = r.checkout.Dir
	return r
}

type repository struct {
	t        *testing.T
	checkout *gittest.Repo
	name     string
	opened   int
}

func (r *repository) Name() string { return r.name }

func (r *repository) Open(title string, files gittest.Files) providertest.PullRequest {
	r.opened++
	return pullRequest{repo: r, Branch: providertest.NewBranch(r.checkout, fmt.Sprint("topic/", r.opened), title, files)}
}

type pullRequest struct {
	providertest.Branch
	providertest.People // nil, which a serverless subject may be

	repo *repository
}

func (p pullRequest) Number() pr.Number { return pr.Number(p.Name) }

func (p pullRequest) Close() {
	p.repo.checkout.Git("checkout", "-q", "main")
	p.repo.checkout.Git("branch", "-D", p.Name)
}

func (p pullRequest) Merge() {
	p.repo.checkout.Git("checkout", "-q", "main")
	p.repo.checkout.Git("merge", "-q", "--no-ff", "--no-edit", p.Name)
}

// Published reads the notes as a person would: in the output of git log.
func (p pullRequest) Published() []providertest.Review {
	var reviews []providertest.Review
	var body *string
	for line := range strings.SplitSeq(p.repo.checkout.Git("log", "--reverse", "--notes=mergelens", "--format=%N", p.Name), "\n") {
		words := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "Review "):
			reviews = append(reviews, providertest.Review{Commit: pr.Commit(strings.TrimSuffix(words[5], ","))})
			body = &reviews[len(reviews)-1].Body
		case strings.HasPrefix(line, "Reply "):
			body = new(string)
		case strings.HasPrefix(line, "Comment "):
			var c providertest.Comment
			if _, err := fmt.Sscanf(line, "Comment on %q, %s", &c.Path, &c.Side); err != nil {
				p.repo.t.Fatal(err)
			}
			if _, err := fmt.Sscan(line[strings.LastIndexAny(line, " -")+1:], &c.Line); err != nil {
				p.repo.t.Fatal(err)
			}
			last := &reviews[len(reviews)-1]
			last.Comments = append(last.Comments, c)
			body = &last.Comments[len(last.Comments)-1].Body
		case strings.HasPrefix(line, "|"):
			*body = strings.TrimPrefix(*body+"\n"+strings.TrimPrefix(line[1:], " "), "\n")
		}
	}
	return reviews
}
