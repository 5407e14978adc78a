package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Tool is something that a model can call. S is the state that the tools of one run share.
type Tool[S any] struct {
	Name, Description string
	Params            Params
	Required          []string
	Schema            []byte // a JSON Schema, for arguments that Params cannot describe

	// Acts is false for a tool that only reads. Such a tool also takes a cursor.
	Acts bool
	// Unlisted hides the tool from MCP. Its arguments are posted to its name below the endpoint.
	Unlisted bool

	// Call answers one call. The model reads an error as it does a page. The
	// context has the deadline of the run.
	Call func(S, context.Context, Call) (*Page, error)
}

// Params are the arguments of a tool, by name.
type Params map[string]Param

// A Param is the JSON Schema of one argument.
type Param struct {
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Items       *Param   `json:"items,omitempty"`
	Properties  Params   `json:"properties,omitempty"`
	Required    []string `json:"required,omitempty"`
	Type        string   `json:"type"`
}

// definition is the same in every run, so that prompt caches hit.
func (t Tool[S]) definition() *mcp.Tool {
	params, hints := Params{}, &mcp.ToolAnnotations{ReadOnlyHint: !t.Acts, OpenWorldHint: new(false)}
	maps.Copy(params, t.Params)
	if t.Acts {
		hints.DestructiveHint = new(false)
	} else {
		params["cursor"] = Param{Type: "integer", Description: "The N of a page's last line, `next cursor: N`."}
	}
	schema := Param{Type: "object", Properties: params, Required: t.Required}
	if t.Schema != nil {
		if schema = (Param{}); json.Unmarshal(t.Schema, &schema) != nil {
			panic(fmt.Sprintf("the schema of the tool %s is not valid", t.Name))
		}
	}
	return &mcp.Tool{Name: t.Name, Description: t.Description, Annotations: hints, InputSchema: schema}
}
