package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/mergelens/mergelens/internal/comment"
)

// ErrCancelled means that the user left a question unanswered.
var ErrCancelled = errors.New("cancelled")

// isFinal reports whether there is no point in asking further.
func isFinal(ctx context.Context, err error) bool {
	return errors.Is(err, ErrCancelled) || ctx.Err() != nil
}

// Every screen fits a terminal of 80 by 24.
const (
	screenWidth = 78
	labelWidth  = 72 // beside the cursor and the box of a list
	visibleRows = 13 // of a list
)

// A question is asked on a screen of its own.
type question struct {
	title, help string
}

type option[T comparable] struct {
	label string
	value T
}

func named(names ...string) []option[string] {
	return each(names, func(name string) option[string] { return option[string]{name, name} })
}

func formOptions[T comparable](options []option[T]) []huh.Option[T] {
	return each(options, func(o option[T]) huh.Option[T] { return huh.NewOption(oneRow(comment.Visible(o.label)), o.value) })
}

// oneRow shortens a label, since one that wraps pushes the last options out of view.
// It keeps both ends, because similar names differ there.
func oneRow(label string) string {
	extra := ansi.StringWidth(label) - labelWidth
	if extra <= 0 {
		return label
	}
	return ansi.Truncate(label, labelWidth/2, "…") + ansi.TruncateLeft(label, labelWidth/2+extra+1, "")
}

func (q question) description() string {
	return lipgloss.Wrap(comment.Visible(q.help), screenWidth, "")
}

func (q question) height(options int) int {
	height := min(options, visibleRows) + lipgloss.Height(lipgloss.Wrap(q.title, screenWidth, ""))
	if q.help != "" {
		height += lipgloss.Height(q.description())
	}
	return height
}

// An answer is kept so that, after an error, the same question starts from it.
type answer struct {
	title string
	value any // of the type that the question returns
}

// recall returns the kept answer to a question, or else the initial one.
func recall[T any](s *Session, q question, initial T) T {
	for _, a := range s.typed {
		if value, ok := a.value.(T); ok && a.title == q.title {
			return value
		}
	}
	return initial
}

func (s *Session) remember(a answer) int {
	i := slices.IndexFunc(s.typed, func(old answer) bool { return old.title == a.title })
	if i < 0 {
		i, s.typed = len(s.typed), append(s.typed, a)
	}
	s.typed[i] = a
	return i
}

// choose asks for one option, starting at the one whose value is given. A different
// choice than last time drops the later answers, which were about something else.
func choose[T comparable](ctx context.Context, s *Session, q question, value T, options ...option[T]) (T, error) {
	last := recall(s, q, value)
	chosen, err := chooseAfresh(ctx, s, q, last, options...)
	if i := s.remember(answer{q.title, chosen}); chosen != last {
		s.typed = s.typed[:i+1]
	}
	return chosen, err
}

// chooseAfresh is choose for a question whose answer is not kept.
func chooseAfresh[T comparable](ctx context.Context, s *Session, q question, value T, options ...option[T]) (T, error) {
	field := huh.NewSelect[T]().Title(q.title).Description(q.description()).Options(formOptions(options)...).Height(q.height(len(options))).Value(&value)
	err := s.run(ctx, field)
	return value, err
}

func (s *Session) chooseIndex(ctx context.Context, q question, current int, labels ...string) (int, error) {
	options := make([]option[int], len(labels))
	for i, label := range labels {
		options[i] = option[int]{label, i}
	}
	return choose(ctx, s, q, current, options...)
}

func chooseMany(ctx context.Context, s *Session, q question, ticked []string, options []option[string]) ([]string, error) {
	values := slices.Clone(recall(s, q, ticked))
	field := huh.NewMultiSelect[string]().Title(q.title).Description(q.description()).Options(formOptions(options)...).Height(q.height(len(options))).Value(&values)
	err := s.run(ctx, field)
	s.remember(answer{q.title, values})
	return values, err
}

// confirm is a list, since buttons cannot be told apart without colour. It never
// starts from an earlier answer, so that consent is always given on purpose.
func (s *Session) confirm(ctx context.Context, q question, value bool, yes, no string) (bool, error) {
	return chooseAfresh(ctx, s, q, value, option[bool]{yes, true}, option[bool]{no, false})
}

func (s *Session) input(ctx context.Context, q question, value string, check func(string) error) (string, error) {
	value = recall(s, q, value)
	field := huh.NewInput().Title(q.title).Description(q.description()).Value(&value).Validate(func(text string) error {
		if text = strings.TrimSpace(text); text == "" {
			return errors.New("type an answer, or press ctrl+c to leave")
		}
		return check(text)
	})
	err := s.run(ctx, field)
	s.remember(answer{q.title, value})
	return strings.TrimSpace(value), err
}

func anything(string) error { return nil }

func (s *Session) run(ctx context.Context, field huh.Field) error {
	// Signals are main's to handle, which cancels ctx.
	options := []tea.ProgramOption{tea.WithInput(s.in), tea.WithOutput(s.out.W), tea.WithoutSignalHandler()}
	if !s.out.Color {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	keys := huh.NewDefaultKeyMap()
	keys.MultiSelect.Toggle.SetHelp("space", "tick")
	keys.MultiSelect.SelectAll.SetHelp("ctrl+a", "all")
	keys.MultiSelect.SelectNone.SetHelp("ctrl+a", "none")
	err := huh.NewForm(huh.NewGroup(field)).WithTheme(huh.ThemeFunc(theme)).WithKeyMap(keys).WithProgramOptions(options...).RunWithContext(ctx)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, huh.ErrUserAborted), ctx.Err() != nil:
		return ErrCancelled
	}
	return fmt.Errorf("%w, as the terminal failed: %w", ErrCancelled, err)
}

// theme uses the terminal's own colours, which suit its background.
func theme(dark bool) *huh.Styles {
	t := huh.ThemeBase(dark)
	faint, accent := lipgloss.NewStyle().Faint(true), lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	t.Focused.Base = t.Focused.Base.BorderForeground(lipgloss.Cyan)
	t.Focused.Title, t.Focused.Description = lipgloss.NewStyle().Bold(true), faint
	t.Focused.SelectSelector, t.Focused.MultiSelectSelector = accent.SetString("> "), accent.SetString("> ")
	t.Focused.SelectedOption, t.Focused.SelectedPrefix = accent, accent.SetString("[x] ")
	t.Focused.ErrorMessage = lipgloss.NewStyle().Foreground(lipgloss.Red)
	t.Group.Title, t.Group.Description = t.Focused.Title, faint
	t.Help.ShortKey, t.Help.ShortDesc, t.Help.ShortSeparator = lipgloss.NewStyle(), faint, faint
	return t
}
