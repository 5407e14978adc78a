package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// relayArgument makes the test binary a command reviewer that hands its pass to
// the test, whose script can then act on the forge in the middle of a review.
const relayArgument = "relay"

// commandReviewer returns the block of a reviewer that m plays.
func commandReviewer(name string, m *model) string {
	return fmt.Sprintf("reviewer \"command\" %q {\n  command = [%q, %q, %q, \"{{mcp_config}}\"]\n}\n", name, os.Args[0], relayArgument, m.url)
}

// A modelRun is all that one reviewer process was given.
type modelRun struct {
	PID    int
	Config string
	Stdin  string
	Env    []string

	verifies         bool
	confirms, judges bool // in a backtest
}

func relay(url, config string) int {
	stdin, _ := io.ReadAll(os.Stdin)
	body, _ := json.Marshal(modelRun{PID: os.Getpid(), Config: config, Stdin: string(stdin), Env: os.Environ()})
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 1
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 1
	}
	defer reply.Body.Close()
	answer, _ := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		fmt.Fprint(os.Stderr, string(answer))
		return 1
	}
	fmt.Print(string(answer))
	return 0
}

// A model plays each pass by its script.
type model struct {
	url string

	mu     sync.Mutex
	script reviewertest.Script
	runs   []modelRun
}

func newModel(tb testing.TB, script reviewertest.Script) *model {
	tb.Helper()
	m := &model{script: script}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := m.play(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, answer)
	}))
	tb.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) play(r *http.Request) (string, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return "", err
	}
	var run modelRun
	if err := json.Unmarshal(body, &run); err != nil {
		return "", err
	}
	client, err := reviewertest.Connect(r.Context(), run.Config)
	if err != nil {
		return "", err
	}
	defer client.Close()
	tools, err := client.Tools(r.Context())
	for _, tool := range tools {
		switch tool.Name {
		case "pull_request": // only the passes of a review have it
			run.verifies, err = client.Verifies(r.Context())
		case "submit_confirmation":
			run.confirms = true
		case "submit_judgements":
			run.judges = true
		}
	}
	if err != nil {
		return "", err
	}
	m.mu.Lock()
	m.runs = append(m.runs, run)
	script := m.script
	m.mu.Unlock()
	return script(r.Context(), client)
}

func (m *model) set(script reviewertest.Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// during makes something happen once, while the next review is being made.
func (m *model) during(event func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	script, once := m.script, sync.OnceFunc(event)
	m.script = func(ctx context.Context, c *reviewertest.Client) (string, error) {
		once()
		return script(ctx, c)
	}
}

func (m *model) started() []modelRun {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.runs)
}
