package hindsight

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// maxFix is how many bytes of a fix's diff a model reads.
const maxFix = 60_000

// encodedLine matches a line with nothing but base64, in quotes or not. A hunk may not
// show enough of its file to tell whether that is in a private key.
var encodedLine = lazy.Compile(`^\W*[A-Za-z0-9+/]{40,}(?:\\[rn]|\W)*$`)

// A Fix is the commit that mended a defect. It is zero if none is known.
type Fix struct {
	Message string
	Diff    string // as git prints it, with a/ and b/ before the paths
}

// A patch is the part of a diff that changes one file.
type patch struct {
	oldPath, path string
	lines         []string // from the first hunk on
}

func (p patch) changes(path string) bool { return path == p.path || path == p.oldPath }

// patches returns the files that have changed lines.
func (f Fix) patches() []patch {
	var all []patch
	for section := range strings.SplitSeq("\n"+f.Diff, "\ndiff --git ") {
		header, hunks, ok := strings.Cut(section, "\n@@")
		if !ok {
			continue
		}
		p := patch{lines: strings.Split("@@"+strings.TrimSuffix(hunks, "\n"), "\n")}
		for line := range strings.Lines(header) {
			if name, ok := strings.CutPrefix(line, "--- "); ok {
				p.oldPath = headerPath(name)
			} else if name, ok := strings.CutPrefix(line, "+++ "); ok && headerPath(name) != "" {
				p.path = headerPath(name)
			}
		}
		if p.path == "" {
			p.path = p.oldPath
		}
		all = append(all, p)
	}
	return all
}

// headerPath returns "" for the side on which a file is absent.
func headerPath(name string) string {
	name = strings.TrimRight(name, "\t\n")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	if name == "/dev/null" {
		return ""
	}
	_, path, _ := strings.Cut(name, "/")
	return path
}

func (h hearing) writeFix(ctx context.Context) *agent.Document {
	d := h.newDocument()
	if h.Fix == (Fix{}) {
		d.Say("no fix is known; go by the description of the defect and by the code")
		return d
	}
	d.Section(agent.Source{Path: "(message of the fix)"}, "the message of the fix")
	h.quote(d, h.Fix.Message)

	// The defect's file comes first, so that it is not the one that is left out.
	patches := h.Fix.patches()
	if i := slices.IndexFunc(patches, func(p patch) bool { return p.changes(h.Defect.Path) }); i > 0 {
		patches[0], patches[i] = patches[i], patches[0]
	}
	room := maxFix
	for _, p := range patches {
		h.learn(ctx, p)
		d.Section(agent.Source{Path: p.path}, "the fix changes %q; its line numbers are those of a later version", p.path)
		for _, line := range p.lines {
			if room -= len(line) + 1; room < 0 {
				d.Say("the rest of the fix is left out, because it is too long")
				return d
			}
			if sign, code := cutSign(line); mayBePartOfKey(code) {
				d.Say("a line of encoded data is left out")
			} else {
				d.Line("> "+sign, code)
			}
		}
	}
	return d
}

// learn finds the credentials in a patch, and in its file as the original change left it.
func (h hearing) learn(ctx context.Context, p patch) {
	h.mask.Learn(p.path, p.code())
	if before, err := h.Snapshot.Read(ctx, pr.HeadSide, p.path); err == nil {
		h.mask.Learn(p.path, before)
	}
}

func cutSign(line string) (sign, code string) {
	line = strings.TrimSuffix(line, "\r")
	if strings.IndexAny(line, "+- ") == 0 {
		return line[:1], line[1:]
	}
	return "", line
}
