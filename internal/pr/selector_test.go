package pr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func repositories() []pr.Address {
	return []pr.Address{
		{Host: "github.com", Repo: "Acme/API"},
		{Host: "github.com", Repo: "acme/api"}, // as a second account declares it
		{Host: "github.com", Repo: "acme/pull"},
		{Host: "github.com", Repo: "acme/web"},
		{Host: "git.example.com:3000", Repo: "acme/web"},
		{Host: "gitlab.com", Repo: "acme/core/billing"},
		{Host: "bitbucket.org", Repo: "acme/shop"},
		{Host: "local", Repo: "shop"},
	}
}

func resolve(text string) (pr.Address, error) {
	s, err := pr.ParseSelector(text)
	if err != nil {
		return pr.Address{}, err
	}
	return s.Resolve(repositories())
}

func TestSelectorForms(t *testing.T) {
	for text, want := range map[string]string{
		"github.com/acme/api#42":              "github.com/Acme/API#42",
		"ACME/api # 42":                       "github.com/Acme/API#42",
		"API#42":                              "github.com/Acme/API#42",
		"billing!5":                           "gitlab.com/acme/core/billing#5",
		"core/billing#5":                      "gitlab.com/acme/core/billing#5",
		"acme/api":                            "github.com/Acme/API",
		"https://GitHub.com/acme/api/pull/42": "github.com/Acme/API#42",
		"https://github.com:443/acme/api/pull/42/files?w=1#r12":                "github.com/Acme/API#42",
		"github.com/acme/api/pull/42#issuecomment-1":                           "github.com/Acme/API#42",
		"https://github.com/acme/api.git":                                      "github.com/Acme/API",
		"https://github.com/acme/pull/pull/7":                                  "github.com/acme/pull#7",
		"http://git.example.com:3000/gitea/acme/web/pulls/3":                   "git.example.com:3000/acme/web#3",
		"https://gitlab.com/acme/core/billing/-/merge_requests/5/diffs#note_1": "gitlab.com/acme/core/billing#5",
		"Acme/core/billing!5":                                                  "gitlab.com/acme/core/billing#5",
		"https://bitbucket.org/acme/shop/pull-requests/9/diff?w=1":             "bitbucket.org/acme/shop#9",
		"https://bitbucket.org/acme/shop/pullrequest/9":                        "bitbucket.org/acme/shop#9",
		"shop#Fix/pull/1#2":                                                    "local/shop#Fix/pull/1#2",
	} {
		if got, err := resolve(text); err != nil || got.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestSelectorErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":          "not an address",
		"#42":       "not an address",
		"acme/api#": "not an address",
		"http://[":  "not an address",
		"web#1":     "git.example.com:3000/acme/web#1 or github.com/acme/web#1",
		"acme/web":  "name the host",
	} {
		if _, err := resolve(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"pi#42", "other/api#42", "https://github.com/api/pull/42", "https://example.com/acme/api/pull/42", "https://github.com/not-acme/api/pull/1"} {
		if got, err := resolve(text); !errors.Is(err, pr.ErrNoMatch) {
			t.Errorf("%q: got %s, %v; want no match", text, got, err)
		}
	}
}

func TestAShortNameAmongPullRequests(t *testing.T) {
	known := []pr.Address{
		{Host: "github.com", Repo: "acme/api", Number: "1"},
		{Host: "github.com", Repo: "acme/api", Number: "2"},
		{Host: "github.com", Repo: "other/api", Number: "1"},
	}
	for text, want := range map[string][]pr.Address{"api#2": known[1:2], "acme/api": known[:2], "api#1": nil, "api": nil} {
		s, err := pr.ParseSelector(text)
		if err != nil {
			t.Fatal(err)
		}
		selects, err := s.Filter(known)
		if want == nil {
			if err == nil || !strings.Contains(err.Error(), "name the owner") {
				t.Errorf("%q: got %v, want it to be ambiguous", text, err)
			}
			continue
		}
		for _, a := range known {
			if err != nil || selects(a) != slices.Contains(want, a) {
				t.Errorf("%q is wrong about %s: %v", text, a, err)
			}
		}
	}
}

func FuzzSelector(f *testing.F) {
	f.Add("https://github.com/acme/api/pull/42/files")
	f.Add("shop#branch")
	f.Fuzz(func(t *testing.T, text string) {
		address, err := resolve(text)
		if err != nil {
			return
		}
		if again, err := resolve(address.String()); err != nil || again != address {
			t.Errorf("%q resolves to %s, but that to %s, %v", text, address, again, err)
		}
	})
}
