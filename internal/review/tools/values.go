package tools

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/snapshot/mend"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// An object is a JSON object from a model. Its keys are as squeeze returns them, so
// end_line and endLine are one.
type object map[string]json.RawMessage

func decodeObject(data []byte) (object, bool) {
	var written map[string]json.RawMessage
	if json.Unmarshal(unstring(data), &written) != nil || written == nil {
		return nil, false
	}
	o := object{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if name := squeeze(key); isEmpty(o[name]) {
			o[name] = written[key]
		}
	}
	return o, true
}

// get returns the first of some members that holds something, or else the first that is there.
func (o object) get(names ...string) (value json.RawMessage) {
	for _, name := range names {
		if !isEmpty(o[name]) {
			return o[name]
		}
		if value == nil {
			value = o[name]
		}
	}
	return value
}

// text is get for a text. A member that is no text counts as empty.
func (o object) text(names ...string) string {
	text, _ := decodeText(o.get(names...))
	return text
}

func isEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]"}, string(bytes.Trim(value, " \t\r\n")))
}

// decodeText also reads a list of lines, and a number.
func decodeText(data []byte) (text string, ok bool) {
	var lines []string
	var number json.Number
	switch {
	case len(data) == 0, json.Unmarshal(data, &text) == nil:
		return text, true
	case json.Unmarshal(data, &lines) == nil:
		return strings.Join(lines, "\n"), true
	default:
		ok = json.Unmarshal(data, &number) == nil
		return number.String(), ok
	}
}

// decodeList takes any other value for a list of one.
func decodeList(data []byte) (items []json.RawMessage) {
	if data = unstring(data); !isEmpty(data) && json.Unmarshal(data, &items) != nil {
		return []json.RawMessage{data}
	}
	return items
}

// unstring returns the object or list that a JSON string holds, and any other value as it is.
func unstring(data []byte) []byte {
	var text string
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte(`"`)) || json.Unmarshal(data, &text) != nil {
		return data
	}
	if value, ok := wholeJSON(text); ok {
		return []byte(value)
	}
	return data
}

// wholeJSON returns the object or list that is all of a text, apart from a fence.
func wholeJSON(text string) (string, bool) {
	if inner, _, ok := mend.Unfence(text); ok {
		text = inner
	}
	if text = strings.TrimSpace(text); strings.IndexAny(text, "{[") != 0 {
		return "", false
	}
	if json.Valid([]byte(text)) {
		return text, true
	}
	value, read, ok := repairJSON(text)
	return value, ok && read == len(text)
}

var lineRange = lazy.Compile(`(?i)^\[?\s*(?:lines?\s*|L)?(\d{1,9})(?:\.0|:\d+|[ +-]?\|?)\s*(?:(?:[-–—,]|\.\.|to)\s*L?(\d{1,9}))?\s*\]?$`)

// decodeLines reads a line or a range, as in 23, "L23", "23-25" and [23, 25].
func decodeLines(data []byte) (first, last int, ok bool) {
	if isEmpty(data) {
		return 0, 0, true
	}
	text := string(data)
	if o, ok := decodeObject(data); ok {
		text = strings.TrimSuffix(o.text("start", "from")+"-"+o.text("end", "to"), "-")
	}
	m := lineRange.Get().FindStringSubmatch(strings.TrimSpace(strings.ReplaceAll(text, `"`, "")))
	if m == nil {
		return 0, 0, false
	}
	// The pattern admits only small numbers.
	first, _ = strconv.Atoi(m[1])
	last, _ = strconv.Atoi(m[2])
	return first, last, true
}

var digits = lazy.Compile(`\d{1,9}`)

// decodeNumbers reads 1, [1, "2"] and "#1, #2".
func decodeNumbers(data []byte) (numbers []int) {
	for _, text := range digits.Get().FindAll(data, maxFindings) {
		n, _ := strconv.Atoi(string(text)) // the pattern admits only small numbers
		numbers = append(numbers, n)
	}
	return numbers
}

// squeeze returns the letters and digits of a word, in lower case.
func squeeze(word string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}
