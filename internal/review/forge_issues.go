package review

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// maxIssues is how many of the issues that a change closes are read.
const maxIssues = 10

const (
	repoPattern = `\w[\w.-]*(?:/\.?\w[\w.-]*)+`
	// issuePattern matches #7, acme/api#7 and an issue's URL. Its groups are the
	// repository, or else the URL of the repository, and then the number.
	issuePattern = `(?:(` + repoPattern + `)?#|(https?://[^\s<>()]+?)(?:/-)?/issues/)([1-9]\d{0,8})\b`
)

var (
	issueReference = lazy.Compile(issuePattern)
	wholeRepo      = lazy.Compile(`^` + repoPattern + `$`)
	closingPhrase  = lazy.Compile(`(?i)\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)[*_:]*\s+(?:issues? +)?` +
		`(?:` + issuePattern + `(?:[ ,]+(?:and +)?)?)+`)
	// notProse matches code, and the comments in which templates give examples.
	notProse = lazy.Compile("(?s)<!--.*?-->|```.*?```|`[^`\n]*`")
)

// closedIssues returns the issues on its own forge that a pull request says it closes. A
// forge's own list will not do: it shows issues of any repository, without consent.
func closedIssues(p pr.PullRequest) (issues []pr.Address) {
	root, _, _ := strings.Cut(p.URL, "/"+p.Address.Repo+"/")
	text := notProse.Get().ReplaceAllString(p.Title+".\n"+p.Body, ".")
	for _, phrase := range closingPhrase.Get().FindAllString(text, -1) {
		for _, match := range issueReference.Get().FindAllStringSubmatch(phrase, -1) {
			a := pr.Address{Host: p.Address.Host, Repo: p.Address.Repo, Number: pr.Number(match[3])}
			if match[1] != "" {
				a.Repo = match[1]
			}
			if link := match[2]; link != "" {
				var here bool
				if a.Repo, here = strings.CutPrefix(link, root+"/"); !here || !wholeRepo.Get().MatchString(a.Repo) {
					continue
				}
			}
			if len(issues) < maxIssues && !slices.ContainsFunc(issues, func(b pr.Address) bool { return b.Fold() == a.Fold() }) {
				issues = append(issues, a)
			}
		}
	}
	return issues
}
