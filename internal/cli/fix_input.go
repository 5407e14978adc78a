package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// discardTyped drops what was typed before a question was there to read. In raw mode
// that includes the start of a line.
func (ui *console) discardTyped() {
	if !ui.CanAnswer() {
		return
	}
	if restore, err := rawMode(ui.Stdin); err == nil {
		defer restore()
	}
	discardInput(ui.Stdin)
}

func rawMode(f *os.File) (restore func(), err error) {
	saved, err := term.MakeRaw(int(f.Fd()))
	return func() { _ = term.Restore(int(f.Fd()), saved) }, err // it fails once the terminal is gone
}

const (
	messagePrompt = "> "
	maxMessage    = 4096 // characters, after which the line editor takes no more
	pastedBreak   = "↵"
)

var errLongMessage = errors.New("that is too long to type or paste here, and was not sent; put it in a file of the project and name that")

// A messageReader reads what the user says, with editing and history where the terminal allows.
type messageReader struct {
	*console

	editor *term.Terminal
}

func (ui *console) newMessageReader() messageReader {
	if !understandsEscapes(ui.Stderr) {
		return messageReader{console: ui}
	}
	return messageReader{ui, term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&pasteReader{from: ui.Stdin}, ui.Stderr}, messagePrompt)}
}

// read returns io.EOF for Ctrl-D, and for Ctrl-C.
func (m messageReader) read(ctx context.Context) (string, error) {
	readLine := func() (string, error) {
		m.stderr().Ask(strings.TrimSpace(messagePrompt))
		return bufio.NewReader(m.Stdin).ReadString('\n')
	}
	if m.editor != nil {
		restore, err := rawMode(m.Stdin)
		if err != nil {
			return "", err
		}
		defer restore()
		if width, height, err := term.GetSize(int(m.Stderr.Fd())); err == nil && width > 0 {
			_ = m.editor.SetSize(width, height) // ReadLine reports a terminal that cannot be written to
		}
		m.editor.SetBracketedPasteMode(true)
		defer m.editor.SetBracketedPasteMode(false)
		readLine = m.editor.ReadLine
	}
	line, err := await(ctx, readLine)
	if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
		return "", err
	}
	if utf8.RuneCountInString(line) >= maxMessage {
		return "", errLongMessage
	}
	return strings.TrimSpace(strings.ReplaceAll(line, pastedBreak, "\n")), nil
}

// A pasteReader keeps the line breaks of pasted text from sending it, each line at
// the price of a turn. It reads no further than the editor asks.
type pasteReader struct {
	from    io.Reader
	recent  string
	pasting bool
}

func (r *pasteReader) Read(p []byte) (int, error) {
	const begin, end = "\x1b[200~", "\x1b[201~"
	if n, err := r.from.Read(p[:1]); n == 0 {
		return 0, err
	}
	r.recent = r.recent[max(0, len(r.recent)-len(begin)+1):] + string(p[:1])
	r.pasting = r.recent == begin || r.pasting && r.recent != end
	switch {
	case r.pasting && (p[0] == '\r' || p[0] == '\n'):
		return copy(p, pastedBreak), nil
	case r.pasting && p[0] == '\t':
		return copy(p, " "), nil
	}
	return 1, nil
}
