package review_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// token has the form of a GitHub token.
func token() string { return "ghp" + "_" + random(1, 36) }

// random returns letters and digits that no rule takes for a secret by themselves.
func random(seed, size int) string {
	const alphabet = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0x"
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[(seed+i*(seed+6))%len(alphabet)]
	}
	return string(text)
}

func TestNoSecretComesBack(t *testing.T) {
	t.Parallel()
	const ofForge, ofReviewer = "forge-canary", "forge-canary-and-more"
	added, removed := random(2, 32), random(3, 32)
	f := newFixture(t,
		files{"a.go": fmt.Sprintf("api_key = %q\n", removed)},
		files{"a.go": fmt.Sprintf("api_key = %q\n%s %s\n", added, strings.Repeat("x", 470), "ghp"+"_"+random(4, 36)), ofForge + ".bin": "\x00\x00"})
	f.Secrets = []secret.Value{secret.New(ofForge), {}}
	f.model.Credentials = []secret.Value{secret.New(ofReviewer)}

	all := strings.Join([]string{ofForge, ofReviewer, added, removed, token()}, " and ")
	placed := pr.Claim{Path: "a.go", Line: 1, Severity: pr.Major, Title: all, Comment: all, Suggestion: &all}
	lost := pr.Claim{Path: all, Line: 1, Severity: pr.Nit, Quote: all, Category: ofForge, Comment: "Lost."}
	content := f.review(reviewertest.Reports(all, placed, lost))

	text, err := json.Marshal(content)
	equal(t, err, nil)
	lacks(t, string(text), "canary", "and-more", added, removed, "ghp_")
	contains(t, string(text), `api_key = \"[redacted]\"`)
	equal(t, content.Summary, strings.Repeat(secret.Mask+" and ", 4)+secret.Mask)
}

func TestErrorsAreMaskedAndKeepTheirKind(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.model.Credentials = []secret.Value{secret.New("canary")}
	_, err := f.run(t.Context(), func(context.Context, *client) (string, error) {
		return "", fmt.Errorf("run %s: %w", token(), &reviewers.UnavailableError{Reason: "key canary is refused", NeedsUser: true})
	})
	failsWith(t, err, "run [redacted]: key [redacted] is refused")
	unavailable, _ := errors.AsType[*reviewers.UnavailableError](err)
	equal(t, unavailable, &reviewers.UnavailableError{Reason: "key [redacted] is refused", NeedsUser: true})
	equal(t, len(f.model.Passes()), 1)
}

func TestInvisibleCharactersHideNoSecret(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Secrets = []secret.Value{secret.New("canary")}
	for text, want := range map[string]string{
		"can\u200bary and " + token()[:9] + "\u00ad\r" + token()[9:]: "[redacted] and [redacted]",
		"word\u2060" + token(): "word[redacted]",
		"no\u200d secret":      "no\u200d secret",
	} {
		content := f.review(reviewertest.Reports(text, claim(5, pr.Major, text)))
		equal(t, []string{content.Summary, content.Findings[0].Comment}, []string{want, want})
	}
}
