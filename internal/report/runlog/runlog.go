// Package runlog keeps a log of every run, as JSON lines, and reads it back.
package runlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// maxLine is the most bytes that a line may have.
const maxLine = 16 << 10

// Options say where a run logs, and how much.
type Options struct {
	Dir     string // if empty, no file is written
	Run     pr.ID
	Secrets func() []secret.Value // asked for each line, as a run learns them on its way
	Echo    io.Writer             // also gets each line, if Level is set
	Level   string                // MERGELENS_LOG; empty means info
	Clock   clock.Clock
}

// Open returns the logger of a run. It fails only for a bad Level: a log that
// cannot be written stops nothing, and Close says why lines were lost.
func Open(o Options) (hclog.Logger, io.Closer, error) {
	level, err := ParseLevel(cmp.Or(o.Level, "info"))
	if err != nil {
		return nil, nil, fmt.Errorf("MERGELENS_LOG: %w", err)
	}
	if o.Level == "" {
		o.Echo = nil
	}
	s := &sink{Options: o}
	return hclog.New(&hclog.LoggerOptions{Level: level, Output: s, JSONFormat: true, DisableTime: true}), s, nil
}

// ParseLevel reads the name of a level, in any letter case.
func ParseLevel(name string) (hclog.Level, error) {
	level := hclog.LevelFromString(name)
	if level == hclog.NoLevel {
		return level, fmt.Errorf("%q is not a level; use trace, debug, info, warn, error or off", name)
	}
	return level, nil
}

// A sink makes an entry of each line that hclog writes, one at a time. It decodes
// the line first, since JSON's escapes could hide a secret from redaction.
type sink struct {
	Options

	err error // the first
}

func (s *sink) Write(p []byte) (int, error) {
	s.err = cmp.Or(s.err, s.record(p))
	return len(p), nil
}

func (s *sink) Close() error {
	if s.err != nil {
		return fmt.Errorf("some log lines of this run were lost: %w; check that you can write to %s and that its disk is not full", s.err, s.Dir)
	}
	return nil
}

func (s *sink) record(p []byte) error {
	var fields map[string]any
	if err := decode(p, &fields); err != nil {
		return err
	}
	entry := s.entry(fields)
	line, err := encode(entry)
	if err != nil {
		return err
	}
	if s.Echo != nil {
		_, _ = s.Echo.Write(line) // a closed stderr is no reason to lose the line
	}
	if s.Dir == "" {
		return nil
	}
	return appendLine(s.Dir, entry.Time, line)
}

func (s *sink) entry(fields map[string]any) report.LogEntry {
	var secrets []secret.Value
	if s.Secrets != nil {
		secrets = s.Secrets()
	}
	e := report.LogEntry{Time: s.Clock.Now().UTC().Truncate(time.Millisecond), Run: s.Run, Details: map[string]any{}}
	for key, value := range fields {
		if value == nil || value == "" {
			continue
		}
		// Redacted first, or the cut could leave half of a secret.
		text := redact(fmt.Sprint(value), secrets)
		switch key {
		case "@level":
			e.Level = text
		case "@message":
			e.Event = textfile.Abridge(text, maxName)
		case "address":
			e.Address = textfile.Abridge(text, maxName)
		default:
			switch value.(type) {
			case bool, json.Number:
				e.Details[key] = value
			default:
				e.Details[key] = textfile.Abridge(text, maxValue)
			}
		}
	}
	return e
}

// encode returns the entry's line, less any details that do not fit.
func encode(e report.LogEntry) ([]byte, error) {
	for {
		var b bytes.Buffer
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(e); err != nil || b.Len() <= maxLine {
			return b.Bytes(), err
		}
		delete(e.Details, slices.MaxFunc(slices.Collect(maps.Keys(e.Details)), func(a, b string) int {
			return cmp.Compare(len(fmt.Sprint(e.Details[a])), len(fmt.Sprint(e.Details[b])))
		}))
	}
}

// decode keeps numbers as they were written.
func decode(line []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	return decoder.Decode(into)
}
