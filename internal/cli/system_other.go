//go:build !windows

package cli

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

func enableEscapes(*os.File) bool { return true }

// discardInput reads the lines that wait at a terminal.
func discardInput(f *os.File) {
	for {
		var waiting unix.FdSet
		waiting.Set(int(f.Fd()))
		if n, _ := unix.Select(int(f.Fd())+1, &waiting, nil, nil, &unix.Timeval{}); n < 1 {
			return
		}
		if _, err := f.Read(make([]byte, 4096)); err != nil {
			return
		}
	}
}

// editorCommand lets the shell read the editor's arguments, as git does. The
// file's name never passes through its parser.
func editorCommand(editor, file string) ([]string, error) {
	return []string{"sh", "-c", cmp.Or(editor, "vi") + ` "$1"`, "sh", file}, nil
}
