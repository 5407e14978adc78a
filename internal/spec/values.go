package spec

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const day = 24 * time.Hour

// primitive converts v, which is described as want if that fails.
func primitive(v cty.Value, t cty.Type, want string) (cty.Value, error) {
	converted, err := convert.Convert(v, t)
	if err != nil || converted.IsNull() {
		return cty.NilVal, mismatch(v, want)
	}
	return converted, nil
}

func mismatch(v cty.Value, want string) error {
	if v.IsNull() {
		return fmt.Errorf("expected %s, but found null", want)
	}
	found := strings.Replace(v.Type().FriendlyName(), "tuple", "list", 1)
	return fmt.Errorf("expected %s, but found a value of type %s", want, found)
}

func verbatim(v cty.Value) (string, error) {
	v, err := primitive(v, cty.String, "a string")
	if err != nil {
		return "", err
	}
	return v.AsString(), nil
}

// prose is any text, without the space around it.
func prose(v cty.Value) (string, error) {
	s, err := verbatim(v)
	return strings.TrimSpace(s), err
}

// line is prose of one line that is not empty.
func line(v cty.Value) (string, error) {
	s, err := prose(v)
	switch {
	case err != nil:
		return "", err
	case s == "":
		return "", errors.New("an empty string is not allowed here")
	case strings.ContainsFunc(s, unicode.IsControl):
		return "", errors.New(`expected one line without control characters. Write a backslash as \\`)
	}
	return s, nil
}

// refine makes a parser of a function that checks a line.
func refine[T any](check func(string) (T, error)) parser[T] {
	return func(v cty.Value) (T, error) {
		s, err := line(v)
		if err != nil {
			var zero T
			return zero, err
		}
		return check(s)
	}
}

func foldedLine(v cty.Value) (string, error) {
	s, err := line(v)
	return fold(s), err
}

func boolean(v cty.Value) (bool, error) {
	if s, err := prose(v); err == nil {
		v = cty.StringVal(fold(s))
	}
	v, err := primitive(v, cty.Bool, "true or false")
	return err == nil && v.True(), err
}

func atLeast(least int) parser[int] {
	return func(v cty.Value) (int, error) {
		v, err := primitive(v, cty.Number, "a whole number")
		if err != nil {
			return 0, err
		}
		n, accuracy := v.AsBigFloat().Int64()
		if accuracy != big.Exact || n < int64(least) || n > math.MaxInt32 {
			return 0, fmt.Errorf("expected a whole number from %d to %d", least, math.MaxInt32)
		}
		return int(n), nil
	}
}

func oneOf[T ~string](choices ...T) parser[T] {
	return refine(func(s string) (T, error) {
		if choice := T(fold(s)); slices.Contains(choices, choice) {
			return choice, nil
		}
		names := mapped(choices, func(choice T) string { return string(choice) })
		return "", fmt.Errorf("%q is not allowed here. %s", s, advice(s, names))
	})
}

// listOf parses every element, and names the fault of each.
func listOf[T any](parse parser[T]) parser[[]T] {
	return func(v cty.Value) ([]T, error) {
		if t := v.Type(); !t.IsTupleType() && !t.IsListType() && !t.IsSetType() {
			return nil, mismatch(v, `a list such as ["a", "b"]`)
		}
		var list []T
		var errs []error
		for _, element := range v.AsValueSlice() {
			parsed, err := parse(element)
			list, errs = append(list, parsed), append(errs, err)
		}
		return list, errors.Join(errs...)
	}
}

// ParseDuration reads Go's syntax, after an optional number of days.
func ParseDuration(s string) (time.Duration, error) {
	if d, err := durationOrZero(s); err == nil && d > 0 {
		return d, nil
	}
	return 0, fmt.Errorf(`%q is not a duration above zero, such as "90s", "30m", "12h" or "30d"`, s)
}

func durationOrZero(s string) (time.Duration, error) {
	invalid := fmt.Errorf(`%q is not a duration, such as "90s", "20m", "2h" or "0"`, s)
	text := strings.ReplaceAll(fold(s), " ", "")
	var total time.Duration
	if count, rest, ok := strings.Cut(text, "d"); ok {
		days, err := strconv.ParseFloat(count, 64)
		if err != nil || !(days >= 0 && days < float64(math.MaxInt64/day)) {
			return 0, invalid
		}
		total, text = time.Duration(days*float64(day)), rest
	}
	if text != "" {
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return 0, invalid
		}
		total += d
	}
	if total < 0 {
		return 0, invalid
	}
	return total, nil
}

// path is a place on disk, made absolute.
func (l *loader) path(s string) (string, error) {
	return Resolve(l.workspace.Dir, s)
}

// argv is a program and its arguments. A program given by a path is made
// absolute, since it may run in another folder.
func (l *loader) argv(v cty.Value) ([]string, error) {
	argv, err := listOf(verbatim)(v)
	if err != nil {
		return nil, err
	}
	if len(argv) == 0 || strings.TrimSpace(argv[0]) == "" {
		return nil, errors.New("the list must start with the program to run")
	}
	argv[0] = strings.TrimSpace(argv[0])
	if tokenPattern.Get().FindString(argv[0]) == argv[0] {
		return nil, secretError("this looks like a credential, not a program. A workspace says only where to get one; if this file was shared, revoke it")
	}
	if strings.Contains(filepath.ToSlash(argv[0]), "/") {
		argv[0], err = l.path(argv[0])
	}
	return argv, err
}

// isName reports whether s is safe as one segment of an address or a path.
func isName(s string) bool {
	return strings.Trim(s, ".") != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("._-", r)
	})
}

// isNested reports whether s has the form owner/name, with one owner or more.
func isNested(s string) bool {
	segments := strings.Split(s, "/")
	return len(segments) > 1 && !slices.ContainsFunc(segments, func(segment string) bool { return !isName(segment) })
}

func variableName(s string) (string, error) {
	invalid := strings.ContainsFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if invalid || unicode.IsDigit(rune(s[0])) || tokenPattern.Get().MatchString(s) {
		return "", secretError(`expected the name of an environment variable, such as "MY_VARIABLE", without $ and ` +
			"not its value. A workspace never holds a secret: if this is one and the file was shared, revoke it")
	}
	return s, nil
}
