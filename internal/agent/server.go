package agent

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// MaxResult is the most bytes in one result. The reviewer CLIs cut or hide longer ones.
const MaxResult = 32_000

// serve offers the tools over MCP on a free loopback port, to holders of a new token,
// until ctx is done.
func (r *run[S]) serve(ctx context.Context) (reviewers.Endpoint, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return reviewers.Endpoint{}, fmt.Errorf("serve the tools: %w", err)
	}
	endpoint := reviewers.Endpoint{URL: "http://" + listener.Addr().String() + "/mcp", Token: secret.New(rand.Text())}

	server := mcp.NewServer(&mcp.Implementation{Name: reviewers.ServerName, Version: "1"}, nil)
	handler := http.NewServeMux()
	handler.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, MaxRequestBodyBytes: r.tools.MaxRequest}))
	for _, tool := range r.tools.List {
		if tool.Unlisted {
			handler.HandleFunc("POST /mcp/"+tool.Name, r.unlisted(ctx, tool))
			continue
		}
		// The SDK's typed tools would refuse the slips that callers forgive.
		server.AddTool(tool.definition(), func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return r.result(ctx, tool, request.Params.Arguments), nil
		})
		endpoint.Names = append(endpoint.Names, tool.Name)
	}

	web := &http.Server{Handler: requireToken(endpoint.Token, handler), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }() // a failure shows as a model that cannot reach its tools
	context.AfterFunc(ctx, func() { _ = web.Close() })
	return endpoint, nil
}

func (r *run[S]) unlisted(ctx context.Context, tool Tool[S]) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		args, err := io.ReadAll(http.MaxBytesReader(w, request.Body, r.tools.MaxRequest))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(r.result(ctx, tool, args)) // the caller has gone
	}
}

// result is the one way out to a model.
func (r *run[S]) result(ctx context.Context, tool Tool[S], args json.RawMessage) *mcp.CallToolResult {
	text, err := r.call(ctx, tool, args)
	if err == nil {
		text = r.Mask.Text("", text)
	} else {
		// An error may name a path, which must not start a line of its own.
		text, _ = textfile.Cut(hidden.Spell(r.Mask.Text("", err.Error())), MaxResult)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}
}

func requireToken(token secret.Value, next http.Handler) http.Handler {
	want := []byte("Bearer " + token.Reveal())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), want) != 1 {
			http.Error(w, "the bearer token of this pass is required", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
