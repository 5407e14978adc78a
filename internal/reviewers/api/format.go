package api

import (
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mergelens/mergelens/internal/pr"
)

// A format is how one API words a conversation.
type format interface {
	// route says where its requests go.
	route(baseURL, model string) route
	// encode returns the path and the body of a request.
	encode(request) (path string, body object)
	// collector returns a new one, for one reply.
	collector() collector
}

// A route is where the requests of a format go, and what they all carry.
type route struct {
	root      string // the URL that paths are added to
	probe     string // a path that costs nothing to get, and needs the key
	keyHeader string // empty if the key is sent as a bearer token
	header    http.Header
}

func modelPath(model string) string { return "/models/" + url.PathEscape(model) }

// An object is JSON on its way out.
type object map[string]any

// A request asks for the next reply in a conversation.
type request struct {
	model, effort  string
	system, prompt string
	opening        string // the start of prompt that other passes share
	cacheKey       string // empty for none
	tools          []*mcp.Tool
	turns          []turn
	contextTokens  int
	replyTokens    int
	wordsOnly      bool // the reply must call no tool
	quirks         *quirks
}

func (r request) streams() bool { return !r.quirks.noStream.Load() }

// A turn is something that the model said, and all that it was answered.
type turn struct {
	text  string
	calls []call
	// echo is the reply as the API wants it back, with its reasoning and signatures.
	// It is nil where mergelens speaks for the model, which is in text alone.
	echo json.RawMessage
	// moved says that what came before this turn has since been rewritten.
	moved bool
	note  string // in the user's role, after the results
}

// A call is a tool call with its result, so that neither is ever sent alone.
type call struct {
	id, name  string
	arguments json.RawMessage // as the model wrote them, so perhaps not JSON
	result    string
	failed    bool
}

// A reply is what one request gave.
type reply struct {
	turn

	ending ending
	reason string // for a refusal
	model  string
	usage  pr.Usage

	size                int  // bytes of the model's output that have come
	broken              bool // it ended early, so the usage may not be all
	hasReasoningContent bool
}

// An ending says why a reply stopped. Only a whole one is acted on.
type ending int

const (
	whole     ending = iota
	cutOff           // at the limit of its length
	malformed        // the server could not parse a tool call
	refused
)

// functions declares tools as chat completions do.
func functions(tools []*mcp.Tool) []object {
	var list []object
	for _, t := range tools {
		list = append(list, object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.InputSchema}})
	}
	return list
}

// resultText is a call's result for a format that has no flag for a failure.
func (c call) resultText() string {
	if c.failed {
		return "Error: " + c.result
	}
	return c.result
}

func isObject(data []byte) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(data, &fields) == nil && fields != nil
}
