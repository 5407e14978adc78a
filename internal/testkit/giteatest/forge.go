package giteatest

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
)

// A Forge is an author and a reviewer of one test's own on the shared server.
type Forge struct {
	tb               testing.TB
	server           *server
	author, reviewer person
}

var _ providertest.Forge = (*Forge)(nil)

type person struct {
	name, password, token string
}

// New starts the server if no test has yet. It skips the test in a run without
// the real parts. The package's TestMain must call Stop.
func New(tb testing.TB) *Forge {
	tb.Helper()
	binary := realtools.Path(tb, realtools.Gitea)
	shared.once.Do(func() { shared.err = shared.start(binary) })
	f := &Forge{tb: tb, server: &shared.server}
	f.must(shared.err)
	suffix := string(pr.NewID()[:8])
	f.author = f.newPerson("author-"+suffix, "all")
	// The scopes are the least that the manual asks for.
	f.reviewer = f.newPerson("reviewer-"+suffix, "read:user", "read:issue", "write:repository")
	return f
}

func (f *Forge) newPerson(name string, scopes ...string) person {
	f.tb.Helper()
	password := rand.Text()
	f.call(person{token: f.server.admin}, http.MethodPost, "admin/users",
		Object{"username": name, "email": name + "@example.invalid", "password": password, "must_change_password": false}, nil)
	p := person{name: name, password: password}
	p.token = f.newToken(p, scopes...)
	return p
}

func (f *Forge) newToken(p person, scopes ...string) string {
	f.tb.Helper()
	var token struct{ SHA1 string }
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte(p.name+":"+p.password))
	f.must(f.server.call(f.tb.Context(), login, http.MethodPost, "users/"+p.name+"/tokens", Object{"name": rand.Text(), "scopes": scopes}, &token))
	return token.SHA1
}

// ReadOnlyToken returns a new token of the reviewer's, which cannot post.
func (f *Forge) ReadOnlyToken() secret.Value {
	f.tb.Helper()
	return secret.New(f.newToken(f.reviewer, "read:user", "read:issue", "read:repository"))
}

// TokenForComments returns a new token of the reviewer's, which can also write plain comments.
func (f *Forge) TokenForComments() secret.Value {
	f.tb.Helper()
	return secret.New(f.newToken(f.reviewer, "read:user", "write:issue", "write:repository"))
}

// Account implements [providertest.Forge]. To put a proxy in front of the server,
// change its BaseURL; the Forge's own actions do not go through it.
func (f *Forge) Account() *spec.Account {
	return &spec.Account{Type: "gitea", Name: "test", User: f.reviewer.name, Host: f.server.url.Host, BaseURL: new(f.server.url)}
}

// Token implements [providertest.Forge].
func (f *Forge) Token() secret.Value { return secret.New(f.reviewer.token) }

// AsAuthor calls the API as the author, for what only Gitea has. It decodes the
// reply into out, unless that is nil.
func (f *Forge) AsAuthor(method, path string, in Object, out any) {
	f.tb.Helper()
	f.call(f.author, method, path, in, out)
}

// NewRepository implements [providertest.Forge]. It returns a *Repository.
func (f *Forge) NewRepository(name string, files gittest.Files) providertest.Repository {
	f.tb.Helper()
	r := &Repository{Checkout: gittest.New(f.tb), forge: f, name: f.author.name + "/" + name}
	r.Checkout.Env = append(r.Checkout.Env,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: "+tokenAuth(f.author.token))
	f.AsAuthor(http.MethodPost, "user/repos", Object{"name": name, "private": true, "default_branch": "main"}, nil)
	f.AsAuthor(http.MethodPut, "repos/"+r.name+"/collaborators/"+f.reviewer.name, Object{"permission": "read"}, nil)
	r.Checkout.Git("remote", "add", "origin", f.server.url.JoinPath(r.name+".git").String())
	r.Checkout.Commit("Start", files)
	r.Checkout.Git("push", "-q", "origin", "main")
	// The repository counts as empty until its first push has been processed.
	f.await(http.MethodGet, "repos/"+r.name+"/commits?limit=1&stat=false&files=false", nil)
	return r
}

func (f *Forge) call(as person, method, path string, in Object, out any) {
	f.tb.Helper()
	f.must(f.server.call(f.tb.Context(), tokenAuth(as.token), method, path, in, out))
}

// await repeats a call of the author's until the server is ready for it.
func (f *Forge) await(method, path string, in Object) {
	f.tb.Helper()
	ctx := f.tb.Context()
	f.must(eventually(ctx, func() error { return f.server.call(ctx, tokenAuth(f.author.token), method, path, in, nil) }))
}

func (f *Forge) must(err error) {
	f.tb.Helper()
	if err != nil {
		f.tb.Fatalf("gitea: %v", err)
	}
}
