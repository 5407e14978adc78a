package forgehttp

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// Options describe one account's API.
type Options struct {
	API     *url.URL // its root; no request goes to another origin
	Account string   // its name in messages
	Token   secret.Getter
	// Authorization makes the header's value. Nil sends a bearer token.
	Authorization func(token string) string
	// Diagnose explains the failures that are peculiar to a forge, and returns nil
	// for the others. It may be nil. What it quotes must go through Quote.
	Diagnose func(status *StatusError, body []byte) error
	// Header is added to each JSON request. It may be nil.
	Header http.Header
	// Base sends the requests. Nil is http.DefaultTransport, which honours the
	// proxy variables.
	Base http.RoundTripper
}

// A Client speaks JSON to a forge for one account. Its paths are relative to the
// API's root, already escaped, and may have a query. A link that the forge gave
// serves as a path too, if it stays on the API's host.
type Client struct {
	opts Options

	mu      sync.Mutex
	secrets []secret.Value // what has been sent, and so could be echoed
	retryAt time.Time
}

// NewClient returns a client that asks for the token when it first needs it.
func NewClient(opts Options) *Client {
	if opts.Base == nil {
		opts.Base = http.DefaultTransport
	}
	if opts.Authorization == nil {
		opts.Authorization = func(token string) string { return "Bearer " + token }
	}
	return &Client{opts: opts}
}

// Get reads one value.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	var value T
	_, err := c.Do(ctx, http.MethodGet, path, nil, &value)
	return value, err
}

// Do sends in as JSON and decodes the reply into out; either may be nil. It
// returns the reply's header.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) (http.Header, error) {
	header := http.Header{"Accept": {"application/json"}}
	maps.Copy(header, c.opts.Header)
	var body bytes.Buffer
	if in != nil {
		header.Set("Content-Type", "application/json")
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return nil, err
		}
	}
	reply, header, err := c.exchange(ctx, method, path, header, body.Bytes())
	if err == nil && out != nil {
		err = json.Unmarshal(reply, out)
	}
	return header, c.Explain(err)
}

// Raw reads a reply that is not JSON.
func (c *Client) Raw(ctx context.Context, path string) ([]byte, error) {
	reply, _, err := c.exchange(ctx, http.MethodGet, path, http.Header{}, nil)
	return reply, c.Explain(err)
}

// exchange makes one request, and follows its redirects.
func (c *Client) exchange(ctx context.Context, method, path string, header http.Header, body []byte) ([]byte, http.Header, error) {
	if !strings.HasPrefix(path, "https://") && !strings.HasPrefix(path, "http://") {
		path = Join(c.opts.API, path)
	}
	req, err := http.NewRequestWithContext(ctx, method, path, nil)
	if err != nil {
		return nil, nil, err
	}
	req.Header = header
	send := func(req *http.Request) (*http.Response, error) { return c.roundTrip(req, body) }
	resp, err := (&http.Client{Transport: roundTripper(send)}).Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return reply, resp.Header, err
}

// Remote says where git fetches a repository from the account's server. Git sends the
// token as the password of gitUser.
func (c *Client) Remote(ctx context.Context, account *spec.Account, repo, gitUser string) (providers.Remote, error) {
	token, err := c.token(ctx)
	if err != nil {
		return providers.Remote{}, err
	}
	return providers.Remote{URL: GitURL(account, repo), Authorization: secret.New(Basic(gitUser, token.Reveal())), CAFile: account.CAFile}, nil
}

// GitURL returns the URL of a repository on the account's server.
func GitURL(account *spec.Account, repo string) string {
	return Join(account.BaseURL, (&url.URL{Path: repo}).EscapedPath()+".git")
}

// Basic returns the Authorization header for a user and a password.
func Basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// Join returns the URL of an escaped path, with its query, below root.
func Join(root *url.URL, path string) string {
	return strings.TrimSuffix(root.String(), "/") + "/" + strings.TrimPrefix(path, "/")
}

// EscapeName turns owner/name into two segments of a path.
func EscapeName(repo string) string {
	owner, name, _ := strings.Cut(repo, "/")
	return url.PathEscape(owner) + "/" + url.PathEscape(name)
}

// An ID is a number by which a forge knows something.
type ID int64

func (i ID) String() string { return strconv.FormatInt(int64(i), 10) }
