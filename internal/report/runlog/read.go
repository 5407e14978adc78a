package runlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mergelens/mergelens/internal/report"
)

const unreadable = "could not read the log: %w; check that %s is a folder whose files you can read"

// A Reader reads the entries in Dir that Keep accepts, each of them once.
type Reader struct {
	Dir  string
	Keep func(report.LogEntry) bool

	offsets map[file]int64
}

// Read returns the last n of the entries that were written since it was last
// called, the oldest first, or all of them if n is 0. It passes over damaged lines.
func (r *Reader) Read(n int) ([]report.LogEntry, error) {
	all, err := files(r.Dir)
	if err != nil {
		return nil, fmt.Errorf(unreadable, err, r.Dir)
	}
	entries, offsets := []report.LogEntry{}, map[file]int64{}
	for _, f := range all {
		if n > 0 && len(entries) >= n {
			offsets[f] = sizeOf(r.Dir, f)
			continue
		}
		lines, err := wholeLines(filepath.Join(r.Dir, f.name()), r.offsets[f])
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // or it was pruned meanwhile
			return nil, fmt.Errorf(unreadable, err, r.Dir)
		}
		offsets[f] = r.offsets[f] + int64(len(lines))
		entries = slices.Concat(r.parse(lines), entries)
	}
	r.offsets = offsets
	if n > 0 {
		entries = entries[max(len(entries)-n, 0):]
	}
	return entries, nil
}

// wholeLines leaves out a last line that is still being written.
func wholeLines(path string, offset int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.NewSectionReader(f, offset, maxTotalSize))
	return data[:bytes.LastIndexByte(data, '\n')+1], err
}

func (r *Reader) parse(lines []byte) []report.LogEntry {
	var entries []report.LogEntry
	for line := range bytes.Lines(lines) {
		var e report.LogEntry
		if decode(line, &e) == nil && !e.Time.IsZero() && r.Keep(e) {
			entries = append(entries, e)
		}
	}
	return entries
}
