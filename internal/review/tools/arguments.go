package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A query holds the arguments of any tool that reads.
type query struct {
	Path    string  `json:"path"`
	Pattern string  `json:"pattern"`
	Side    pr.Side `json:"side"`
	Line    integer `json:"line"`
	EndLine integer `json:"end_line"`
	Cursor  integer `json:"cursor"`
	Context integer `json:"context"`
	Exclude globs   `json:"exclude"`
	Name    string  `json:"name"`
	Version string  `json:"version"`
}

var sideParam = agent.Param{
	Type: "string", Enum: []string{"head", "base"},
	Description: "head, the default, is the code after the change; base is the code before it.",
}

// decodeQuery words its errors as the schema does, and not as Go does.
func decodeQuery(data []byte) (q query, err error) {
	if len(data) > 0 {
		err = json.Unmarshal(data, &q)
	}
	switch wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case mistyped && wrong.Field == "":
		return q, errors.New("it must be a JSON object")
	case mistyped:
		return q, fmt.Errorf("`%s` must be a string", wrong.Field)
	case err != nil:
		return q, err
	case max(len(q.Path), len(q.Pattern), len(q.Name), len(q.Version)) > agent.MaxRow:
		return q, fmt.Errorf("`name`, `version`, `path` and `pattern` may have at most %d bytes each", agent.MaxRow)
	}
	q.Path = cleanPath(q.Path)
	q.Side, err = parseSide(q.Side)
	return q, err
}

// An integer is a line number or a cursor, which models also write in quotes.
type integer int

func (n *integer) UnmarshalJSON(data []byte) error {
	text := string(bytes.Trim(data, `"`))
	if text == "null" || text == "" {
		return nil
	}
	value, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), 10, 31)
	if err != nil {
		return errors.New("`context`, `line`, `end_line` and `cursor` must be whole numbers, and not negative")
	}
	*n = integer(value)
	return nil
}

// globs are written as one string with commas, or as a list.
type globs []string

const maxGlobs = 20

// globInList matches up to the next comma that is outside braces.
var globInList = lazy.Compile(`(\{[^}]*\}|[^,])+`)

func (g *globs) UnmarshalJSON(data []byte) error {
	list := make([]string, 1)
	if json.Unmarshal(data, &list[0]) != nil && json.Unmarshal(data, &list) != nil {
		return errors.New("`exclude` must be a string, such as \"vendor, *_test.go\"")
	}
	for _, glob := range globInList.Get().FindAllString(strings.Join(list, ","), -1) {
		if glob = cleanPath(strings.TrimSpace(glob)); glob != "" {
			*g = append(*g, glob)
		}
	}
	if len(*g) > maxGlobs {
		return fmt.Errorf("`exclude` may have at most %d globs", maxGlobs)
	}
	return nil
}

// parseSide also takes the names that forges and diffs have taught models.
func parseSide(side pr.Side) (pr.Side, error) {
	switch fold(string(side)) {
	case "", "head", "right", "new", "after", "added", "+":
		return pr.HeadSide, nil
	case "base", "left", "old", "before", "removed", "deleted", "-":
		return pr.BaseSide, nil
	default:
		return "", errors.New("`side` must be head or base")
	}
}

// cleanPath drops the ways of saying "from the root" that git does not take.
func cleanPath(path string) string {
	if path == "." {
		return ""
	}
	return strings.Trim(strings.TrimPrefix(path, "./"), "/")
}

func fold(word string) string {
	return strings.ToLower(strings.TrimSpace(word))
}
