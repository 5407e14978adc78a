package child

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
)

// maxLine is the longest line that is read as an event.
const maxLine = 4 << 20

// Events is a writer that decodes each line as JSON and hands it on at once.
// Other lines are skipped: the CLIs print notices, and events of many shapes.
type Events[E any] struct {
	Handle func(E)

	line []byte
}

func (w *Events[E]) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if !bytes.HasSuffix(part, []byte("\n")) {
			continue
		}
		var event E
		if json.Unmarshal(w.line, &event) == nil {
			w.Handle(event)
		}
		w.line = w.line[:0]
	}
	return len(p), nil
}

// Follow runs the folder's program on a prompt, and hands each event to handle. The
// first error of handle stops the program, and is returned as stopped.
func Follow[E any](ctx context.Context, f *Folder, args []string, env Env, prompt string, handle func(E) error) (stopped, exit error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	exit = f.Run(ctx, args, env, strings.NewReader(prompt), &Events[E]{Handle: func(event E) {
		if stopped = cmp.Or(stopped, handle(event)); stopped != nil {
			stop()
		}
	}})
	return stopped, exit
}
