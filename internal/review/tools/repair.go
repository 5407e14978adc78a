package tools

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	jsonEscape = lazy.Compile(`^\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`)
	bareKey    = lazy.Compile(`^[A-Za-z_]\w*\s*:`)
	bareValue  = lazy.Compile(`^(?:-?\d[\d.eE+-]*|(?i:true|false|null|none)\b)`)
	// filler matches white space and comments.
	filler = lazy.Compile(`^(?:\s+|//[^\n]*|/\*[^*]*\*/)+`)
	// afterString matches what can follow a value. Any other quote is part of the value.
	afterString = lazy.Compile(`^\s*(?:[,:}\]]|//|/\*|$)|^\s+["']`)
)

// repairJSON reads the object or list that text starts with, forgiving what models carry
// over from JavaScript and Python: raw tabs and line breaks in strings, unknown escapes,
// single quotes, bare keys, comments and trailing commas. It never completes a value that
// is cut off. It also returns how many bytes it read, even if it fails.
func repairJSON(text string) (repaired string, read int, ok bool) {
	var out strings.Builder
	isValue := false // the next token follows a key
	for depth := 0; read < len(text); {
		token, size := nextToken(text[read:], isValue)
		if size == 0 {
			break
		}
		read += size
		out.WriteString(token)
		isValue = strings.HasSuffix(token, ":") || isValue && token == " "
		switch token {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		}
		if depth == 0 {
			return out.String(), read, json.Valid([]byte(out.String()))
		}
	}
	return "", read, false
}

// nextToken returns the first token of text as JSON has it, and its size in text. The
// size is 0 if there is none.
func nextToken(text string, isValue bool) (token string, size int) {
	switch text[0] {
	case '{', '}', '[', ']', ':':
		return text[:1], 1
	case ',':
		if rest := text[1+len(filler.Get().FindString(text[1:])):]; strings.HasPrefix(rest, "}") || strings.HasPrefix(rest, "]") {
			return "", 1
		}
		return ",", 1
	case '"', '\'':
		return stringToken(text, isValue)
	}
	if key := bareKey.Get().FindString(text); key != "" {
		return `"` + strings.TrimRight(key, ": \t\r\n") + `":`, len(key)
	}
	if value := bareValue.Get().FindString(text); value != "" {
		return strings.Replace(strings.ToLower(value), "none", "null", 1), len(value)
	}
	return " ", len(filler.Get().FindString(text))
}

func stringToken(text string, isValue bool) (token string, size int) {
	var out strings.Builder
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == text[0] && (!isValue || afterString.Get().MatchString(text[i+1:])):
			return `"` + out.String() + `"`, i + 1
		case strings.HasPrefix(text[i:], `\'`):
			out.WriteByte('\'')
			i++
		case c == '\\' && jsonEscape.Get().MatchString(text[i:]):
			out.WriteString(text[i : i+2])
			i++
		case c < ' ', c == '"', c == '\\':
			fmt.Fprintf(&out, `\u%04x`, c)
		default:
			out.WriteByte(c)
		}
	}
	return `"`, len(text)
}
