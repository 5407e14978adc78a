package snapshot

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// Abridged returns f as a model reads it: without machine-made text, and with every
// line under its own number. That is f itself if it has no such text.
func (f *File) Abridged() *File {
	if !f.abridges {
		return f
	}
	short := *f
	short.abridges, short.Hunks = false, nil
	for _, h := range f.Hunks {
		var run []pr.Line
		endRun := func() {
			if slices.ContainsFunc(run, pr.Line.Changed) {
				short.Hunks = append(short.Hunks, Hunk{Section: h.Section, Lines: run})
			}
			run = nil
		}
		for _, line := range h.Lines {
			if text, kind := f.abridge(line); text == "" && kind != "" {
				endRun()
			} else {
				run = append(run, pr.Line{Position: line.Position, Text: text})
			}
		}
		endRun()
	}
	return &short
}

// Abridge returns the lines of a whole file as a model reads them. A line of which
// nothing is left is absent. The numbers are in Head.
func Abridge(path, text string) []pr.Line {
	f := &File{outputsAfter: findOutputs(path, []byte(text))}
	var lines []pr.Line
	number := 0
	for whole := range strings.Lines(text) {
		number++
		line := pr.Line{Position: pr.Position{Head: number}, Text: strings.TrimRight(whole, "\r\n")}
		var kind machineText
		if line.Text, kind = f.abridge(line); line.Text != "" || kind == "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// abridge returns what a model reads of a line, and the kind of what it does not.
// A line that is left out whole has a kind and no text.
func (f *File) abridge(line pr.Line) (string, machineText) {
	v, outputs, number := f.after, f.outputsAfter, line.Head
	if number == 0 {
		v, outputs, number = f.before, f.outputsBefore, line.Base
	}
	if !v.text && v.notUTF8 && strings.Contains(line.Text, "\uFFFD") {
		return "", binaryData
	}
	text, hadOutputs := outputs.cut(number, line.Text)
	text, kind := shorten(text)
	switch {
	case f.inBulk && kind == minifiedText:
		return "", kind
	case f.inBulk && bulkKind(text) != "":
		return "", bulkKind(text)
	case hadOutputs && kind == "":
		return text, notebookOutputs
	}
	return text, kind
}

// mayBeAbridged reports whether a model may be given less than f's hunks. It needs no hunks.
func (f *File) mayBeAbridged() bool {
	return f.Skipped == "" && (f.before.machineMade || f.after.machineMade || len(f.outputsBefore)+len(f.outputsAfter) > 0)
}

// markMachineText notes which of f's changes a model is not given, and skips f if that
// leaves nothing to read.
func (f *File) markMachineText() {
	if !f.mayBeAbridged() {
		return
	}
	f.abridges, f.inBulk = true, f.bulkBytes() > bulkSize

	var kinds []string
	var shown, written bool // some change is shown; some line is more than the ends of a minified one
	for line := range f.Lines() {
		text, kind := f.abridge(line)
		if line.Changed() && kind != "" && !slices.Contains(kinds, string(kind)) {
			kinds = append(kinds, string(kind))
		}
		shown = shown || line.Changed() && (text != "" || kind == "")
		written = written || kind != minifiedText && strings.TrimSpace(text) != "" && text != gap(len(line.Text), kind)
	}
	slices.Sort(kinds)
	if what := strings.Join(kinds, " and "); shown && written {
		f.LeftOut = what
	} else {
		f.Skipped = what
	}
}

// bulkBytes returns how much a model would read in changed lines that look machine-made.
func (f *File) bulkBytes() (size int) {
	for line := range f.Lines() {
		if text, kind := f.abridge(line); line.Changed() && (kind == minifiedText || bulkKind(text) != "") {
			size += len(text)
		}
	}
	return size
}

// linesToRead counts the changed lines that a model reads. Until f has its hunks, that
// includes the machine-made ones.
func (f *File) linesToRead() (lines int) {
	switch {
	case f.Skipped != "":
		return 0
	case !f.abridges:
		return f.Additions + f.Deletions
	}
	for line := range f.Abridged().Lines() {
		if line.Changed() {
			lines++
		}
	}
	return lines
}
