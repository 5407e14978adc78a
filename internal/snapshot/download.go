package snapshot

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/secret/trust"
)

// errBadRemote is a remote that git must not be given.
var errBadRemote = errors.New("cannot fetch")

// A FetchError says that the remote could not be reached, or refused. Its text
// holds no credential.
type FetchError struct {
	URL string // empty if Err names the place
	Err error
}

func (e *FetchError) Error() string {
	if e.URL == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("fetch from %s: %v", e.URL, e.Err)
}

func (e *FetchError) Unwrap() error { return e.Err }

// Reach asks a remote for the names of its branches, with the settings that a
// fetch would have. It downloads no code.
func Reach(ctx context.Context, remote providers.Remote) error {
	temp, err := home.NewTemp("reach")
	if err != nil {
		return err
	}
	defer temp.Remove()
	return isolated(temp.Dir).contact(ctx, remote, "ls-remote", "--heads", "--", remote.URL)
}

// download fetches commits without their history.
func (r repository) download(ctx context.Context, remote providers.Remote, commits []pr.Commit) error {
	if len(commits) == 0 {
		return nil
	}
	if remote.Supply != nil {
		if err := remote.Supply(ctx, commits...); err != nil {
			return cmp.Or[error](context.Cause(ctx), &FetchError{Err: err})
		}
	}
	names := make([]string, len(commits))
	for i, commit := range commits {
		names[i] = string(commit)
	}
	return r.fetch(ctx, remote, 1, names...)
}

func (r repository) fetch(ctx context.Context, remote providers.Remote, depth int, refspecs ...string) error {
	args := []string{
		"fetch", "--quiet", "--depth=" + strconv.Itoa(depth), "--keep", "--no-tags", "--no-recurse-submodules",
		"--no-auto-gc", "--no-write-fetch-head", "--", remote.URL,
	}
	return r.contact(ctx, remote, append(args, refspecs...)...)
}

// contact runs a git command that talks to remote.
func (r repository) contact(ctx context.Context, remote providers.Remote, args ...string) error {
	_, err := r.ask(ctx, remote, args...)
	return err
}

// ask is contact for a command whose output matters.
func (r repository) ask(ctx context.Context, remote providers.Remote, args ...string) (string, error) {
	if filepath.IsAbs(remote.URL) {
		return r.contactFolder(ctx, remote, args)
	}
	u, err := url.Parse(remote.URL)
	if err != nil || u.User != nil || (u.Scheme != "https" && u.Scheme != "http") {
		return "", fmt.Errorf("%w: the remote is neither an absolute path nor an HTTP URL without a login", errBadRemote)
	}
	if strings.ContainsAny(remote.Authorization.Reveal(), "\r\n\x00") {
		return "", fmt.Errorf("%w: the token holds a line break or a NUL; check where it comes from", errBadRemote)
	}
	network, err := git.NetworkFor(ctx, remote.URL)
	if err != nil {
		return "", err
	}
	r = r.withEnv("GIT_ALLOW_PROTOCOL="+u.Scheme, "GIT_ASKPASS=", "SSH_ASKPASS=").
		with("http.followRedirects", "false").
		with("http.lowSpeedLimit", "1").
		with("http.lowSpeedTime", "60")
	if !remote.Authorization.IsZero() {
		network.Headers = append(network.Headers, "Authorization: "+remote.Authorization.Reveal())
	}
	out, err := r.run(ctx, remote, network, args)
	if remote.CAFile == "" || !aboutCertificate(err) {
		return out, err
	}
	// Git takes one file of authorities, so the account's gets a try of its own.
	file := filepath.Join(r.Dir, "tmp_authorities") // the next writer clears it away
	if err := trust.Copy(file, remote.CAFile); err != nil {
		return "", fmt.Errorf("read ca_file: %w", err)
	}
	return r.run(ctx, remote, network.Trusting(file), args)
}

// contactFolder fetches from a folder whoever owns it: its provider has opened it with
// the user's own safe.directory. The git that serves it takes that only from a file.
func (r repository) contactFolder(ctx context.Context, remote providers.Remote, args []string) (string, error) {
	file := filepath.Join(r.Dir, "tmp_config") // the next writer clears it away
	if err := os.WriteFile(file, []byte("[safe]\ndirectory = *\n"), 0o600); err != nil {
		return "", err
	}
	return r.withEnv("GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL="+file).run(ctx, remote, git.Network{}, args)
}

