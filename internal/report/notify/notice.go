package notify

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/report"
)

const (
	maxItems = 3
	maxLine  = 200 // characters
)

// A notice is the same on every system.
type notice struct {
	Title     string   // our own words alone
	Lines     []string // untrusted text
	Page      string   // the file that a click opens, if any
	Scheduled bool
}

func (n notice) body() string { return strings.Join(n.Lines, "\n") }

func (n notice) pageURL() string {
	if n.Page == "" {
		return ""
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(n.Page), "/")}).String()
}

// compose names the most urgent of the news, and counts all of it.
func compose(news []report.Item) notice {
	var counts, lines []string
	for _, group := range []struct {
		kind  report.Kind
		words string
	}{{report.Failure, "failed"}, {report.Attention, "waiting for you"}, {report.Reply, "to answer"}, {report.Reviewed, "reviewed"}} {
		items := slices.DeleteFunc(slices.Clone(news), func(item report.Item) bool { return item.Kind != group.kind })
		if len(items) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(items), group.words))
		}
		for _, item := range items {
			lines = append(lines, describe(item))
		}
	}
	lines = slices.Compact(lines) // one person may have replied several times
	if rest := len(lines) - maxItems; rest > 0 {
		lines = append(lines[:maxItems], fmt.Sprintf("and %d more", rest))
	}
	return notice{Title: "mergelens: " + strings.Join(counts, ", "), Lines: lines}
}

func describe(item report.Item) string {
	what, detail := item.Address, cmp.Or(item.Title, item.Reason)
	if _, short, hosted := strings.Cut(what, "/"); hosted {
		what = short
	}
	if item.Kind == report.Reply {
		return oneLine(what + ": " + item.Reason)
	}
	if item.Kind == report.Failure {
		detail = cmp.Or(item.Reason, item.Title)
	}
	return oneLine(strings.TrimSuffix(fmt.Sprintf("%s %s: %s", what, item.Result, detail), ": "))
}

// oneLine keeps text from adding lines of its own, reordering ours, or holding
// what D-Bus and XML refuse.
func oneLine(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.Join(strings.Fields(text), " ")))
	if len(runes) > maxLine {
		return string(runes[:maxLine-1]) + "…"
	}
	return string(runes)
}
