package history

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	maxNameLength    = 72
	maxSubjectLength = 200
)

// What forges and git write when they merge.
var (
	mergeSubject     = lazy.Compile(`^Merged? (pull request|(remote(-tracking)? )?branch|in |commit|tag)`)
	pullRequestMerge = lazy.Compile(`^Merge pull request (?:'.*' \()?#(\d+)|^Merged PR (\d+)|\(pull request #(\d+)\)$`)
	mergeRequest     = lazy.Compile(`(?m)^See merge request \S*!(\d+)`)
	squashedSubject  = lazy.Compile(`\([#!](\d+)\)$`)
	mainLineMerge    = lazy.Compile(`^Merge (remote(-tracking)? )?branch '((origin|upstream)/)?(main|master|trunk|develop|dev)'`)
)

// What people write about a fix.
var (
	saysFix = lazy.Compile(`(?i)\b((bug|hot)?fix(e[sd]|ing)?|bug|regression|crash(es|ing)?|panics?|segfault|deadlock|race condition|data race|` +
		`leaks?|off.by.one|incorrect(ly)?|wrong(ly)?|broken|infinite loop|use.after.free|(null|nil) pointer)\b|^(\S+: )?(correct|repair)(s|ed)? `)
	saysNoDefect = lazy.Compile(`(?i)^\W*(docs?|tests?|ci|build|chore|style|refactor|perf|feat(ure)?|release|deps)(\(.*\))?!?:|^fix\((deps|types?|tests?|build|examples?)\)|` +
		`\b(python|py|go|node|ruby|java|php|rust) ?v?\d|\bperformance\b|` +
		`^(\S+: )?(bump|upgrade)\b|^(fixup|squash|amend)!|` +
		`\b(typos?|spelling|misspell\w*|grammar|wording|docs?|documentation|docstrings?|godoc|javadoc|readme|changelog|copyright|` +
		`lint\w*|\w+lint|flake8|pep.?8|clippy|rubocop|staticcheck|vet|mypy|pyright|typings?|overloads?|type (hints?|annotations?)|gofmt|code style|coding style|cosmetic|` +
		`ci|travis|flaky|flakiness|coverage|deprecat\w+|compat\w*|enhancement|clean.?ups?|(review|pr) (comments?|feedback)|merge conflicts?|` +
		`(compiler|build|compile|compilation) (warnings?|errors?|failures?)|(error|log|warning|exception) messages?|\w+warnings?)\b|` +
		`\b(unnecessary|unneeded|unused|redundant|nois[ey]|(in)?consisten\w+|discrepanc\w+|warnings?|logging|annotations?|typescript|by adding)\b|^fix\S*: type |\btypes( *$| \()|` +
		`\bfix(e[sd]|ing)?:? (\w+ ){1,2}tests?\b|\badd(s|ed|ing)? .*\bsupport\b|\balso (accept|allow|support)|` +
		`\bfix(e[sd]|ing)?:? (up |for )?(the |a |some )?(broken |failing )?((unit )?tests?|build|comments?|warnings?|formatting|indentation|whitespace|style|imports?|examples?|naming|types?)( *$| *[(,.?]| (in|on|for|and|with)\b)`)
	saysFeature    = lazy.Compile(`(?i)^(\S+: )?(add(s|ed)?|implement(s|ed)?|introduce|support|allow|expose|refactor|improve|rename|simplify|convert|re-?add(s|ed)?)\b`)
	saysTidying    = lazy.Compile(`(?i)\b(clean(ed|ing)?.?ups?|refactor\w*|restructur\w+|reorgani[sz]\w+|rewr[io]te|tidy|simplif\w+|moderni[sz]\w+)\b`)
	saysTrial      = lazy.Compile(`(?i)\b(wip|dnc|dnm|do not (commit|merge)|hack|workaround|experiment\w*|temporar\w+|(ignore|skip|disable) (\w+ )?tests?)\b`)
	addsTests      = lazy.Compile(`(?i)\b(and|with|add(s|ed)?) (a |unit |regression )?tests?\b`) // which a true fix may do
	saysGuard      = lazy.Compile(`(?i)^fix\S*: add .*\b(missing|check|guard)`)
	saysFormatting = lazy.Compile(`(?i)^style(\(.*\))?:|\b(reformat\w*|re-?indent\w*|gofmt|gofumpt|rustfmt|clang-format|prettier|pep.?8|` +
		`(run|apply|with|use) (black|ruff|the formatter)|code (style|formatting)|(fix|apply) (the )?(formatting|indentation|whitespace|style)$|format (the )?code)\b`)
	namesCause = lazy.Compile(`(?im)(?:^fixes: *(?:commit )?([0-9a-f]{7,64})\b)|` +
		`\b(?:introduced|caused|broken|broke|regressed|regression)\s+(?:in|by|from|since|with|of|after)[:\s]+(?:commit\s+|pr\s*|mr\s*|pull request\s+)?` +
		"[(`]?" + `(?:(?:\S+/commit/)?([0-9a-f]{7,64})|(?:[#!]|\S+/(?:pulls?|merge_requests)/)(\d+))\b`)
	namesReverted = lazy.Compile(`(?m)^This reverts commit ([0-9a-f]{7,64})\b|^Reverts \S*#(\d+)\b`)
	saysReapply   = lazy.Compile(`(?i)^(revert\W+revert|re-?apply|re-?land)\b`)
	saysImport    = lazy.Compile(`(?i)^(\S+: )?(initial (commit|import|version)|(re-?)?vendor(ed|ing)?\b|import(ed)? .*\b(from|tree|sources?|code|library)\b|(update|upgrade|bump)\w* .*\bto v?\d)`)
	saysFailure   = lazy.Compile(`(?i)\b(breaks?|breaking|broken?|breakage|regress\w+|bugs?|buggy|crash\w*|panic\w*|segfault\w*|deadlock\w*|races?|leak\w*|hangs?|` +
		`fail\w*|corrupt\w*|incorrect\w*|wrong\w*|loses?|lost|caus(es|ed|ing))\b`)
	quotation = lazy.Compile(`(?m)".*"|^\* .*`) // as of the reverted subject
	// A feature closes an issue too, so "(fixes #12)" after a subject says nothing.
	closesIssue   = lazy.Compile(`(?i)(\w\W+)fix(e[sd])?:? (issue )?#\d+`)
	saysPostponed = lazy.Compile(`(?i)\b(not ready|postpon\w+|premature\w*|temporar\w+|for now|accident\w*|by mistake|wrong branch|` +
		`(no longer|not) (needed|necessary|required|wanted|used)|unnecessary|unneeded|next (major|minor|release|version)|after the release|` +
		`in favou?r of|superseded|decided|changed? (our|my) minds?|needs? more (discussion|review|thought))\b`)
)

