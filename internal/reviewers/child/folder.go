package child

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// AllTools is the name that allows every tool of the server. A single tool's name
// is this, two underscores and its own.
const AllTools = "mcp__" + reviewers.ServerName

const (
	maxStderr = 16 << 10 // how much of the end of stderr is kept
	maxReply  = 64 << 10 // how much is kept of a program's reply to a question about itself
)

// A Folder is the private, temporary place of one pass. The program runs in an
// empty folder within it.
type Folder struct {
	Program string // its absolute path

	dir     string
	secrets []secret.Value
}

// Mask keeps a secret out of the error that Program.InFolder returns.
func (f *Folder) Mask(value secret.Value) { f.secrets = append(f.secrets, value) }

// Path returns where a file of the folder is.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// Write saves a file that only the user can read.
func (f *Folder) Write(name, text string) error {
	return os.WriteFile(f.Path(name), []byte(text), 0o600)
}

// WriteJSON saves a value as Write does.
func (f *Folder) WriteJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.Write(name, string(data))
}

// WriteMCPConfig saves the usual JSON description of the tools' server.
func (f *Folder) WriteMCPConfig(name, url, token string) error {
	type server struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	return f.WriteJSON(name, map[string]map[string]server{"mcpServers": {
		reviewers.ServerName: {"http", url, map[string]string{"Authorization": "Bearer " + token}},
	}})
}

// Run runs the program to its end. An error includes the end of its stderr, unmasked.
func (f *Folder) Run(ctx context.Context, args []string, env Env, stdin io.Reader, stdout io.Writer) error {
	dir := f.Path("work")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	stderr := proc.Tail{Limit: maxStderr}
	err := proc.Run(ctx, proc.Command{
		Argv: append([]string{f.Program}, args...), Dir: dir, Env: env.List(),
		Stdin: stdin, Stdout: stdout, Stderr: &stderr,
	})
	if said := strings.TrimSpace(stderr.String()); err != nil && said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}

// Ask runs the program with no input, and returns what it printed even beside an error.
func (f *Folder) Ask(ctx context.Context, env Env, args ...string) (string, error) {
	stdout := proc.Tail{Limit: maxReply}
	err := f.Run(ctx, args, env, nil, &stdout)
	return stdout.String(), err
}

// Version returns the number that the program prints for --version, if it prints one.
func (f *Folder) Version(ctx context.Context, env Env) (string, error) {
	reply, err := f.Ask(ctx, env, "--version")
	if err != nil {
		return "", NeedsUser("does not start (%v); install it again, and check that PATH holds what it needs, such as node", err)
	}
	return regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(reply), nil
}
