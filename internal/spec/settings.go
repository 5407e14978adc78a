package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// Settings say when and how a repository's pull requests are reviewed.
type Settings struct {
	Trigger     Trigger
	Teams       []string // owner/name, in lower case
	Drafts      bool
	SkipAuthors []string // in lower case
	SkipLabels  []string // in lower case
	MaxAge      time.Duration
	WaitForCI   time.Duration // how long a scheduled run waits for the CI of a new head; 0 never waits

	Post         PostMode
	Attribution  bool
	ResolveFixed bool
	Replies      ReplyMode

	Passes          Passes
	MinSeverity     pr.Severity
	Mute            []string // categories, as pr.NormalCategory spells them
	MaxComments     int
	Ignore          []string // gitignore patterns
	Prompt          string
	Learnings       string
	MaxChangedLines int

	Verdicts     []pr.Verdict // those that a review may give
	Architecture ArchitectureMode
	Checks       *Checks // nil to run none
}

// table declares each setting. A new one needs a field above and a row here.
func (s *Settings) table() table {
	return table{
		{
			"trigger", `"request"`, into(&s.Trigger, oneOf(OnRequest, OnPush, OnOpen)), undigested,
			"`request` reviews each new request. `push` also reviews every later push. `open` reviews every open pull request and push.",
		},
		{
			"teams", "[]", into(&s.Teams, listOf(refine(teamName))), undigested,
			"Teams, as `owner/name`, whose review requests count as yours.",
		},
		{
			"drafts", "true", into(&s.Drafts, boolean), undigested,
			"Whether to review draft pull requests.",
		},
		{
			"skip_authors", "[]", into(&s.SkipAuthors, listOf(refine(authorName))), undigested,
			"Skips pull requests by these authors.",
		},
		{
			"skip_labels", "[]", into(&s.SkipLabels, listOf(foldedLine)), undigested,
			"Skips pull requests with any of these labels.",
		},
		{
			"max_age", `"30d"`, into(&s.MaxAge, refine(ParseDuration)), undigested,
			"Skips pull requests with no activity for this long.",
		},
		{
			"wait_for_ci", `"20m"`, into(&s.WaitForCI, refine(durationOrZero)), undigested,
			"How long a scheduled run waits for the CI of a new commit to end. `\"0\"` never waits.",
		},
		{
			"post", `"auto"`, into(&s.Post, oneOf(PostAuto, PostManual, PostPending)), undigested,
			"`auto` posts a draft. `manual` holds it for you. `pending` leaves it on GitHub as an unsent review.",
		},
		{
			"resolve_fixed", "true", into(&s.ResolveFixed, boolean), undigested,
			"Whether a re-review resolves its own threads whose fault is fixed.",
		},
		{
			"replies", `"show"`, into(&s.Replies, oneOf(RepliesShow, RepliesDraft)), undigested,
			"`show` lists the replies to your comments. `draft` also has the reviewer prepare answers, which wait for you.",
		},
		{
			"passes", `"auto"`, into(&s.Passes, refine(passes)), frozen,
			"The number of passes that look for faults, from 1 to 4. With `auto`, the size of the change decides. " +
				"`deep` adds line-by-line sweeps and a comparison of behaviour.",
		},
		{
			"attribution", "true", into(&s.Attribution, boolean), frozen,
			"Whether the summary says that AI wrote the review.",
		},
		{
			"min_severity", `"minor"`, into(&s.MinSeverity, oneOf(pr.Severities()...)), frozen,
			"The lowest severity to post: `critical`, `major`, `minor` or `nit`.",
		},
		{
			"mute", "[]", into(&s.Mute, listOf(refine(category))), undigested, // it is applied whenever a draft is read
			"Categories to withhold, such as `style` or `tests`, also in drafts that wait. A critical finding is never muted.",
		},
		{
			"max_comments", "15", into(&s.MaxComments, atLeast(0)), frozen,
			"The most inline comments. Further findings go to the summary.",
		},
		{
			"ignore", "[]", into(&s.Ignore, listOf(refine(pattern))), frozen,
			"Files not to review, as gitignore patterns.",
		},
		{
			"max_changed_lines", "50000", into(&s.MaxChangedLines, atLeast(1)), undigested,
			"Blocks a pull request with more lines for a model to read.",
		},
		{
			"verdicts", "[]", into(&s.Verdicts, listOf(oneOf(pr.Approve, pr.RequestChanges))), frozen,
			"The verdicts to allow: `approve`, `request_changes` or both.",
		},
		{
			"architecture", `"rules"`, into(&s.Architecture, oneOf(ArchitectureRules, ArchitectureInfer, ArchitectureOff)), frozen,
			"`rules` checks `.arch-rules.yml`. `infer` also has a model infer rules if there is no such file. `off` checks nothing.",
		},
		{
			"prompt", "", into(&s.Prompt, prose), frozen,
			"Your instructions for the review, in place of the repository's file in `prompts/`.",
		},
		{
			"learnings", "", into(&s.Learnings, prose), frozen,
			"Corrections for later reviews, in place of the repository's file in `learnings/`.",
		},
	}
}

