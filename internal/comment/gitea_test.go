package comment_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// Gitea adds to CommonMark: mentions, references, wiki links and mathematics.
func TestRealGiteaShowsOnlyText(t *testing.T) {
	forge := giteatest.New(t)
	repo := forge.NewRepository("api", gittest.Files{"a": "a\n"}).Name()
	owner, _, _ := strings.Cut(repo, "/")
	render := func(markdown string) string {
		t.Helper()
		body, err := json.Marshal(map[string]string{"Mode": "comment", "Context": "/" + repo, "Text": markdown})
		if err != nil {
			t.Fatal(err)
		}
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost,
			fmt.Sprintf("%s/api/v1/repos/%s/markup", forge.Account().BaseURL, repo), bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Authorization", "token "+forge.Token().Reveal())
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		page, err := io.ReadAll(resp.Body)
		if err != nil || resp.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v", resp.Status, page, err)
		}
		return string(page)
	}

	active := regexp.MustCompile(`<a |<img|<details|language-math|` + string(marker.Post))
	for _, text := range []string{
		"@" + owner, `\@` + owner, "&#64;" + owner,
		"#1", repo + "#1", "!1", "![a](a.png)", "[[a.png]]", "<details>", "$x$",
	} {
		if page := render(text); !active.MatchString(page) {
			t.Errorf("%q proves nothing: uncleaned, it renders as %s", text, page)
		}
		body := comment.Mark(comment.Render(draft(finding(text)), github), marker).Comments[0].Body
		if page := render(body); active.MatchString(page) {
			t.Errorf("%q renders as %s", text, page)
		}
	}

	d := many(2, pr.InSummary)
	d.Earlier = followUps(4)
	text := comment.Render(d, github)
	equal(t, render(text.Summary), render(comment.Mark(text, marker).Summary))
}
