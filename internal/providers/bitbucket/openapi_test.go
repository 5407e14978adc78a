package bitbucket_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/mergelens/mergelens/internal/testkit/bitbuckettest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A description is Atlassian's OpenAPI document.
type description struct{ *openapi3.T }

func loadDescription(t *testing.T) description {
	t.Helper()
	path := os.Getenv("MERGELENS_BITBUCKET_OPENAPI")
	if path == "" {
		t.Skip("set MERGELENS_BITBUCKET_OPENAPI to the path of Bitbucket Cloud's OpenAPI 3 description")
	}
	doc, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// The description lacks two things that real replies have: the link to a pull
	// request's diffstat, and the scopes in an error's detail.
	links := doc.Components.Schemas["pullrequest"].Value.AllOf[1].Value.Properties["links"].Value.Properties
	links["diffstat"] = links["diff"]
	doc.Components.Schemas["error"].Value.Properties["error"].Value.Properties["detail"] = openapi3.NewSchemaRef("", openapi3.NewSchema())
	return description{doc}
}

// route finds the most literal path that matches. A diff's spec may hold a slash.
func (d description) route(r *http.Request) (*routers.Route, map[string]string, error) {
	for _, path := range d.Paths.InMatchingOrder() {
		pattern := strings.NewReplacer("{spec}", "(?P<spec>.+)", "{", "(?P<", "}", ">[^/]+)").Replace(path)
		matcher := regexp.MustCompile("^/2.0" + pattern + "$")
		values, item := matcher.FindStringSubmatch(r.URL.EscapedPath()), d.Paths.Value(path)
		if values == nil || item.GetOperation(r.Method) == nil {
			continue
		}
		params := map[string]string{}
		for i, name := range matcher.SubexpNames() {
			params[name] = values[i]
		}
		return &routers.Route{Spec: d.T, Path: path, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)}, params, nil
	}
	return nil, nil, errors.New("no such operation")
}

// check judges one exchange.
func (d description) check(r *http.Request, sent []byte, resp *http.Response, received []byte) error {
	route, params, err := d.route(r)
	if err != nil {
		return err
	}
	// The introduction describes the first five for all lists, and links bring the last.
	general := []string{"q", "sort", "fields", "page", "pagelen", "from_pullrequest_id"}
	for name := range r.URL.Query() {
		if !slices.Contains(general, name) && slices.Concat(route.PathItem.Parameters, route.Operation.Parameters).GetByInAndName("query", name) == nil {
			return fmt.Errorf("no such parameter: %s", name)
		}
	}
	isVerdict := strings.HasSuffix(r.URL.Path, "/approve") || strings.HasSuffix(r.URL.Path, "/request-changes")
	if scopes := fmt.Sprint(route.Operation.Extensions["x-atlassian-oauth2-scopes"]); (!isVerdict || !strings.Contains(scopes, bitbuckettest.WritePullRequest)) && !regexp.MustCompile(`scopes:\[read:(user|workspace|repository|pullrequest|pipeline):bitbucket\]`).MatchString(scopes) {
		return fmt.Errorf("it needs another scope: %s", scopes)
	}
	// One schema serves a comment both ways, so it asks for the type that only a reply has.
	var body map[string]any
	if json.Unmarshal(sent, &body) == nil {
		body["type"] = "pullrequest_comment"
		sent, _ = json.Marshal(body)
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(sent))
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true}
	request := &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: options}
	if err := openapi3filter.ValidateRequest(r.Context(), request); err != nil {
		return err
	}
	options.IncludeResponseStatus = resp.StatusCode < 400 // few failures are listed
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: resp.StatusCode, Header: resp.Header, Body: io.NopCloser(bytes.NewReader(received)), Options: options,
	})
}

// watch reports each exchange with the stand-in that the description does not allow.
func (d description) watch(base http.RoundTripper, report func(...any)) http.RoundTripper {
	return providertest.RoundTripFunc(func(r *http.Request) (*http.Response, error) {
		var sent, received bytes.Buffer
		if r.Body != nil {
			r = r.Clone(r.Context())
			if _, err := sent.ReadFrom(r.Body); err != nil {
				return nil, err
			}
			r.Body = io.NopCloser(bytes.NewReader(sent.Bytes()))
		}
		resp, err := base.RoundTrip(r)
		if err != nil || resp.Request == nil || r.URL.Path == "/log" { // a test made that reply up, or it is the storage of logs
			return resp, err
		}
		_, err = received.ReadFrom(resp.Body)
		resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(received.Bytes()))
		if err := d.check(r, sent.Bytes(), resp, received.Bytes()); err != nil {
			report(fmt.Sprintf("%s %s: %.400s", r.Method, r.URL, err))
		}
		return resp, err
	})
}

func TestOpenAPI(t *testing.T) {
	d := loadDescription(t)
	watch := func(base http.RoundTripper) http.RoundTripper { return d.watch(base, t.Error) }
	providertest.Run(t, subject(watch))

	t.Run("forks and scopes", func(t *testing.T) {
		w := newWorld(t)
		w.transport = watch(http.DefaultTransport)
		fork, pull := w.awkward()
		fork.Hide()
		w.LimitDiffs(1000, bitbuckettest.Refuse)
		equal(w, "a large file", w.changes(pull)["large.txt"], unread)
		w.DropScope("read:pullrequest:bitbucket")
		if _, err := w.provider().PullRequest(t.Context(), w.ref(pull)); err == nil {
			t.Error("the scope was not missed")
		}
	})
}

func TestOpenAPICheckCanFail(t *testing.T) {
	d := loadDescription(t)
	const pull = "http://forge.invalid/2.0/repositories/acme/api/pullrequests/1"
	for _, test := range []struct{ method, url, sent, received, want string }{
		{"GET", "http://forge.invalid/2.0/workspaces", "", "{}", "no such operation"},
		{"GET", pull + "?reviewer=me", "", "{}", "no such parameter"},
		{"POST", pull + "/decline", "", "{}", "another scope"},
		{"POST", pull + "/comments", `{"inline": {"path": "a", "line": 1}}`, "{}", `"line" is unsupported`},
		{"POST", pull + "/comments", `{"inline": {"path": "a", "to": 0}}`, "{}", "at least 1"},
		{"POST", pull + "/comments", `{"content": {"raw": "a"}}`, "{}", "status is not supported"},
		{"GET", pull, "", `{"type": "pullrequest", "state": "CLOSED"}`, "allowed values"},
	} {
		r, err := http.NewRequestWithContext(t.Context(), test.method, test.url, nil)
		if err != nil {
			t.Fatal(err)
		}
		r.Header.Set("Content-Type", "application/json")
		err = d.check(r, []byte(test.sent), &http.Response{StatusCode: http.StatusOK, Header: r.Header}, []byte(test.received))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %s: got %.300v, want %q", test.method, test.url, err, test.want)
		}
	}
}
