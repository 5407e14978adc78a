package secrets

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	// genericRule matches any random-looking value beside a word such as "token".
	genericRule    = "generic-api-key"
	privateKeyRule = "private-key"
)

// rulesFile is a copy of the default rules of gitleaks, with their licence beside it.
// The code of gitleaks is not used, as it would link in some 50 modules. Tests hold
// the copy and the results equal to those of the version in go.mod.
//
//go:embed gitleaks/gitleaks.toml
var rulesFile string

// A rule finds one kind of credential.
type rule struct {
	ID          string
	Regex       string   // empty if the rule is only about a file's name
	Path        string   // empty for any file
	Keywords    []string // in lower case; a text with none of them is not searched
	SecretGroup int
	Entropy     float64
	Allowlists  []allowlist

	path, regex *lazy.Pattern
}

// An allowlist describes matches that are not credentials.
type allowlist struct {
	Condition   string // "AND" if all of its parts must apply, and not just one
	RegexTarget string // "match" or "line", if Regexes are not for the value
	Paths       []string
	Regexes     []string
	StopWords   []string

	path, regex *lazy.Pattern // nil for an empty list
}

// loadRules reads the rules on first use. A pattern is compiled only once a text has its
// keyword. The rules are part of the program, so a fault in them is a panic.
var loadRules = sync.OnceValue(func() []rule {
	var file struct {
		Allowlist allowlist
		Rules     []rule
	}
	if err := toml.Unmarshal([]byte(rulesFile), &file); err != nil {
		panic(fmt.Errorf("load the rules for finding credentials: %w", err))
	}
	// Lock files, vendored code and the like are exempt from the generic rule alone:
	// a token of a known format is a leak wherever it is.
	file.Allowlist.prepare()
	anywhere := file.Allowlist
	anywhere.path = nil

	var rules []rule
	for _, r := range file.Rules {
		for i := range r.Allowlists {
			r.Allowlists[i].prepare()
		}
		shared := anywhere
		if r.ID == genericRule {
			shared = file.Allowlist
		}
		if r.Regex != "" {
			r.path, r.regex = lazy.Compile(r.Path), lazy.Compile(r.Regex)
			r.Allowlists = append(r.Allowlists, shared)
			rules = append(rules, r)
		}
	}
	return rules
})

func (a *allowlist) prepare() {
	a.path, a.regex = anyOf(a.Paths), anyOf(a.Regexes)
	for i, word := range a.StopWords {
		a.StopWords[i] = strings.ToLower(word)
	}
}

// anyOf joins patterns as gitleaks does, so a flag such as (?i) holds for the later ones too.
func anyOf(patterns []string) *lazy.Pattern {
	if len(patterns) == 0 {
		return nil
	}
	return lazy.Compile(strings.Join(patterns, "|"))
}
