package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A version is one side of a changed file.
type version struct {
	object

	tooLarge bool
	unknown  bool // a patch did not show it
	empty    bool
	text     bool // to us
	binary   bool // to git and the forge
	notUTF8  bool
	hasNUL   bool
	hasCR    bool
	hasBOM   bool
	utf16    bool
	// machineMade says that some lines may be such that no model should read them.
	machineMade bool
	opaque      string // why it does not show the file's content
	unended     int    // the number of its last line, if no newline ends it
}

// changes lists the files that differ between two commits, without their hunks.
func (r repository) changes(ctx context.Context, from, to pr.Commit) ([]*File, error) {
	files, err := r.rawChanges(ctx, from, to)
	if err != nil {
		return nil, err
	}
	return files, r.examine(ctx, files)
}

// examine finds out what kind of content the files have.
func (r repository) examine(ctx context.Context, files []*File) error {
	var ids []string
	type side struct {
		*version

		path    string
		outputs *outputs
	}
	var sides []side
	for _, f := range files {
		for _, s := range []side{{&f.before, f.PathOn(pr.BaseSide), &f.outputsBefore}, {&f.after, f.Path, &f.outputsAfter}} {
			if s.isBlob() {
				ids, sides = append(ids, s.id), append(sides, s)
			}
		}
	}
	err := r.eachBlob(ctx, ids, func(i int, data []byte) error {
		text, decoded := fromUTF16(data)
		sides[i].examine(text, decoded)
		*sides[i].outputs = findOutputs(sides[i].path, text)
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range files {
		f.Skipped = f.whyNoLines()
		f.describe()
	}
	return nil
}

// rawChanges is changes without a look at what the files hold.
func (r repository) rawChanges(ctx context.Context, from, to pr.Commit) ([]*File, error) {
	out, err := r.Output(ctx, nil, "diff-tree", "-r", "-z", "--raw", "--find-renames", string(from), string(to))
	if err != nil {
		return nil, err
	}
	return parseChanges(out)
}

// parseChanges reads git's raw format, where a line of modes, ids and a status
// comes before the path, or before both paths of a rename.
func parseChanges(out string) ([]*File, error) {
	statuses := map[byte]Status{'A': Added, 'M': Modified, 'D': Deleted, 'R': Renamed, 'T': TypeChanged}
	var files []*File
	for rest := fields(out); len(rest) > 0; {
		meta := strings.Fields(strings.TrimPrefix(rest[0], ":"))
		if len(meta) != 5 || statuses[meta[4][0]] == "" || len(rest) < 2 || meta[4][0] == 'R' && len(rest) < 3 {
			return nil, fmt.Errorf("git described a change as %.200q", rest[0])
		}
		f := &File{Status: statuses[meta[4][0]], Path: rest[1]}
		rest = rest[2:]
		if f.Status == Renamed {
			f.OldPath, f.Path, rest = f.Path, rest[0], rest[1:]
		}
		if f.Status != Added {
			f.before.object = object{meta[0], meta[2]}
		}
		if f.Status != Deleted {
			f.after.object = object{meta[1], meta[3]}
		}
		files = append(files, f)
	}
	return files, nil
}

// examine takes the content of v, and whether that was decoded from UTF-16.
func (v *version) examine(data []byte, utf16 bool) {
	if data == nil {
		v.tooLarge = true
		return
	}
	v.unknown = string(data) == placeholder
	v.empty = len(data) == 0
	v.text = isText(data)
	v.utf16 = utf16
	v.binary = utf16 || isBinaryToGit(data)
	v.notUTF8 = !utf8.Valid(data)
	v.opaque = whyOpaque(data)
	v.machineMade = !v.text || mayHaveMachineText(string(data))
	v.hasNUL = bytes.IndexByte(data, 0) >= 0
	v.hasCR = bytes.IndexByte(data, '\r') >= 0
	v.hasBOM = bytes.HasPrefix(data, []byte(byteOrderMark))
	if !v.empty && data[len(data)-1] != '\n' {
		v.unended = bytes.Count(data, []byte("\n")) + 1
	}
}

// whyNoLines returns why a file cannot be diffed, or "" if it can.
func (f *File) whyNoLines() string {
	hasText := func(v version) bool { return v.text && !v.empty && v.opaque == "" }
	isData := func(v version) bool { return v.isBlob() && !v.text }
	switch {
	case f.after.mode == submoduleMode, f.before.mode == submoduleMode && f.Status == Deleted:
		return "submodule"
	case f.after.unknown:
		return "binary or too large for the forge's diff, and git cannot fetch it"
	case f.before.tooLarge || f.after.tooLarge:
		return fmt.Sprintf("too large (over %d MiB)", maxFileSize>>20)
	case f.after.opaque != "":
		return f.after.opaque
	case f.before.opaque != "" && !hasText(f.after):
		return f.before.opaque
	case hasText(f.before) || hasText(f.after):
		return "" // or NULs would hide a change to a source file
	case isData(f.before) || isData(f.after):
		return "binary"
	}
	return ""
}

// describe notes what the lines of the diff cannot show.
func (f *File) describe() {
	if f.after.unknown {
		return
	}
	switch before, after := f.before.mode, f.after.mode; {
	case f.Status == TypeChanged:
		f.note(kind(before) + " became a " + kind(after))
	case before == symlinkMode || after == symlinkMode:
		f.note(kind(symlinkMode))
	case before != "" && after != "" && before != after:
		f.note("mode changed from " + before + " to " + after)
	case before == "" && after == executableMode:
		f.note("executable")
	}
	if f.Skipped == "" {
		f.describeText()
	}
}

func (f *File) describeText() {
	if f.after.empty || f.before.empty && f.Status == Deleted {
		f.note("empty")
	}
	if f.before.notUTF8 || f.after.notUTF8 {
		f.note("not UTF-8")
	}
	if f.before.opaque != "" {
		f.note("it was " + f.before.opaque)
	}
	if f.before.utf16 || f.after.utf16 {
		f.note("decoded from UTF-16")
	}
	if f.after.hasNUL {
		f.note("holds NUL bytes, shown as " + visibleNUL)
	}
	if (f.Status == Modified || f.Status == Renamed) && !f.before.empty && !f.after.empty {
		f.noteChange("UTF-16 encoding", f.before.utf16, f.after.utf16)
		f.noteChange("carriage returns", f.before.hasCR, f.after.hasCR)
		f.noteChange("byte order mark", f.before.hasBOM, f.after.hasBOM)
		f.noteChange("final newline", f.before.unended == 0, f.after.unended == 0)
	}
}

func (f *File) noteChange(what string, before, after bool) {
	switch {
	case after && !before:
		f.note(what + " added")
	case before && !after:
		f.note(what + " removed")
	}
}

func kind(mode string) string {
	switch mode {
	case symlinkMode:
		return "symbolic link"
	case submoduleMode:
		return "submodule"
	}
	return "file"
}

// opaqueForms are the files that only stand in for their content. A pattern for text
// covers the whole file, so that no code can hide behind a first line.
var opaqueForms = []struct {
	form *lazy.Pattern
	why  string
}{
	{lazy.Compile(`\A\s*version https?://(?:git-lfs\.github\.com|hawser\.github\.com|git-media\.io)/\S+(?:\s+(?:oid \w+:\w+|size \d+|ext-[\w.-]+ \w+:\w+))+\s*\z`), "stored in Git LFS"},
	{lazy.Compile(`\A(?:(?:\.\./)*\.git)?/annex/objects/\S+\s*\z`), "stored in git-annex"},
	{lazy.Compile(`\A\x00GITCRYPT\x00`), "encrypted with git-crypt"},
	{lazy.Compile(`\A\$ANSIBLE_VAULT;[\w.;-]+\r?\n[0-9a-f\r\n]+\z`), "encrypted with Ansible Vault"},
}

// whyOpaque says why data does not show the file's content, or returns "".
func whyOpaque(data []byte) string {
	for _, o := range opaqueForms {
		if o.form.Get().Match(data) {
			return o.why
		}
	}
	return ""
}
