package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
)

// maxSubmission is the most bytes that a model can hand in through Ask.
const maxSubmission = 1 << 20

// ErrNoResult means that a model finished without handing in a result that can be used.
var ErrNoResult = errors.New("the reviewer handed in nothing that can be used")

// A Question is a run in which a model reads, and then hands in one value of type R.
// S is the state of its Tools, and struct{} if it has none.
type Question[S, R any] struct {
	Texts []Text
	Tools []Tool[S]
	State S
	// MaxCalls is how often the model may read, beside once for each page of the Texts.
	MaxCalls int
	Submit   Submit[R]
}

// A Text is a tool that serves one document. A result is refused until the model has
// read every page of it. The document's Mask must be that of the Job.
type Text struct {
	Name, Description string
	Document          *Document
}

// Submit is the tool that takes the result. Its arguments are decoded into R as JSON.
type Submit[R any] struct {
	Name, Description string
	Params            Params
	Required          []string
	// Check refuses a result with an error, which tells the model what to correct.
	// It may also tidy the result.
	Check func(context.Context, *R) error
}

// Ask runs a model until it has handed in a result that passes the check. A model that
// cannot call the submit tool may end its output with that tool's arguments instead.
// The result is the model's own text, so the caller must mask it before it is stored.
func Ask[S, R any](ctx context.Context, job Job, q Question[S, R]) (R, reviewers.Result, error) {
	a := &asking[S, R]{Question: q, served: map[*Page]bool{}}
	var list []Tool[S]
	for _, text := range q.Texts {
		list = append(list, a.textTool(text))
		a.MaxCalls += len(text.Document.Pages())
	}
	list = slices.Concat(list, q.Tools, []Tool[S]{a.submitTool()})
	result, err := Run(ctx, job, Tools[S]{
		List: list, State: q.State, MaxRequest: maxSubmission, MaxCalls: a.MaxCalls, Admit: a.admit,
		TooManyCalls: fmt.Errorf("the reviewer went on past its budget of %d tool calls without calling %s", a.MaxCalls, q.Submit.Name),
		Done:         func(output string) bool { return a.end(ctx, output, nil) == nil },
		End:          func(output string, failure error) error { return a.end(ctx, output, failure) },
	})
	return a.result, result, err
}

// An asking is a Question in progress.
type asking[S, R any] struct {
	Question[S, R]

	served   map[*Page]bool
	result   R
	accepted bool
	refusal  error // of the last result that was handed in
}

func (a *asking[S, R]) admit(call Call) error {
	switch {
	case a.accepted:
		return errors.New("your result has been accepted and cannot be changed; stop now")
	case call.Number > a.MaxCalls && call.Tool != a.Submit.Name && !a.isText(call.Tool):
		return fmt.Errorf("all %d tool calls are spent; call %s now with what you have", a.MaxCalls, a.Submit.Name)
	default:
		return nil
	}
}

func (a *asking[S, R]) isText(tool string) bool {
	return slices.ContainsFunc(a.Texts, func(text Text) bool { return text.Name == tool })
}

func (a *asking[S, R]) textTool(text Text) Tool[S] {
	return Tool[S]{Name: text.Name, Description: text.Description, Call: func(_ S, _ context.Context, call Call) (*Page, error) {
		var args struct {
			Cursor json.Number `json:"cursor"` // models also write it in quotes
		}
		_ = json.Unmarshal(call.Args, &args) // without a usable cursor, the first page is served
		cursor, _ := args.Cursor.Float64()
		page, err := text.Document.Page(max(0, int(cursor)))
		a.served[page] = true
		return page, err
	}}
}

func (a *asking[S, R]) submitTool() Tool[S] {
	s := a.Submit
	return Tool[S]{
		Name: s.Name, Description: s.Description, Params: s.Params, Required: s.Required, Acts: true,
		Call: func(_ S, ctx context.Context, call Call) (*Page, error) {
			if a.refusal = a.take(ctx, call.Args); a.refusal != nil {
				return nil, fmt.Errorf("not accepted: %w; correct that and call %s again", a.refusal, s.Name)
			}
			return Message("Accepted. Your part is done: stop now."), nil
		},
	}
}

// take accepts the arguments of the submit tool, or says why not.
func (a *asking[S, R]) take(ctx context.Context, args []byte) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(args, &members) != nil {
		return errors.New("the arguments must be one JSON object")
	}
	for _, name := range a.Submit.Required {
		if members[name] == nil {
			return fmt.Errorf("`%s` is missing", name)
		}
	}
	var result R
	err := json.Unmarshal(args, &result)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("`%s` does not have the type that the tool's schema gives it", wrong.Field)
	}
	if err != nil {
		return err
	}
	if err := a.checkRead(); err != nil {
		return err
	}
	if err := a.Submit.Check(ctx, &result); err != nil {
		return err
	}
	a.result, a.accepted = result, true
	return nil
}

func (a *asking[S, R]) checkRead() error {
	for _, text := range a.Texts {
		if i := slices.IndexFunc(text.Document.Pages(), func(p *Page) bool { return !a.served[p] }); i >= 0 {
			return fmt.Errorf("the page of %s at cursor %d has not been read", text.Name, i)
		}
	}
	return nil
}

// end judges a model that has stopped. An accepted result stands, whatever came after it.
func (a *asking[S, R]) end(ctx context.Context, output string, failure error) error {
	if args, printed := closingObject(output); printed && !a.accepted && failure == nil {
		a.refusal = a.take(ctx, args)
	}
	switch {
	case a.accepted:
		return nil
	case failure != nil:
		return failure
	case a.refusal != nil:
		return fmt.Errorf("%w: its arguments for %s were refused: %w", ErrNoResult, a.Submit.Name, a.refusal)
	default:
		return fmt.Errorf("%w: it never called %s", ErrNoResult, a.Submit.Name)
	}
}

// closingObject returns the JSON object that ends some output, in a code fence or not.
// It must start a line, so that text which a tool has quoted cannot pass for it.
func closingObject(output string) ([]byte, bool) {
	output = "\n" + strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(output), "```"))
	object := []byte(output[max(0, strings.LastIndex(output, "\n{")):])
	return object, len(object) <= maxSubmission && strings.HasPrefix(string(object), "\n{") && json.Valid(object)
}