// DefaultSettings returns the settings of a repository that sets none.
func DefaultSettings() Settings {
	var s Settings
	s.table().setDefaults()
	return s
}

// A template is a repository in the making: the defaults, then its own settings.
type template struct {
	Repository

	hasAccount, hasReviewer, hasPrompt, hasLearnings bool // set, even if not validly
}

// override replaces what t inherited by what a defaults or repository block sets.
func (b *body) override(t *template) {
	given := b.readTable(t.table())
	t.Checks = b.checks(t.Checks)
	t.hasPrompt = t.hasPrompt || slices.Contains(given, "prompt")
	t.hasLearnings = t.hasLearnings || slices.Contains(given, "learnings")
	t.hasAccount = choose(b, "account", &t.Account, b.accounts) || t.hasAccount
	t.hasReviewer = choose(b, "reviewer", &t.Reviewer, b.reviewers) || t.hasReviewer
	b.readSecondReviewer(t)
}

// choose reads a setting that names an account or a reviewer. If the setting is
// faulty, dst is nil, so that nothing is checked against the inherited one.
func choose[T any](b *body, blockType string, dst **T, declared map[string]*T) (given bool) {
	var chosen *T
	if given = read(b, blockType, &chosen, declaredAs(b, blockType, declared)); given {
		*dst = chosen
	}
	return given
}

// declaredAs parses a reference to an account or a reviewer.
func declaredAs[T any](b *body, blockType string, declared map[string]*T) parser[*T] {
	return refine(func(s string) (*T, error) {
		name := strings.TrimPrefix(fold(s), blockType+".")
		if found, ok := declared[name]; ok || b.incomplete[blockType] {
			return found, nil
		}
		return nil, fmt.Errorf("no %s is named %q. %s", blockType, name, advice(name, slices.Sorted(maps.Keys(declared))))
	})
}

// sole returns the account or reviewer of a repository that names none.
func sole[T any](b *body, blockType string, declared map[string]*T) *T {
	names := slices.Sorted(maps.Keys(declared))
	switch {
	case b.incomplete[blockType]:
	case len(names) == 0:
		b.errorf(b.blocks["repository"][0].DefRange(), "No "+blockType,
			`A repository needs one. Declare it as %s "TYPE" "NAME" { ... }.`, blockType)
	case len(names) == 1:
		return declared[names[0]]
	default:
		b.missing(blockType, fmt.Sprintf("Several are declared. Choose one here or in defaults, as in %[1]s = %[1]s.%[2]s.",
			blockType, names[0]))
	}
	return nil
}

func teamName(s string) (string, error) {
	if name := foldMention(s); isNested(name) && strings.Count(name, "/") == 1 {
		return name, nil
	}
	return "", fmt.Errorf(`%q is not a team. Write it with its organisation, as in "acme/backend"`, s)
}

func authorName(s string) (string, error) {
	if name := foldMention(s); name != "" {
		return name, nil
	}
	return "", fmt.Errorf("%q is not a user name", s)
}

// foldMention folds a name that may be written as a mention.
func foldMention(s string) string {
	return fold(strings.TrimPrefix(s, "@"))
}

// category takes any name, since a prompt can add categories. It refuses a likely
// mistake, which would mute nothing.
func category(s string) (string, error) {
	name, known := pr.NormalCategory(s), pr.Categories()
	closest := suggest.Closest(name, known)
	switch {
	case slices.Contains(known, name) && !strings.Contains(s, ","):
		return name, nil
	case slices.Contains(pr.Severities(), pr.Severity(strings.TrimSuffix(name, "s"))):
		return "", fmt.Errorf("%q is a severity, not a category. Use min_severity to withhold slight findings", s)
	case strings.Contains(s, ","):
		return "", fmt.Errorf(`%q is not one category. Put each in its own quotes, as in ["style", "tests"]`, s)
	case name == "" || closest != "" && closest[0] == name[0]:
		return "", fmt.Errorf("%q is not a category. %s", s, advice(name, known))
	default:
		return name, nil
	}
}

func pattern(s string) (string, error) {
	if !doublestar.ValidatePattern(s) {
		return "", fmt.Errorf("%q is not a valid pattern. Close its brackets, or escape them with a backslash", s)
	}
	return s, nil
}