// run turns git's failure into a *FetchError.
func (r repository) run(ctx context.Context, remote providers.Remote, network git.Network, args []string) (string, error) {
	limited, cancel := context.WithTimeoutCause(ctx, git.DownloadTimeout, fmt.Errorf("not done after %s", git.DownloadTimeout))
	defer cancel()
	out, err := r.Through(network).Output(limited, nil, args...)
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	}
	// The server's words are in err, and a server may repeat what it was sent.
	sent := credentials(remote.Authorization)
	for _, header := range network.Headers {
		_, value, _ := strings.Cut(header, ":")
		sent = append(sent, secret.New(strings.TrimSpace(value)))
	}
	text := strings.Join(strings.FieldsFunc(secret.Redact(err.Error(), sent...), unicode.IsControl), " ")
	switch {
	case strings.Contains(text, "could not read Username"): // git's words for a 401
		text = "it refused the credential; check that the token may read the repository's code"
	case aboutCertificate(err):
		text += "; if a private authority issued the server's certificate, name it in the account's ca_file or in git's http.sslCAInfo"
	}
	return "", &FetchError{URL: remote.URL, Err: fmt.Errorf("%.1000s", text)}
}

// aboutCertificate goes by what the words of curl's TLS libraries have in common.
func aboutCertificate(err error) bool {
	return err != nil && regexp.MustCompile(`(?i)unable to access '.*': .*(certificate|CA cert|schannel)`).MatchString(err.Error())
}

// credentials returns an Authorization header's value in each form it may take.
func credentials(header secret.Value) []secret.Value {
	_, token, _ := strings.Cut(header.Reveal(), " ")
	forms := []secret.Value{header, secret.New(token)}
	if login, err := base64.StdEncoding.DecodeString(token); err == nil {
		_, password, _ := strings.Cut(string(login), ":")
		forms = append(forms, secret.New(password))
	}
	return forms
}

// How far down a branch a commit is looked for, step by step. A head is at or near
// the tip unless it was pushed away, and then no depth would find it.
var (
	baseDepths = []int{1, 50, 1000, 20000}
	headDepths = []int{1, 50}
)

// collect fetches those of src's commits that are missing.
func (r repository) collect(ctx context.Context, src Source, missing []pr.Commit) error {
	remote := src.Remote
	if remote.BaseBranch == "" {
		return r.download(ctx, remote, missing)
	}
	ref := refPrefix(src.Key) + "branch"
	onBase := slices.DeleteFunc(slices.Clone(missing), func(c pr.Commit) bool { return c != src.Base && c != src.MergeBase })
	if err := r.seek(ctx, remote, remote.BaseBranch, ref, baseDepths, onBase); err != nil || len(onBase) == len(missing) {
		return err
	}
	if remote.ForkURL != "" {
		remote.URL = remote.ForkURL
	}
	return r.seek(ctx, remote, remote.HeadBranch, ref, headDepths, []pr.Commit{src.Head})
}

// seek fetches commits by name, or else with as much of their branch as it takes.
// Meanwhile ref holds the branch, so that no step repeats the one before.
func (r repository) seek(ctx context.Context, remote providers.Remote, branch, ref string, depths []int, commits []pr.Commit) (err error) {
	err = r.download(ctx, remote, commits)
	if _, refused := errors.AsType[*FetchError](err); !refused || branch == "" {
		return err
	}
	defer func() {
		_, tidyErr := r.Output(ctx, nil, "update-ref", "-d", ref)
		err = errors.Join(err, tidyErr)
	}()
	for _, depth := range depths {
		if err := r.fetch(ctx, remote, depth, "+refs/heads/"+branch+":"+ref); err != nil {
			return err
		}
		history, err := r.Output(ctx, nil, "rev-list", ref)
		if err != nil {
			return err
		}
		commits = slices.DeleteFunc(slices.Clone(commits), func(c pr.Commit) bool { return strings.Contains(history, string(c)) })
		if len(commits) == 0 {
			return nil
		}
		if strings.Count(history, "\n") < depth {
			break // that was all of it
		}
	}
	return &FetchError{URL: remote.URL, Err: fmt.Errorf("commit %s is not among the latest of the branch %q, which may have been rewritten", commits[0].Short(), branch)}
}
