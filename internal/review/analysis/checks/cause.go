package checks

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A site is a line on one side of the diff. The zero value is none.
type site struct {
	place

	side pr.Side
}

// causes finds the changed line that a compiler's error comes from.
type causes struct {
	shown    map[place]bool    // the head's lines that the diff shows
	touched  map[string]bool   // the changed files
	declared map[string][]site // the changes to each name's declaration
}

var (
	identifier = lazy.Compile(`[\pL_$][\pL\d_$]*`)
	// declaration matches a line that declares a name with a keyword.
	declaration = lazy.Compile(`^\s*(?:(?:export|default|declare|abstract|async|unsafe|pub(?:\(\w+\))?|const) +)*` +
		`(?:func(?: \([^)]*\))?|function\*?|def|fn|class|type|interface|struct|enum|trait|mod|const|static|let|var) +([\pL_$][\pL\d_$]*)`)
	// member matches a line that may declare a field, a method or one constant of a group.
	member = lazy.Compile(`^\s*(?:(?:public|private|protected|readonly|static|async|pub(?:\(\w+\))?) +)*([\pL_$][\pL\d_$]*)` +
		`(?:\??: | += |,?$|\(.*(?:\{|\) .+|\): .+)$| +[\w.*\[\]]+(?: +\x60.*| +//.*| += .*)?$)`)
	keyword = lazy.Compile(`^(?:return|if|else|for|while|switch|case|default|break|continue|try|catch|import|package|go|defer|await|pass|raise|throw|self|err|error)$`)
)

func newCauses(files []*snapshot.File) causes {
	c := causes{shown: map[place]bool{}, touched: map[string]bool{}, declared: map[string][]site{}}
	for _, file := range files {
		if file.Skipped != "" {
			continue
		}
		c.touched[file.Path] = true
		for _, hunk := range file.Hunks {
			c.readHunk(file.Path, hunk)
		}
	}
	return c
}

func (c causes) readHunk(file string, hunk snapshot.Hunk) {
	// open is the declaration whose parameters or fields go on, as in "func F(" or "type T struct {".
	open := openedBy(hunk.Section)
	for i, l := range hunk.Lines {
		c.shown[place{file, l.Head}] = true
		if l.Base == 0 || l.Head == 0 {
			for _, name := range []string{declaredBy(l.Text), open} {
				if name != "" {
					c.declared[name] = append(c.declared[name], siteOf(file, hunk.Lines[i:], name))
				}
			}
		}
		if text := strings.TrimSpace(l.Text); declaration.Get().MatchString(text) && openedBy(text) != "" || strings.HasPrefix(text, ")") || strings.HasPrefix(text, "}") {
			open = openedBy(text)
		}
	}
}

func declaredBy(code string) string {
	m := declaration.Get().FindStringSubmatch(code)
	if m == nil {
		m = member.Get().FindStringSubmatch(code)
	}
	if m == nil || keyword.Get().MatchString(m[1]) {
		return ""
	}
	return m[1]
}

var opensList = lazy.Compile(`[(,]$|\b(?:type|struct|interface|enum|trait)\b[^(]*\{$`)

func openedBy(code string) string {
	if m := declaration.Get().FindStringSubmatch(code); m != nil && opensList.Get().MatchString(code) {
		return m[1]
	}
	return ""
}

// siteOf returns the place of the first of some lines. For a removed line, that is the
// added line which declares the same name, or the only one that replaces it, if there is one.
func siteOf(file string, lines []pr.Line, name string) site {
	if lines[0].Head != 0 {
		return site{place{file, lines[0].Head}, pr.HeadSide}
	}
	const reach = 200 // lines, so that a long deletion takes linear time
	var added []pr.Line
	for _, l := range lines[:min(len(lines), reach)] {
		if l.Base != 0 && l.Head != 0 {
			break
		} else if l.Base == 0 {
			added = append(added, l)
		}
	}
	if i := slices.IndexFunc(added, func(l pr.Line) bool { return len(added) == 1 || declaredBy(l.Text) == name }); i >= 0 {
		return site{place{file, added[i].Head}, pr.HeadSide}
	}
	return site{place{file, lines[0].Base}, pr.BaseSide}
}

// find returns an error's own line if the diff shows it. Otherwise it returns the change to the
// declaration of a name that the error mentions, if there is one in the same language.
func (c causes) find(ctx context.Context, t *tree, d diagnostic) site {
	own := site{d.place, pr.HeadSide}
	if d.line > 0 && c.shown[d.place] {
		return own
	}
	var code string
	if lines := strings.Split(t.read(ctx, d.path), "\n"); 0 < d.line && d.line <= len(lines) {
		code = shorten(lines[d.line-1], maxMessage)
	}
	inMessage, inCode := identifier.Get().FindAllString(d.message, -1), identifier.Get().FindAllString(code, -1)
	// A message has ordinary words too, so those that the code also has come first.
	inBoth := slices.DeleteFunc(slices.Clone(inMessage), func(name string) bool { return !slices.Contains(inCode, name) })
	named := slices.DeleteFunc(slices.Clone(inMessage), func(name string) bool {
		return name == strings.ToLower(name) && !strings.Contains(d.message, name+`"`) && !strings.Contains(d.message, name+"'") && !strings.Contains(d.message, name+"`")
	})
	slices.Reverse(inBoth) // in a.B, it is B that has changed
	for _, name := range slices.Concat(inBoth, named, inCode) {
		if i := slices.IndexFunc(c.declared[name], func(s site) bool { return language(s.path) == language(d.printed) }); i >= 0 {
			return c.declared[name][i]
		}
	}
	if c.touched[d.path] {
		return own
	}
	return site{}
}

func language(file string) string {
	switch extension := path.Ext(file); extension {
	case ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue":
		return ".ts"
	case ".pyi":
		return ".py"
	default:
		return extension
	}
}
