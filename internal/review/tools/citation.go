package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// These bound the quote of one citation.
const (
	maxCitedLines = 10
	maxCitedBytes = 1200
)

// A Citation is some lines of a file at the head. Once it is accepted, its Quote is
// the file's own text.
type Citation struct {
	Path  string  `json:"path"`
	Line  integer `json:"line"`
	Quote string  `json:"quote"`
}

// checkCitation fails unless the quote is in the file, as the model was shown it. A
// wrong line number is corrected if the file has the quote only once.
func (s *session) checkCitation(ctx context.Context, c *Citation) error {
	c.Path = cleanPath(c.Path)
	quote := strings.Split(strings.TrimSpace(c.Quote), "\n")
	switch {
	case !s.served[c.Path]:
		return fmt.Errorf("%.200q has not been read; read it with read_file, and give its exact path", c.Path)
	case quote[0] == "" || len(quote) > maxCitedLines || len(c.Quote) > maxCitedBytes:
		return fmt.Errorf("`quote` must have 1 to %d lines, and at most %d bytes", maxCitedLines, maxCitedBytes)
	}
	text, err := s.Snapshot.Read(ctx, pr.HeadSide, c.Path)
	if err != nil {
		return err
	}
	copies := copiesOf(quote, snapshot.Abridge(c.Path, s.mask.Text(c.Path, text)))
	i := slices.IndexFunc(copies, func(lines []pr.Line) bool { return lines[0].Head == int(c.Line) })
	if i < 0 && len(copies) != 1 {
		return fmt.Errorf("line %d of %q at the head is not the start of that quote; copy whole lines exactly", c.Line, c.Path)
	}
	found := copies[max(0, i)]
	for n, line := range found {
		quote[n] = strings.TrimRight(line.Text, " \t\r")
	}
	c.Line, c.Quote = integer(found[0].Head), strings.Join(quote, "\n")
	return nil
}

// copiesOf returns each run of lines that equals a quote, but for the space around each line.
func copiesOf(quote []string, lines []pr.Line) (copies [][]pr.Line) {
	same := func(quoted string, line pr.Line) bool {
		return strings.TrimSpace(quoted) == strings.TrimSpace(line.Text)
	}
	for i := 0; i+len(quote) <= len(lines); i++ {
		if run := lines[i : i+len(quote)]; slices.EqualFunc(quote, run, same) {
			copies = append(copies, run)
		}
	}
	return copies
}
