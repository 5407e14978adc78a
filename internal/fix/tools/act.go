package tools

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const (
	editContext = 2  // lines shown around an edit
	maxEcho     = 12 // lines of an edit that are shown back

	// commandSource stands for a command's output among the paths of a disclosure.
	commandSource = "(output of a command)"
)

var errStillRunning = errors.New("the command waits for the user, or is still running. Call no more tools: end now with a short note " +
	"of what you have learned and what comes next. Your edits are kept, and you will be started again with that note and the result")

func editFileTool() tool {
	return tool{
		Name: "edit_file", Acts: true, Call: withArguments((*run).editFile),
		Description: "Proposes to replace one piece of a file. `old_text` must be in the file exactly once, white space included and line numbers " +
			"left out; quote a few neighbouring lines to make it unique. Write line breaks as \\n: the file keeps its own line endings.",
		Params: agent.Params{
			"path":     {Type: "string", Description: "From the project's root."},
			"old_text": {Type: "string", Description: "The text to replace, as the file has it after your earlier edits."},
			"new_text": {Type: "string", Description: "What takes its place; empty to remove it."},
		},
		Required: []string{"path", "old_text", "new_text"},
	}
}

func (r *run) editFile(ctx context.Context, args arguments) (*agent.Document, error) {
	if args.OldText == nil || args.NewText == nil {
		return nil, errors.New("both `old_text` and `new_text` are required")
	}
	if err := r.checkCopied(*args.OldText, *args.NewText); err != nil {
		return nil, err
	}
	at, err := r.Set.Replace(ctx, r.mask, args.Path, *args.OldText, *args.NewText)
	if err != nil {
		return nil, err
	}
	lines, err := r.Set.MaskedLines(ctx, r.mask, args.Path)
	d := r.saying("the edit is pending; from there the file now reads")
	last := min(len(lines), at+min(strings.Count(*args.NewText, "\n"), maxEcho)+editContext)
	for number := max(1, at-editContext); number <= last; number++ {
		writeCode(d, path.Clean(args.Path), number, clip(lines[number-1], maxMatchLine))
	}
	d.KeepEnd = true
	return d, err
}

// checkCopied refuses the mask of a stored finding, which stands for a credential too.
// Without such a finding it is ordinary text, as in code that redacts a log.
func (r *run) checkCopied(old, replacement string) error {
	isMasked := func(n Note) bool { return n.Source != "" && strings.Contains(n.Text, secret.Mask) }
	if strings.Count(replacement, secret.Mask) > strings.Count(old, secret.Mask) && slices.ContainsFunc(r.Notes, isMasked) {
		return fmt.Errorf("%w; read the file, and repeat the placeholder that it shows in place of %s", change.ErrPlaceholder, secret.Mask)
	}
	return nil
}

func createFileTool() tool {
	return tool{
		Name: "create_file", Acts: true, Call: withArguments((*run).createFile),
		Description: "Proposes a new text file, and the folders that it needs.",
		Params: agent.Params{
			"path":       {Type: "string", Description: "From the project's root."},
			"content":    {Type: "string", Description: "The whole file."},
			"executable": {Type: "boolean", Description: "True for a script."},
		},
		Required: []string{"path", "content"},
	}
}

func (r *run) createFile(ctx context.Context, args arguments) (*agent.Document, error) {
	if args.Content == nil {
		return nil, errors.New("`content` is required")
	}
	if err := r.checkCopied("", *args.Content); err != nil {
		return nil, err
	}
	return r.saying("the new file is pending"), r.Set.Create(ctx, r.mask, args.Path, *args.Content, args.Executable)
}

func deleteFileTool() tool {
	return tool{
		Name: "delete_file", Acts: true, Call: withArguments((*run).deleteFile),
		Description: "Proposes to delete a text file.",
		Params:      agent.Params{"path": {Type: "string", Description: "From the project's root."}},
		Required:    []string{"path"},
	}
}

func (r *run) deleteFile(ctx context.Context, args arguments) (*agent.Document, error) {
	return r.saying("the deletion is pending"), r.Set.Delete(ctx, args.Path)
}

func splitTaskTool() tool {
	return tool{
		Name: "split_task", Acts: true, Call: withArguments((*run).splitTask),
		Description: "Hands the parts of the task to workers, which start at once and cannot see each other's edits.",
		Params:      agent.Params{"parts": {Type: "array", Items: &agent.Param{Type: "string"}, Description: "One to eight parts. Each has a short title on its first line, and then all that its worker needs to know."}},
		Required:    []string{"parts"},
	}
}

func (r *run) splitTask(_ context.Context, args arguments) (*agent.Document, error) {
	parts := args.Parts
	if len(parts) == 0 || len(parts) > maxParts || slices.ContainsFunc(parts, func(p string) bool { return strings.TrimSpace(p) == "" || len(p) > maxArgument }) {
		return nil, fmt.Errorf("give 1 to %d parts, each of 1 to %d bytes", maxParts, maxArgument)
	}
	r.parts = parts
	return r.saying("the workers start when you end; end now"), nil
}

type commandResult struct {
	shell.Result

	err error
}

func (c commandResult) note() Note {
	if c.err != nil {
		return Note{Heading: "your last command was not run", Text: c.err.Error()}
	}
	return Note{Heading: "your command ended: " + c.Ending, Text: "$ " + c.Line + "\n" + c.Output, Source: commandSource}
}

func runCommandTool() tool {
	return tool{
		Name: "run_command", Acts: true, Call: withArguments((*run).runCommand),
		Description: "Asks the user to confirm a short shell command, runs it at the root of a throwaway copy of the project that has your pending " +
			"edits, and gives the end of its output. Use it to build and test. What it changes is not kept. The copy has no .git and, " +
			"unless the briefing says so, no ignored folder and no network.",
		Params:   agent.Params{"command": {Type: "string"}},
		Required: []string{"command"},
	}
}

// runCommand gives up waiting before the model's CLI gives up on the call, or the run times out.
func (r *run) runCommand(ctx context.Context, args arguments) (*agent.Document, error) {
	deadline, _ := ctx.Deadline()
	patience := min(r.Patience, deadline.Sub(args.received)/2)
	files, err := r.Set.List(ctx)
	if err != nil {
		return nil, err
	}
	r.running = make(chan commandResult, 1)
	go func(done chan<- commandResult) {
		result, err := r.Shell.Run(r.commands, args.Command, files)
		if result.Output != "" {
			r.skim(files)
		}
		done <- commandResult{result, err}
	}(r.running)
	select {
	case result := <-r.running:
		r.running = nil
		d := r.newDocument()
		d.KeepEnd = true
		writeNote(d, result.note())
		return d, result.err
	case <-time.After(time.Until(args.received.Add(patience))):
	case <-ctx.Done():
	}
	return nil, errStillRunning
}

// skim learns the project's credentials. A command may print one without the name or the
// lines around it that show what it is.
func (r *run) skim(files []project.Entry) {
	for _, entry := range files {
		if file, err := entry.Read(); err == nil && !change.IsBinary(file.Text) && r.commands.Err() == nil {
			r.mask.Skim(entry.Path, file.Text)
		}
	}
}
