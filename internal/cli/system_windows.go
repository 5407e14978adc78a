package cli

import (
	"cmp"
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks the console to act on escape sequences and not print them.
func enableEscapes(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func discardInput(f *os.File) {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(f.Fd())) // then there was no console to type at
}

func editorCommand(editor, file string) ([]string, error) {
	argv, err := windows.DecomposeCommandLine(cmp.Or(editor, "notepad"))
	return append(argv, file), err
}
