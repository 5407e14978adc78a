package forgehttp

import (
	"context"
	"net/http"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// MaxPages is the length of the longest list that is read.
const MaxPages = 100

// Pages joins the pages of the list at path, which count from 1. It fails rather than
// return some of them.
func Pages[T any](c *Client, path string, read func(page int) (items []T, more bool, err error)) ([]T, error) {
	var all []T
	for page := 1; page <= MaxPages; page++ {
		items, more, err := read(page)
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); !more {
			return all, nil
		}
	}
	return nil, providers.Errorf(providers.Refused, "%s lists more than %d pages for %s, which is too many to read", c.opts.API.Host, MaxPages, c.Quote(path))
}

// List reads a JSON array and all the pages that its Link header leads to.
func List[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	resource, query, _ := strings.Cut(path, "?")
	return Pages(c, resource, func(int) (items []T, more bool, err error) {
		header, err := c.Do(ctx, http.MethodGet, resource+"?"+query, nil, &items)
		link := nextLink.Get().FindStringSubmatch(strings.Join(header.Values("Link"), ","))
		if link != nil {
			// Only the query is taken: behind a proxy, a forge links to a host other
			// than the one that the user reaches it by.
			_, query, _ = strings.Cut(link[1], "?")
		}
		return items, link != nil, err
	})
}

var nextLink = lazy.Compile(`<([^>]*)>[^<]*;\s*rel="?next\b`)
