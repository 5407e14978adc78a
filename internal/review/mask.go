package review

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/agent/secrets"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// A masker hides the credentials that it was told of, and any that look like one.
// Once it has been told of all, it is safe for concurrent use.
type masker struct {
	served mask.Masker // hides credentials from the model; all passes share it, to see the same placeholders
	values []string
	known  *strings.Replacer // reads a text once, however many values there are
}

func (m *masker) add(values ...secret.Value) {
	for _, v := range values {
		if value := hidden.RemoveAll(v.Reveal()); value != "" {
			m.values = append(m.values, value)
		}
	}
	// The longest first, as one may start with another.
	slices.SortFunc(m.values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range m.values {
		pairs = append(pairs, value, secret.Mask)
	}
	m.known = strings.NewReplacer(pairs...)
}

// addRemoved learns the credentials that the change removes. Analysis passes
// over them, but an excerpt or a model may not.
func (m *masker) addRemoved(ctx context.Context, snap *snapshot.Snapshot) error {
	leaks := make([][]secrets.Leak, len(snap.Files))
	scans, ctx := errgroup.WithContext(ctx)
	scans.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range snap.Files {
		if f.Deletions > 0 {
			scans.Go(func() (err error) {
				leaks[i], err = secrets.Scan(ctx, f.Path, textBefore(f))
				return err
			})
		}
	}
	err := scans.Wait()
	m.add(secrets.Values(slices.Concat(leaks...))...)
	return err
}

func textBefore(f *snapshot.File) string {
	var text strings.Builder
	for line := range f.Lines() {
		if line.Base != 0 {
			text.WriteString(line.Text + "\n")
		}
	}
	return text.String()
}

// text masks a text as it will be shown, which is without the invisible
// characters that could split a credential. A text that holds none is unchanged.
func (m *masker) text(text string) string {
	shown := hidden.RemoveAll(text)
	masked := m.replaceKnown(shown)
	scanned := masked
	if shown != text {
		// Such a character may also be all that sets a credential off from a word.
		scanned += "\n" + text
	}
	leaks := secrets.Find("", scanned)
	redact := func(text string) string {
		return secret.PlaceholdersToMask(mask.Keys(secret.Redact(text, secrets.Values(leaks)...)))
	}
	if masked = redact(masked); masked == shown {
		return text
	}
	// The joiners of other scripts stay, unless one of them hid a credential.
	if intact := redact(m.replaceKnown(hidden.RemoveStray(text))); hidden.RemoveAll(intact) == masked {
		return intact
	}
	return masked
}

func (m *masker) replaceKnown(text string) string {
	return secret.PlaceholdersToMask(m.served.Replace(m.known.Replace(text)))
}

func (m *masker) claim(c pr.Claim) pr.Claim {
	for _, field := range []*string{&c.Path, &c.Quote, &c.Title, &c.Category, &c.Comment} {
		*field = m.text(*field)
	}
	if c.Suggestion != nil {
		c.Suggestion = new(m.text(*c.Suggestion))
	}
	return c
}

func (m *masker) excerpt(lines []pr.Line) []pr.Line {
	masked := slices.Clone(lines)
	for i, line := range lines {
		// A long line may have been cut within a credential, which then matches nothing.
		if text, cut := strings.CutSuffix(line.Text, "…"); cut {
			line.Text = text[:strings.LastIndexAny(text, " \t\"'`,;(){}<>")+1] + "…"
		}
		masked[i].Text = m.text(line.Text)
	}
	return masked
}

// error masks the text of err, and keeps its kind.
func (m *masker) error(err error) error {
	masked := &maskedError{text: m.text(err.Error()), cause: err}
	// Callers store this one's Reason, which may hold what the reviewer printed.
	if found, ok := errors.AsType[*reviewers.UnavailableError](err); ok {
		unavailable := *found
		unavailable.Reason = m.text(found.Reason)
		masked.cause = &unavailable
	}
	return masked
}

type maskedError struct {
	text  string
	cause error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.cause }
