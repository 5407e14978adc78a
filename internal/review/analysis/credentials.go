package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/agent/secrets"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const remedy = "revoke it and issue a new one: deleting the line leaves it in the branch's history. " +
	"Then read it from the environment or a secret store."

// A scan is what the search for credentials finds in one file.
type scan struct {
	findings []pr.Finding           // one for each added line that leaks any
	leaked   map[int][]secret.Value // what each of those lines leaks
	seen     []secrets.Leak         // all that has the form of a credential
}

// credentials scans unchanged lines too, since a key that is replaced keeps its first and last line.
func credentials(ctx context.Context, file *snapshot.File, head func() []string) (scan, error) {
	s := scan{leaked: map[int][]secret.Value{}}
	removed := sync.OnceValue(func() string { return removedText(file) })
	purposes := sync.OnceValue(func() []secrets.Purpose { return purposesOf(file.Path, head()) })
	for _, hunk := range file.Hunks {
		lines := slices.DeleteFunc(slices.Clone(hunk.Lines), func(line pr.Line) bool { return line.Head == 0 })
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(line.Text + "\n")
		}
		leaks, err := secrets.Scan(ctx, file.Path, text.String())
		if err != nil {
			return scan{}, err
		}
		s.seen = append(s.seen, leaks...)
		for _, leak := range leaks {
			covered := lines[min(leak.First, len(lines)):min(leak.Last+1, len(lines))]
			i := slices.IndexFunc(covered, isAdded)
			// An author who reformats or moves a line does not add its credential.
			if i < 0 || strings.Contains(removed(), leak.Value.Reveal()) {
				continue
			}
			site := siteOf(leak, file.Path, head(), covered[0])
			site.Purpose = purposes()[covered[0].Head-1]
			if certainty := leak.Assess(site, time.Now()); certainty != secrets.Harmless {
				line := covered[i].Head
				s.findings = append(s.findings, leakFinding(file.Path, line, leak.Rule, certainty))
				s.leaked[line] = append(s.leaked[line], leak.Value)
			}
		}
	}
	// One finding a line is enough: the gravest.
	slices.SortStableFunc(s.findings, func(a, b pr.Finding) int { return cmp.Or(a.Line-b.Line, a.Severity.Compare(b.Severity)) })
	s.findings = slices.CompactFunc(s.findings, func(a, b pr.Finding) bool { return a.Line == b.Line })
	return s, nil
}

func removedText(file *snapshot.File) string {
	var text strings.Builder
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			if line.Head == 0 {
				text.WriteString(line.Text + "\n")
			}
		}
	}
	return text.String()
}

// siteOf returns the text around a leak that starts on a line.
func siteOf(leak secrets.Leak, path string, head []string, line pr.Line) secrets.Site {
	const nearLines, nearBytes = 6, 300
	start, _, _ := strings.Cut(leak.Value.Reveal(), "\n")
	before, after, _ := strings.Cut(line.Text, start)
	site := secrets.Site{Before: before[max(len(before)-nearBytes, 0):], After: after[:min(len(after), nearBytes)]}
	near := []string{path, site.Before, site.After}
	for _, text := range head[max(line.Head-1-nearLines, 0):min(line.Head+nearLines, len(head))] {
		near = append(near, text[:min(len(text), nearBytes)])
	}
	site.Near = strings.Join(near, "\n")
	return site
}

func leakFinding(path string, line int, rule string, certainty secrets.Certainty) pr.Finding {
	claim := pr.Claim{
		Path:     path,
		Line:     line,
		Severity: pr.Critical,
		Title:    "Leaked credential",
		Category: "security",
		Comment:  fmt.Sprintf("This line adds a credential (`%s`) that anyone who can read the repository can use. Please %s", rule, remedy),
	}
	if certainty == secrets.Possible {
		claim.Severity = pr.Major
		claim.Title = "Possible leaked credential"
		claim.Comment = "This line adds a value that looks like a credential. If it is a real one, " + remedy
	}
	return pr.Finding{Claim: claim, Rule: "secrets/" + rule}
}
