package local

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

const notesRef = "refs/notes/mergelens"

// notes are the content of notesRef at one moment.
type notes struct {
	tip     string // empty before the first review
	byHead  map[pr.Commit]note
	entries map[string][]entry // by branch, oldest first
	last    int                // the highest number of an entry
}

type note struct {
	blob, text string
}

func (r repository) notesTip(ctx context.Context) (string, error) {
	return r.lookUp(ctx, "rev-parse", "--quiet", "--verify", notesRef)
}

func (r repository) readNotes(ctx context.Context) (notes, error) {
	n := notes{byHead: map[pr.Commit]note{}, entries: map[string][]entry{}}
	var err error
	if n.tip, err = r.notesTip(ctx); err != nil || n.tip == "" {
		return n, err
	}
	// Each line is a blob and the commit that it is a note on.
	list, err := r.git(ctx, "", "notes", "--ref="+notesRef, "list")
	if err != nil || list == "" {
		return n, err
	}
	batch, err := r.git(ctx, list+"\n", "cat-file", "--batch=%(objectname) %(objectsize) %(rest)")
	if err != nil {
		return n, err
	}
	for batch != "" {
		header, rest, _ := strings.Cut(batch, "\n")
		var (
			blob string
			size int
			head pr.Commit
		)
		if _, err := fmt.Sscan(header, &blob, &size, &head); err != nil {
			return n, providers.Errorf(providers.Refused, "%s: a note in %s cannot be read (%s); run `git fsck`", r.path, notesRef, header)
		}
		n.add(head, note{blob: blob, text: rest[:size]})
		batch = strings.TrimPrefix(rest[size:], "\n")
	}
	for _, entries := range n.entries {
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	}
	return n, nil
}

func (n *notes) add(head pr.Commit, note note) {
	n.byHead[head] = note
	for _, e := range parseEntries(note.text) {
		// Git can be set to copy notes to rebased commits, which nobody has reviewed.
		if e.commit == head {
			n.entries[e.branch] = append(n.entries[e.branch], e)
			n.last = max(n.last, e.number)
		}
	}
}

// appendEntry numbers e and adds it to the note on its commit. `git notes append`
// would overwrite a concurrent writer's note; this moves the ref only if nobody
// else has, and otherwise starts again.
func (r repository) appendEntry(ctx context.Context, e entry) (entry, error) {
	for {
		n, err := r.readNotes(ctx)
		if err != nil {
			return e, err
		}
		e.number = n.last + 1
		commit, err := r.commitNotes(ctx, n, e)
		if err != nil {
			return e, err
		}
		_, err = r.git(ctx, "", "update-ref", notesRef, commit, n.tip)
		if err == nil {
			return e, nil
		}
		if tip, tipErr := r.notesTip(ctx); tipErr != nil || tip == n.tip {
			return e, err
		}
	}
}

func (r repository) commitNotes(ctx context.Context, n notes, e entry) (string, error) {
	text := e.String()
	if old, ok := n.byHead[e.commit]; ok {
		text = old.text + "\n" + text
	}
	blob, err := r.git(ctx, text, "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	byHead := maps.Clone(n.byHead)
	byHead[e.commit] = note{blob: blob}
	var listing strings.Builder
	for head, note := range byHead {
		fmt.Fprintf(&listing, "100644 blob %s\t%s\n", note.blob, head)
	}
	tree, err := r.git(ctx, listing.String(), "mktree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if n.tip != "" {
		args = append(args, "-p", n.tip)
	}
	return r.git(ctx, fmt.Sprintf("Add %s %d\n", strings.ToLower(string(e.kind)), e.number), args...)
}
