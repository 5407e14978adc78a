package schedule

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The names under which OpenMergeLens schedules itself.
const (
	oldCronMark = "# openmergelens:managed:cron:v1"
	oldAgent    = "io.github.suguspnk.openmergelens.poll"
	oldTask     = "openmergelens-poll"
)

// An OldEntry is a schedule that OpenMergeLens installed.
type OldEntry struct {
	Description string
	Every       time.Duration // zero if it cannot be told
	Remove      func(context.Context) error
}

// FindOpenMergeLens returns its entries. Beside an error, it returns those of the
// schedulers that could be asked.
func FindOpenMergeLens(ctx context.Context) ([]OldEntry, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return findOld(ctx, schedulers(home, runWith(nil)))
}

func findOld(ctx context.Context, all map[string]scheduler) (entries []OldEntry, err error) {
	type keeper interface {
		oldEntries(ctx context.Context) ([]OldEntry, error)
	}
	for _, name := range []string{Launchd, Schtasks, Cron} {
		if s, ok := all[name].(keeper); ok {
			found, failure := s.oldEntries(ctx)
			entries, err = append(entries, found...), errors.Join(err, failure)
		}
	}
	return entries, err
}

// isOldLine passes over a line that is commented out, which runs nothing.
func isOldLine(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, oldCronMark) && !strings.HasPrefix(line, "#")
}

func (c cron) oldEntries(ctx context.Context) ([]OldEntry, error) {
	lines, err := c.read(ctx)
	i := slices.IndexFunc(lines, isOldLine)
	if i < 0 {
		return nil, err
	}
	line := strings.TrimSpace(lines[i])
	every := intervalIn(line, `^\*/(\d+)(?:\s+\*){4}\s`, "m")
	if strings.HasPrefix(line, "* * * * * ") {
		every = time.Minute
	}
	return []OldEntry{{
		Description: "the crontab line " + line,
		Every:       every,
		Remove:      func(ctx context.Context) error { return c.replace(ctx, isOldLine, "") },
	}}, nil
}

func (l launchd) oldEntries(context.Context) ([]OldEntry, error) {
	text, err := os.ReadFile(l.file(oldAgent))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []OldEntry{{
		Description: "the launchd agent " + oldAgent,
		Every:       intervalIn(string(text), `<key>StartInterval</key>\s*<integer>(\d+)<`, "s"),
		Remove:      func(ctx context.Context) error { return l.remove(ctx, oldAgent) },
	}}, nil
}

// oldEntries goes by the list, since "no such task" is said in the user's language.
func (s schtasks) oldEntries(ctx context.Context) ([]OldEntry, error) {
	list, err := s.run(ctx, "", "schtasks", "/Query", "/FO", "CSV", "/NH")
	if !strings.Contains(list, `"\`+oldTask+`"`) {
		return nil, err
	}
	exported, _ := s.run(ctx, "", "schtasks", "/Query", "/TN", oldTask, "/XML") // it can be removed all the same
	return []OldEntry{{
		Description: "the Windows task " + oldTask,
		Every:       intervalIn(exported, `<Interval>PT(\w+)<`, ""),
		Remove: func(ctx context.Context) error {
			_, err := s.run(ctx, "", "schtasks", "/Delete", "/F", "/TN", oldTask)
			return err
		},
	}}, nil
}

// intervalIn reads a pattern's group, followed by unit, as an interval that some
// scheduler can keep.
func intervalIn(text, pattern, unit string) time.Duration {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	every, err := time.ParseDuration(strings.ToLower(match[1]) + unit)
	if err != nil || Check("", every) != nil {
		return 0
	}
	return every
}
