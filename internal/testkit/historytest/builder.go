// Package historytest generates git histories with planted bugs, their fixes, and decoys.
package historytest

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A Style is how a project lands its pull requests.
type Style string

// The styles.
const (
	Merge  Style = "merge"
	Squash Style = "squash"
	Rebase Style = "rebase"
)

// A mark is fast-import's number for a commit.
type mark int

// An edit is one commit of a pull request. A file with no content is deleted.
type edit struct {
	message string
	files   gittest.Files
}

// A landed pull request says which commits its edits became.
type landed struct {
	number     int
	base, head mark
	commits    []mark // one for each edit; all the same if they were squashed
	landing    mark   // what a revert names
}

// A builder writes commits through git fast-import.
type builder struct {
	tb      testing.TB
	repo    *gittest.Repo
	style   Style
	random  *rand.Rand
	stream  bytes.Buffer // not yet imported
	marks   string       // fast-import's file of them
	ids     map[mark]pr.Commit
	last    mark
	main    mark
	now     int64
	numbers int
	ignored string // the text of .git-blame-ignore-revs
}

func (b *builder) commit(message string, authored int64, files gittest.Files, parents ...mark) mark {
	b.last++
	fmt.Fprintf(&b.stream, "commit refs/heads/main\nmark :%d\nauthor a <a@example.invalid> %d +0000\ncommitter c <c@example.invalid> %d +0000\ndata %d\n%s\n",
		b.last, authored, b.now, len(message), message)
	for i, parent := range parents {
		fmt.Fprintf(&b.stream, "%s :%d\n", []string{"from", "merge"}[i], parent)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if text := files[path]; text == "" {
			fmt.Fprintf(&b.stream, "D %s\n", strconv.Quote(path))
		} else {
			fmt.Fprintf(&b.stream, "M 100644 inline %s\ndata %d\n%s\n", strconv.Quote(path), len(text), text)
		}
	}
	return b.last
}

// push commits straight to the main branch.
func (b *builder) push(message string, files gittest.Files) {
	b.now += 600
	b.main = b.commit(message, b.now, files, b.main)
}

// land brings in a pull request, whose title is the subject of its first edit.
func (b *builder) land(edits ...edit) landed {
	b.numbers++
	l := landed{number: b.numbers, base: b.main}
	title, body, _ := strings.Cut(edits[0].message, "\n")
	started, all := b.now, gittest.Files{}
	for _, e := range edits {
		maps.Copy(all, e.files)
	}
	b.now += 3600
	switch b.style {
	case Squash:
		for _, e := range edits[1:] {
			body += "\n* " + e.message + "\n"
		}
		l.head = b.commit(fmt.Sprintf("%s (#%d)\n%s", title, l.number, body), b.now, all, b.main)
		l.commits, b.main = slices.Repeat([]mark{l.head}, len(edits)), l.head
	case Rebase, Merge:
		l.head = b.main
		for i, e := range edits {
			l.head = b.commit(e.message, started+int64(i+1)*60, e.files, l.head)
			l.commits = append(l.commits, l.head)
		}
		if b.style == Rebase {
			b.main = l.head
			break
		}
		// The main branch moves on, so that the merge base is not the merge's parent.
		b.push("Update the news", gittest.Files{"NEWS.md": fmt.Sprintln(l.number)})
		b.main = b.commit(fmt.Sprintf("Merge pull request #%d from acme/topic\n\n%s", l.number, title), b.now, all, b.main, l.head)
	}
	l.landing = b.main
	return l
}

// id imports what is needed to know a commit's name.
func (b *builder) id(m mark) pr.Commit {
	b.tb.Helper()
	if _, ok := b.ids[m]; ok {
		return b.ids[m]
	}
	_, err := proc.Output(b.tb.Context(), proc.Command{
		Argv: []string{"git", "fast-import", "--quiet", "--force", "--import-marks-if-exists=" + b.marks, "--export-marks=" + b.marks},
		Dir:  b.repo.Dir, Env: b.repo.Env, Stdin: &b.stream,
	})
	if err != nil {
		b.tb.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Clean(b.marks))
	if err != nil {
		b.tb.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		number, id, _ := strings.Cut(strings.TrimSpace(line[1:]), " ")
		n, _ := strconv.Atoi(number)
		b.ids[mark(n)] = pr.Commit(id)
	}
	return b.ids[m]
}
