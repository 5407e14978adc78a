package api

import (
	"bytes"
	"encoding/json"
	"slices"
)

// fields is a JSON object that arrives in pieces. Its values stay as the server wrote
// them, so that signed reasoning goes back unchanged.
type fields map[string]json.RawMessage

// merge takes in the next piece. The strings and lists that are named in growing are
// joined, and any other value replaces the one before unless it is blank. It returns
// the size of what was joined.
func (f fields) merge(next fields, growing ...string) (size int) {
	for name, value := range next {
		switch before, has := f[name]; {
		case string(value) == "null", has && slices.Contains([]string{`""`, "0"}, string(value)):
		case slices.Contains(growing, name) && (value[0] == '"' || value[0] == '['):
			f[name], size = join(before, value), size+len(value)-len(`""`)
		default:
			f[name] = value
		}
	}
	return size
}

// join puts two JSON strings or two lists end to end. It may reuse a.
func join(a, b json.RawMessage) json.RawMessage {
	isEmptyList := func(v []byte) bool { return v[0] == '[' && bytes.TrimLeft(v[1:], " \t\r\n")[0] == ']' }
	switch {
	case len(a) == 0 || a[0] != b[0] || isEmptyList(a):
		return b
	case isEmptyList(b):
		return a
	case a[0] == '[':
		return append(append(a[:len(a)-1], ','), b[1:]...)
	}
	return append(a[:len(a)-1], b[1:]...)
}

// text returns a field's string, or "" if it has none.
func (f fields) text(name string) string {
	var text string
	_ = json.Unmarshal(f[name], &text)
	return text
}

// recode reads what was collected in pieces into a struct.
func recode(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// runs is a list of objects, each of which may arrive in pieces.
type runs []fields

// add merges a piece into the last object if it continues that, or else begins another.
func (r *runs) add(next fields, continues func(last fields) bool, growing ...string) (size int) {
	if len(*r) == 0 || !continues((*r)[len(*r)-1]) {
		*r = append(*r, fields{})
	}
	return (*r)[len(*r)-1].merge(next, growing...)
}

// addByType takes pieces of one type in a row for one object.
func (r *runs) addByType(next fields, growing ...string) {
	r.add(next, func(last fields) bool { return last.text("type") == next.text("type") }, growing...)
}
