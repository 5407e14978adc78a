package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/secret/trust"
)

// maxResponse is far more than the longest reply that is asked for.
const maxResponse = 8 << 20

// newClient follows no redirect, which would take the key and the code to a host
// that consent does not name.
func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func tooLarge(limit int) error {
	return child.NeedsUser("the response is larger than %d MiB; check base_url", limit>>20)
}

// call makes one request: a POST, or a GET if there is no body.
func (r *Reviewer) call(ctx context.Context, path string, body object) ([]byte, error) {
	response, err := r.send(ctx, path, body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAll(response.Body)
}

// send returns a response with status 200. Any other is a *statusError, and so is a
// connection that fails.
func (r *Reviewer) send(ctx context.Context, path string, body object) (*http.Response, error) {
	request, err := r.newRequest(ctx, path, body)
	if err != nil {
		return nil, err
	}
	response, err := r.client.Do(request)
	if untrusted, ok := errors.AsType[*trust.Error](err); ok {
		return nil, child.NeedsUser("%v", untrusted)
	}
	if err != nil {
		return nil, &statusError{message: err.Error()}
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	data, err := readAll(response.Body)
	if err != nil {
		return nil, err
	}
	return nil, newStatusError(response, string(data), time.Now())
}

func readAll(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxResponse+1))
	if err != nil {
		return nil, brokeOff(err)
	}
	if len(data) > maxResponse {
		return nil, tooLarge(maxResponse)
	}
	return data, nil
}

func (r *Reviewer) newRequest(ctx context.Context, path string, body object) (*http.Request, error) {
	method, header, data := http.MethodGet, http.Header{"User-Agent": {"mergelens"}}, new(bytes.Buffer)
	maps.Copy(header, r.route.header)
	switch key, err := r.key(ctx); {
	case err != nil:
		return nil, err
	case key.IsZero():
	case r.route.keyHeader != "":
		header.Set(r.route.keyHeader, key.Reveal())
	default:
		header.Set("Authorization", "Bearer "+key.Reveal())
	}
	if body != nil {
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
		if err := json.NewEncoder(data).Encode(body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, r.route.root+path, data)
	if err == nil {
		request.Header = header
	}
	return request, err
}
