package snapshot

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/mergelens/mergelens/internal/pr"
)

// contextLines is how many unchanged lines a forge shows on each side of a change.
const contextLines = 3

// How much memory the hunks of all files may take. A line costs its text and
// lineCost.
const (
	reviewedBudget = 256 << 20
	skippedBudget  = 16 << 20
	lineCost       = 64
)

// diff gives files their counts and hunks.
//
// It diffs two flat trees made for the purpose, in which the versions of a file
// are named by a number. That way one process diffs just the chosen blobs, each
// as text, and no name from a pull request has to survive a patch header.
func (s *Snapshot) diff(ctx context.Context, files []*File, maxLines int) error {
	attributes, objects := filepath.Join(s.scratch, "attributes"), filepath.Join(s.scratch, "objects")
	if err := errors.Join(os.WriteFile(attributes, []byte("* diff\n"), 0o600), os.MkdirAll(objects, 0o700)); err != nil {
		return err
	}
	repo := s.repo.with("core.attributesFile", attributes).
		withEnv("GIT_OBJECT_DIRECTORY="+objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES=objects")

	decoded, err := s.storeDecoded(ctx, repo, files)
	if err != nil {
		return err
	}
	before, after, named := flatten(files, decoded)
	out, err := repo.Output(ctx, strings.NewReader(before+"\n"+after+"\n"), "mktree", "--batch")
	if err != nil {
		return err
	}
	trees := strings.Fields(out)

	if out, err = repo.Output(ctx, nil, slices.Concat([]string{"diff-tree", "--numstat"}, trees)...); err != nil {
		return err
	}
	if err := count(out, named); err != nil {
		return err
	}
	if err := s.checkSize(ctx, files, maxLines); err != nil {
		return err
	}
	read := func(patch *bufio.Reader) error { return readPatch(patch, named) }
	err = repo.Stream(ctx, nil, read, slices.Concat([]string{"diff-tree", "--patch", "--unified=" + strconv.Itoa(contextLines)}, trees)...)
	for _, f := range files {
		f.markMachineText()
	}
	return err
}

// checkSize refuses files that have more than maxLines for a model to read. It needs
// only their counts, and gets the hunks of just those that may have machine-made text.
func (s *Snapshot) checkSize(ctx context.Context, files []*File, maxLines int) error {
	if maxLines == 0 || linesToRead(files) <= maxLines {
		return nil
	}
	var sure, unsure []*File
	for _, f := range files {
		if !f.mayBeAbridged() {
			sure = append(sure, f)
			continue
		}
		trial := *f
		trial.Additions, trial.Deletions = 0, 0
		unsure = append(unsure, &trial)
	}
	if err := s.diff(ctx, unsure, 0); err != nil {
		return err
	}
	if lines := linesToRead(sure) + linesToRead(unsure); lines > maxLines {
		return &TooLargeError{Lines: lines, Limit: maxLines}
	}
	return nil
}

func linesToRead(files []*File) (lines int) {
	for _, f := range files {
		lines += f.linesToRead()
	}
	return lines
}

// flatten lists the two trees, and says which file each name in them stands for.
// decoded has the blobs to take in place of others.
func flatten(files []*File, decoded map[string]string) (before, after string, named map[string]*File) {
	var listings [2]strings.Builder
	named = make(map[string]*File, len(files))
	for i, f := range files {
		if f.whyNoLines() != "" {
			continue
		}
		for side, v := range []version{f.before, f.after} {
			name := fmt.Sprintf("%08d", i)
			if f.Status == TypeChanged { // git shows a deletion and an addition
				name += strconv.Itoa(side) + "t"
			}
			if v.isBlob() {
				fmt.Fprintf(&listings[side], "100644 blob %s\t%s\n", cmp.Or(decoded[v.id], v.id), name)
				named[name] = f
			}
		}
	}
	return listings[0].String(), listings[1].String(), named
}

func count(numstat string, named map[string]*File) error {
	for line := range strings.Lines(numstat) {
		var additions, deletions int
		var name string
		if _, err := fmt.Sscan(line, &additions, &deletions, &name); err != nil || named[name] == nil {
			return fmt.Errorf("git counted a change as %.200q", line)
		}
		f := named[name]
		f.Additions += additions
		f.Deletions += deletions
	}
	return nil
}

// readPatch parses one file at a time, so that it can pass over those for which
// the budget has no room.
func readPatch(patch *bufio.Reader, named map[string]*File) error {
	reviewed, skipped := reviewedBudget, skippedBudget
	var section bytes.Buffer
	for {
		lines, err := nextSection(patch, &section)
		if err != nil || lines == 0 {
			return err
		}
		name, _, _ := bytes.Cut(bytes.TrimPrefix(section.Bytes(), []byte(sectionStart)), []byte(" "))
		f := named[string(name)]
		if f == nil {
			return fmt.Errorf("git diffed an unknown file, %.200q", name)
		}
		switch cost := section.Len() + lines*lineCost; {
		case f.Skipped == "" && cost <= reviewed:
			reviewed -= cost
		case f.Skipped == "":
			f.Skipped = fmt.Sprintf("too large (the whole diff is over %d MiB)", reviewedBudget>>20)
			continue
		case cost <= skipped:
			skipped -= cost
		default:
			f.note("too large to scan for secrets")
			continue
		}
		files, _, err := gitdiff.Parse(&section)
		if err != nil {
			return fmt.Errorf("read the diff of %q: %w", f.Path, err)
		}
		for _, file := range files {
			for _, fragment := range file.TextFragments {
				f.Hunks = append(f.Hunks, newHunk(fragment))
			}
		}
	}
}

// sectionStart cannot begin a line of a hunk, which has a sign or a space first.
const sectionStart = "diff --git a/"

// nextSection replaces section with the patch of the next file, and counts its lines.
func nextSection(patch *bufio.Reader, section *bytes.Buffer) (lines int, err error) {
	section.Reset()
	for {
		part, err := patch.ReadSlice('\n')
		section.Write(part)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			return lines, nil
		case err != nil:
			return 0, err
		}
		lines++
		if next, _ := patch.Peek(len(sectionStart)); string(next) == sectionStart {
			return lines, nil
		}
	}
}

func newHunk(fragment *gitdiff.TextFragment) Hunk {
	h := Hunk{Section: sectionText(lineText(fragment.Comment)), Lines: make([]pr.Line, len(fragment.Lines))}
	base, head := int(fragment.OldPosition), int(fragment.NewPosition)
	for i, line := range fragment.Lines {
		h.Lines[i].Text = lineText(line.Line)
		if line.Old() {
			h.Lines[i].Base = base
			base++
		}
		if line.New() {
			h.Lines[i].Head = head
			head++
		}
	}
	h.edits = findEdits(fragment, h.Lines)
	return h
}
