package spec

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// State says where the state is kept. Without the block it is zero: in a file on
// this machine.
type State struct {
	URL secret.Source // of a PostgreSQL database
}

// Shared reports whether the state is in a database that other machines may use.
func (s State) Shared() bool { return !s.URL.IsZero() }

// LoadState reads the state block alone, and so needs no variable's value. It fails
// for any fault that could hide one.
func LoadState(path string) (State, error) {
	l, err := readFiles(path, Catalog{})
	if err != nil {
		return State{}, err
	}
	l.loadState()
	return l.workspace.State, l.err()
}

// MentionsState reports whether a workspace seems to have a state block. It goes by
// the text alone, so that it can be asked of one that is broken or not trusted.
func MentionsState(path string) bool {
	files, _ := Files(path) // what cannot be read mentions nothing
	header := regexp.MustCompile(`(?m)(?:^|\r)\s*state\b[^=\r\n]*\{`)
	return slices.ContainsFunc(files, func(file string) bool {
		data, _ := textfile.ReadBytes(file)
		text, _ := textfile.Decode(bytes.NewReader(data))
		return header.MatchString(text)
	})
}

func (l *loader) loadState() {
	if len(l.blocks["state"]) == 0 {
		return
	}
	b := l.single("state")
	if _, _, ok := typeOf(b, map[string]struct{}{"postgres": {}}); !ok {
		return
	}
	const hint = `Say where the database's URL is, with url_env, url_file or url_command, as in url_env = "MERGELENS_DB".`
	faults := len(l.diagnostics())
	for name, attr := range b.block.Body.Attributes {
		at := attr.Expr.Range()
		if name == "url" || regexp.MustCompile(`postgres(ql)?://`).Match(at.SliceBytes(l.sources[at.Filename].Bytes)) {
			b.hidden = append(b.hidden, at)
			b.errorf(at, "Secret in the workspace", "%s If this file was shared, change the password.", hint)
		} else if len(attr.Expr.Variables()) > 0 {
			b.errorf(at, "Reference in the state block", "Commands that read only the state evaluate nothing else. Write %s out in full.", name)
		}
	}
	if len(l.diagnostics()) > faults {
		return
	}
	if l.workspace.State.URL = b.secretSource("url"); !l.workspace.State.Shared() && len(l.diagnostics()) == faults {
		b.missing("url_env", hint)
	}
	b.close()
}
