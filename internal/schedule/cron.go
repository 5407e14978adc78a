package schedule

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// maxCronLine is below the 1000 bytes at which cron refuses or cuts a command.
const maxCronLine = 990

// cron keeps a task as one line of the user's crontab, which ends with its name.
type cron struct{ run runner }

func cronLine(t task) string {
	times := fmt.Sprintf("*/%d *", t.minutes)
	switch {
	case t.minutes == day:
		times = "0 0"
	case t.minutes >= hour:
		times = fmt.Sprintf("0 */%d", t.minutes/hour)
	}
	// Cron would mail any output.
	return fmt.Sprintf("%s * * * %s >/dev/null 2>&1 # %s\n", times, commandLine(t.argv, cronQuote), t.name)
}

// cronQuote quotes for cron and then the shell. Cron takes % for a line break,
// and crons differ on two backslashes in a row, so none follows another.
func cronQuote(arg string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `\''`, `%`, `\%`).Replace(arg) + "'"
}

// commandLine joins arguments, quoting those that are more than a plain word.
func commandLine(argv []string, quote func(string) string) string {
	plain := regexp.MustCompile(`^[\w./-]+$`)
	words := slices.Clone(argv)
	for i, word := range words {
		if !plain.MatchString(word) {
			words[i] = quote(word)
		}
	}
	return strings.Join(words, " ")
}

// cronOwner returns the name at the end of a line, if that is one of ours.
func cronOwner(line string) string {
	const mark = " # "
	i := strings.LastIndex(line, mark+"mergelens-")
	if i < 0 {
		return ""
	}
	if name := strings.Fields(line[i+len(mark):])[0]; isName(name) {
		return name
	}
	return ""
}

func (cron) check(_ context.Context, t task) error {
	if _, err := exec.LookPath("crontab"); err != nil {
		return errors.New("crontab is not on the PATH; install cron, or set another scheduler")
	}
	if n := len(cronLine(t)); n > maxCronLine {
		return fmt.Errorf("the crontab line would have %d bytes, and cron takes %d; move mergelens or the workspace to a shorter path", n, maxCronLine)
	}
	return nil
}

// read fails unless it knows the whole crontab: writing replaces all of it.
func (c cron) read(ctx context.Context) ([]string, error) {
	text, err := c.run(ctx, "", "crontab", "-l")
	if err != nil && !errors.Is(err, exec.ErrNotFound) && !strings.Contains(err.Error(), "no crontab for ") {
		return nil, err
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return slices.Collect(strings.Lines(text)), nil
}

func (c cron) names(ctx context.Context) ([]string, error) {
	lines, err := c.read(ctx)
	var names []string
	for _, line := range lines {
		if name := cronOwner(line); name != "" {
			names = append(names, name)
		}
	}
	return names, err
}

func (c cron) drift(ctx context.Context, t task) (string, error) {
	lines, err := c.read(ctx)
	own := slices.DeleteFunc(lines, func(line string) bool { return cronOwner(line) != t.name })
	switch {
	case len(own) == 1 && own[0] == cronLine(t):
		return "", nil
	case len(own) == 1 && strings.HasPrefix(strings.TrimSpace(own[0]), "#"):
		return "it is commented out", nil
	}
	return edited, err
}

func (c cron) install(ctx context.Context, t task) error {
	return c.replace(ctx, func(line string) bool { return cronOwner(line) == t.name }, cronLine(t))
}

func (c cron) remove(ctx context.Context, name string) error {
	return c.replace(ctx, func(line string) bool { return cronOwner(line) == name }, "")
}

// replace removes the old lines and adds one. It reads the crontab again, which may have changed.
func (c cron) replace(ctx context.Context, isOld func(line string) bool, line string) error {
	lines, err := c.read(ctx)
	if err != nil {
		return err
	}
	_, err = c.run(ctx, strings.Join(slices.DeleteFunc(lines, isOld), "")+line, "crontab", "-")
	return err
}
