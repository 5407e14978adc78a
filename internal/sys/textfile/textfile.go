// Package textfile reads text as people's editors save it.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most bytes that one file may have.
const MaxSize = 4 << 20

// Read returns a file's text as Text does.
func Read(path string) (string, error) { return ReadUpTo(path, MaxSize) }

// ReadUpTo is Read with another limit, which is a whole number of MiB.
func ReadUpTo(path string, limit int) (string, error) {
	return fromFile(path, func(r io.Reader) (string, error) { return strict(r, limit) })
}

// Text returns what a user wrote as UTF-8, with LF line endings and no byte order mark.
// It refuses any encoding but UTF-8 and UTF-16 with a byte order mark, and never guesses.
func Text(data []byte) (string, error) { return strict(bytes.NewReader(data), MaxSize) }

// NewReader decodes a stream as Text does, and leaves its line endings alone.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))
}

// ReadBytes returns a file as Bytes does.
func ReadBytes(path string) ([]byte, error) { return fromFile(path, Bytes) }

// Decode is Text for what cannot be refused, such as the code in a repository. Bytes
// that are not UTF-8 stay, and so does a CR that ends no line for git.
func Decode(r io.Reader) (string, error) { return decode(r, MaxSize) }

// Bytes returns text as it was saved, for writing it back in the same way.
func Bytes(r io.Reader) ([]byte, error) { return readAll(r, MaxSize) }

func fromFile[T any](path string, read func(io.Reader) (T, error)) (content T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return content, err
	}
	defer f.Close()
	if content, err = read(f); err != nil {
		return content, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

func decode(r io.Reader, limit int) (string, error) {
	data, err := readAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

func strict(r io.Reader, limit int) (string, error) {
	text, err := decode(r, limit)
	if err != nil {
		return "", err
	}
	text = strings.ReplaceAll(text, "\r", "\n")
	number := 0
	for line := range strings.Lines(text) {
		// UTF-16 without its mark, and UTF-32, are full of NULs.
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", number)
		}
	}
	return text, nil
}

func readAll(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return data, nil
}

// Cut splits off as many whole characters as fit in size bytes.
func Cut(text string, size int) (front, rest string) {
	if len(text) <= size {
		return text, ""
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size], text[size:]
}

// Abridge cuts text as Cut does, and shows that it did.
func Abridge(text string, size int) string {
	if front, rest := Cut(text, size); rest != "" {
		return front + "…"
	}
	return text
}
