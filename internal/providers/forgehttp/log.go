package forgehttp

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/mergelens/mergelens/internal/providers"
)

const (
	// MaxLog is how many bytes of a log are kept, from its end.
	MaxLog = 2 << 20
	// maxLogRead is how far a log is read in search of its end.
	maxLogRead = 256 << 20
)

// Log reads the end of a job's log, and reports whether that is only a part of it. Forges
// keep logs on other hosts, so a redirect may leave the API. No later request has the token.
func (c *Client) Log(ctx context.Context, path string) (text string, cut bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, Join(c.opts.API, path), nil)
	if err != nil {
		return "", false, c.Explain(err)
	}
	left := false
	send := func(req *http.Request) (*http.Response, error) {
		if left = left || origin(req.URL) != origin(c.opts.API); left {
			return c.askStorage(req)
		}
		return c.askForLog(req)
	}
	resp, err := (&http.Client{Transport: roundTripper(send)}).Do(req)
	if err != nil {
		return "", false, c.Explain(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return "", false, providers.Errorf(providers.Unavailable, "the storage of %s answered %d for a log", c.opts.API.Host, resp.StatusCode)
	}
	text, cut, err = readEnd(io.LimitReader(resp.Body, maxLogRead))
	return text, cut, c.Explain(err)
}

// askForLog leaves the body of a success unread, as it may be larger than MaxBody.
func (c *Client) askForLog(req *http.Request) (*http.Response, error) {
	req, err := c.authorize(req)
	if err != nil {
		return nil, err
	}
	if err := c.limited(); err != nil {
		return nil, err
	}
	providers.RecordCall(req.Context())
	resp, err := c.opts.Base.RoundTrip(req)
	if err != nil || resp.StatusCode < http.StatusBadRequest {
		return resp, err
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(resp.Body, MaxLog)) // the status is enough of a reason
	return nil, c.refusal(resp, reply)
}

func (c *Client) askStorage(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" && req.URL.Scheme != c.opts.API.Scheme {
		return nil, providers.Errorf(providers.Refused, "%s keeps a log at an address that does not use https", c.opts.API.Host)
	}
	req = req.Clone(req.Context())
	req.Header = http.Header{"User-Agent": {"mergelens"}}
	return c.opts.Base.RoundTrip(req)
}

// readEnd keeps the whole lines among the last MaxLog bytes. Half a line could hold
// half a credential, which would not be recognized.
func readEnd(r io.Reader) (text string, cut bool, err error) {
	var end bytes.Buffer
	for err == nil {
		_, err = io.CopyN(&end, r, MaxLog)
		if extra := end.Len() - MaxLog; extra > 0 {
			end.Next(extra)
			cut = true
		}
	}
	if err != io.EOF { //nolint:errorlint // CopyN returns it unwrapped
		return "", false, err
	}
	if cut {
		_, _ = end.ReadBytes('\n') // without a line ending, nothing is left
	}
	return end.String(), cut, nil
}
