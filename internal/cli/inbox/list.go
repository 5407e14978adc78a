package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// linesPerRow is the height of one entry of the list.
const linesPerRow = 2

// A list is all that needs the user, with a cursor.
type list struct {
	all         []view.InboxRow
	filter      string
	rows        []view.InboxRow // those that match the filter
	cursor, top int
	page        int // how many rows were last shown
}

// set replaces the rows. The cursor stays on its pull request, at the same height.
func (l *list) set(rows []view.InboxRow) {
	old, _ := l.current()
	l.all, l.rows = rows, matching(rows, l.filter)
	if i := l.index(old.ID()); i >= 0 {
		l.top, l.cursor = l.top+i-l.cursor, i
	}
	l.move("")
}

func (l *list) setFilter(filter string) {
	l.filter = filter
	l.set(l.all)
}

func (l *list) index(id string) int { return indexOf(l.rows, id) }

func indexOf(rows []view.InboxRow, id string) int {
	return slices.IndexFunc(rows, func(r view.InboxRow) bool { return r.ID() == id })
}

func (l *list) move(key string) { l.cursor = moved(l.cursor, key, l.page, len(l.rows)) }

func (l *list) current() (view.InboxRow, bool) {
	if len(l.rows) == 0 {
		return view.InboxRow{}, false
	}
	return l.rows[l.cursor], true
}

// following returns the rows to work on after one: those below it, and then those above.
// They have the same need as it has.
func (l *list) following(row view.InboxRow) []view.InboxRow {
	at := l.index(row.ID())
	return slices.DeleteFunc(slices.Concat(l.rows[at+1:], l.rows[:max(at, 0)]), func(r view.InboxRow) bool { return r.Need != row.Need })
}

// firstWaiting returns the first of some rows whose need is still the same.
func (l *list) firstWaiting(rows []view.InboxRow) (view.InboxRow, bool) {
	for _, row := range rows {
		if i := l.index(row.ID()); i >= 0 && l.rows[i].Need == row.Need {
			return l.rows[i], true
		}
	}
	return view.InboxRow{}, false
}

// tally counts the rows by what they need.
func (l *list) tally() string {
	counts := map[view.Need]int{}
	for _, r := range l.all {
		counts[r.Need]++
	}
	var parts []string
	add := func(need view.Need, one, many string) {
		if counts[need] > 0 {
			parts = append(parts, english.Plural(counts[need], one, many))
		}
	}
	add(view.NeedsPosting, "draft", "drafts")
	add(view.NeedsAnswer, "with replies", "with replies")
	add(view.NeedsReview, "request", "requests")
	add(view.NeedsVerdict, "awaits your verdict", "await your verdict")
	add(view.NeedsRepair, "blocked", "blocked")
	return strings.Join(parts, ", ")
}

func (m *model) listScreen() screen {
	var right styled.Line
	if m.refreshing {
		right = styled.Line{styled.Faint.Of("refreshing  ")}
	}
	keys := []hint{{"j/k", "move"}, {"enter", "open"}, {"/", "filter"}, {"t", "threads"}, {"R", "review"}, {"o", "browser"}, {"?", "help"}, {"q", "quit"}}
	var caption styled.Line
	if m.list.filter != "" {
		caption, keys[2] = styled.Line{styled.Yellow.Of("/" + m.list.filter)}, hint{"esc", "show all"}
	}
	if n := len(m.list.rows); n > 0 {
		right = append(right, styled.Faint.Of(fmt.Sprintf("%d/%d", m.list.cursor+1, n)))
	}
	title := styled.Line{styled.Bold.Of("Inbox"), styled.Plain.Of("  " + m.list.tally())}
	return screen{
		head: []styled.Line{titleBar(title, right, m.width), rule(caption, m.width)},
		body: m.listBody,
		keys: keys,
	}
}

func (m *model) listBody(height int) []string {
	l := &m.list
	if len(l.rows) == 0 {
		text := "  Nothing needs you."
		if l.filter != "" {
			text = "  Nothing matches."
		} else if m.refreshing {
			text = "  Looking for requests…"
		}
		return []string{"", text}[:min(2, height)]
	}
	l.page = max(1, height/linesPerRow)
	l.top = max(0, min(l.top, l.cursor, len(l.rows)-l.page), l.cursor-l.page+1)
	var lines []styled.Line
	now := m.app.Clock.Now()
	for i := l.top; i < min(l.top+l.page, len(l.rows)); i++ {
		row := l.rows[i]
		margin, title := styled.Plain.Of("  "), styled.Plain
		if i == l.cursor {
			margin, title = styled.Cyan.Of("▌ "), styled.Bold
		}
		state := findings(row)
		if awaiting := row.Awaiting(); awaiting != "" {
			state = append(state, styled.Yellow.Of("  "+awaiting))
		}
		if review, ok := m.reviews[row.ID()]; ok {
			state = review.line().Clip(m.width / 2)
		}
		lines = append(lines,
			titleBar(styled.Line{margin, title.Of(cmp.Or(row.Title, row.Name()))}, state, m.width),
			details(row, now).After(margin))
	}
	return rendered(lines[:min(len(lines), height)], m.width)
}

// findings counts a row's findings by severity.
func findings(row view.InboxRow) styled.Line {
	var line styled.Line
	for _, severity := range pr.Severities() {
		if n := row.Count(severity); n > 0 {
			line = append(line, severityStyle(severity).Of(fmt.Sprintf(" %d %s", n, severity)))
		}
	}
	if n := row.Count(""); n > 0 {
		line = append(line, styled.Cyan.Of(fmt.Sprintf(" %d yours", n)))
	}
	if line == nil && row.Draft != nil {
		return styled.Line{styled.Faint.Of("no findings")}
	}
	return line
}

// details says what a row needs, and what is known of its pull request.
func details(row view.InboxRow, now time.Time) styled.Line {
	line := styled.Line{needStyle(row.Need).Of(fmt.Sprintf("%-9s", row.Need))}
	add := func(style styled.Style, text string) {
		if text != "" {
			line = append(line, style.Of("  "+text))
		}
	}
	if row.Title != "" {
		add(styled.Faint, row.Name())
	}
	add(styled.Faint, row.Author)
	if !row.Since.IsZero() {
		add(styled.Faint, age(now.Sub(row.Since)))
	}
	if row.Additions+row.Deletions > 0 {
		line = append(line, styled.Green.Of(fmt.Sprintf("  +%d", row.Additions)), styled.Red.Of(fmt.Sprintf(" -%d", row.Deletions)))
	}
	if row.CI != pr.CIUnknown {
		add(ciStyle(row.CI), "CI "+string(row.CI))
	}
	add(styled.Yellow, sentence(row.Reason))
	return line
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Hour:
		return fmt.Sprintf("%dm", max(0, d/time.Minute))
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/day)
	}
}

func severityStyle(s pr.Severity) styled.Style {
	switch s {
	case pr.Critical:
		return styled.Red.With(styled.Bold)
	case pr.Major:
		return styled.Red
	case pr.Minor:
		return styled.Yellow
	default:
		return styled.Faint
	}
}

func needStyle(n view.Need) styled.Style {
	switch n {
	case view.NeedsPosting:
		return styled.Green
	case view.NeedsVerdict:
		return styled.Magenta
	case view.NeedsAnswer:
		return styled.Yellow
	case view.NeedsRepair:
		return styled.Red
	default:
		return styled.Blue
	}
}

func ciStyle(s pr.CIState) styled.Style {
	switch s {
	case pr.CIPassed:
		return styled.Green
	case pr.CIFailed:
		return styled.Red
	default:
		return styled.Faint
	}
}
