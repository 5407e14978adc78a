package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A toolbox is a client of a pass's MCP server.
type toolbox struct {
	session *mcp.ClientSession
	tools   []*mcp.Tool
	names   []string // of the tools
}

// withToken is a transport that adds a bearer token.
type withToken struct{ token secret.Value }

func (t withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+t.token.Reveal())
	return http.DefaultTransport.RoundTrip(r)
}

func openTools(ctx context.Context, endpoint reviewers.Endpoint) (*toolbox, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint.URL, HTTPClient: newClient(withToken{endpoint.Token}), DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: reviewers.ServerName, Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	box := &toolbox{session: session}
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			_ = session.Close()
			return nil, err
		}
		box.tools, box.names = append(box.tools, t), append(box.names, t.Name)
	}
	return box, nil
}

// lookUp reports whether a call is for a tool that only reads. Its error says what the model got wrong.
func (b *toolbox) lookUp(c call) (readOnly bool, err error) {
	i := slices.Index(b.names, c.name)
	if i < 0 {
		return false, fmt.Errorf("there is no tool %.100q; the tools are %s", c.name, strings.Join(b.names, ", "))
	}
	if len(c.arguments) > 0 && !isObject(c.arguments) {
		return false, errors.New("the arguments are not a valid JSON object; make the call again")
	}
	hints := b.tools[i].Annotations
	return hints != nil && hints.ReadOnlyHint, nil
}

// run fills in a call's result. An error means that the tools are out of order.
func (b *toolbox) run(ctx context.Context, c *call) error {
	params := &mcp.CallToolParams{Name: c.name}
	if len(c.arguments) > 0 {
		params.Arguments = c.arguments
	}
	result, err := b.session.CallTool(ctx, params)
	if err != nil {
		return fmt.Errorf("call %s: %w", c.name, err)
	}
	c.failed = result.IsError
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			c.result += text.Text
		}
	}
	return nil
}