func isPullRequestMerge(c *commit) bool {
	_, ok := pullRequestNumber(c)
	return ok && len(c.parents) > 1
}

// pullRequestNumber returns the number of the pull request that c merged or squashed.
func pullRequestNumber(c *commit) (int, bool) {
	match := squashedSubject.Get().FindStringSubmatch(c.subject)
	if match == nil {
		match = pullRequestMerge.Get().FindStringSubmatch(c.subject)
	}
	if match == nil {
		match = mergeRequest.Get().FindStringSubmatch(c.body)
	}
	if match == nil {
		return 0, false
	}
	number, err := strconv.Atoi(cmp.Or(match[1:]...))
	return number, err == nil
}

// A claim is what a message says about a defect.
type claim struct {
	fixes     bool   // its subject says that it mends one
	reverts   bool   // it takes back the cause
	explained bool   // and says what went wrong
	cause     string // a commit or #12; may be empty
}

func readClaim(subject, body string) claim {
	if match := namesReverted.Get().FindStringSubmatch(body); match != nil && strings.Contains(strings.ToLower(subject), "revert") {
		if saysReapply.Get().MatchString(subject) || saysPostponed.Get().MatchString(body) {
			return claim{}
		}
		return claim{reverts: true, explained: saysFailure.Get().MatchString(quotation.Get().ReplaceAllString(body, "")), cause: cmp.Or(match[1], "#"+match[2])}
	}
	var c claim
	if match := namesCause.Get().FindStringSubmatch(subject + "\n" + body); match != nil {
		c.cause = strings.ToLower(cmp.Or(match[1], match[2], "#"+match[3]))
	}
	c.fixes = saysFix.Get().MatchString(closesIssue.Get().ReplaceAllString(subject, "$1"))
	if c == (claim{}) {
		return c
	}
	// "Add a missing check" is a fix only if it names its cause, or starts with "fix:".
	isFeature := c.cause == "" && saysFeature.Get().MatchString(subject) && !saysGuard.Get().MatchString(subject)
	if isFeature || saysNoDefect.Get().MatchString(addsTests.Get().ReplaceAllString(subject, "")) || saysReapply.Get().MatchString(subject) {
		return claim{}
	}
	return c
}

// plain makes one line of valid UTF-8 with at most limit characters.
func plain(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
