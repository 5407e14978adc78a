package arch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// maxValues bounds a rules file with its aliases written out.
const maxValues = 10_000

// A decoder reads YAML nodes, and keeps the first fault. After that, and for a
// nil node, its lists and mappings are empty.
type decoder struct {
	file   string
	values int
	err    error
}

func (d *decoder) fail(line int, format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%s:%d: %s", d.file, line, fmt.Sprintf(format, args...))
	}
}

func (d *decoder) document(text string) *yaml.Node {
	documents, err := parseYAML(text)
	switch {
	case err != nil:
		// The library names no line, or that of the block around the fault. The right
		// one is the first after which the file fails in the same way.
		lines := slices.Collect(strings.Lines(text))
		line := sort.Search(len(lines), func(n int) bool {
			_, sooner := parseYAML(strings.Join(lines[:n], ""))
			return sooner != nil && sooner.Error() == err.Error()
		})
		cause := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "line "), "0123456789: ")
		d.fail(line, "not valid YAML (%.200s); indent with spaces, and quote text that starts with * or holds a colon", cause)
	case len(documents) > 1:
		d.fail(documents[1].Line, "a second YAML document starts here; remove the --- before it")
	case len(documents) == 1:
		return documents[0]
	}
	return nil
}

func parseYAML(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for stream := yaml.NewDecoder(strings.NewReader(text)); ; {
		var n yaml.Node
		switch err := stream.Decode(&n); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		}
		documents = append(documents, slices.DeleteFunc(n.Content, isNull)...)
	}
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// value follows an alias. It returns nil if there is nothing to read.
func (d *decoder) value(n *yaml.Node) *yaml.Node {
	if n == nil || isNull(n) || d.err != nil {
		return nil
	}
	if d.values++; d.values > maxValues {
		d.fail(n.Line, "there are more than %d values, with those that aliases repeat; use fewer", maxValues)
	}
	return cmp.Or(n.Alias, n)
}

func (d *decoder) text(n *yaml.Node) string {
	var text string
	if v := d.value(n); v != nil {
		text = strings.Join(strings.Fields(v.Value), " ")
	}
	if text == "" {
		d.fail(n.Line, "expected text; put it in quotes if it holds a colon, a # or brackets")
	}
	return text
}

// list takes anything else for a list of one.
func (d *decoder) list(n *yaml.Node) []*yaml.Node {
	switch n = d.value(n); {
	case n == nil:
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func (d *decoder) mapping(n *yaml.Node, keys ...string) map[string]*yaml.Node {
	if n = d.value(n); n == nil {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		d.fail(n.Line, "expected the keys %s", strings.Join(keys, ", "))
		return nil
	}
	fields := map[string]*yaml.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := strings.ToLower(d.text(pair[0]))
		switch {
		case !slices.Contains(keys, key):
			d.fail(pair[0].Line, "unknown key %.80q; %s", pair[0].Value, advice(key, keys))
			return nil
		case fields[key] != nil:
			d.fail(pair[0].Line, "%q is set twice; keep one", key)
		}
		fields[key] = pair[1]
	}
	return fields
}

// require reports whether the mapping n has these keys, and all is well so far.
func (d *decoder) require(n *yaml.Node, fields map[string]*yaml.Node, keys ...string) bool {
	for _, key := range keys {
		if fields[key] == nil {
			d.fail(n.Line, "this entry has no %q; add it", key)
		}
	}
	return d.err == nil
}

// advice says what to write in place of name.
func advice(name string, choices []string) string {
	if closest := suggest.Closest(name, choices); closest != "" {
		return fmt.Sprintf("did you mean %.80q?", closest)
	}
	return fmt.Sprintf("choose from %.300s", strings.Join(choices, ", "))
}
