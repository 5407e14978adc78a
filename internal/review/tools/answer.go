package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	maxAnswer = 4 << 20 // bytes of printed output
	// maxRescan bounds the bytes that are read again after false starts, which
	// deep nesting would otherwise make quadratic.
	maxRescan = maxAnswer
)

var (
	objectStart = lazy.Compile(`\{\s*(?:"|'\w+'\s*:|(?:summary|findings)\s*:|//)`)
	reviewKey   = lazy.Compile(`(?i)["'](summary|findings)["']\s*:`)
)

// parseAnswer finds a submission in printed output, amid prose or in a fence.
// The last attempt at one decides, so that an example before a review that was
// cut off cannot pass for it. Errors never repeat the output.
func parseAnswer(text string) (Submission, error) {
	attempts, err := reviewsIn(text)
	if err != nil {
		return Submission{}, err
	}
	last, earlier := attempts[len(attempts)-1], attempts[:len(attempts)-1]
	if !json.Valid([]byte(last)) {
		return Submission{}, errors.New("the JSON is cut off or malformed")
	}
	s, err := decodeSubmission([]byte(last))
	if err != nil || len(s.Claims) > 0 {
		return s, err
	}
	// A clean review may be a quotation, within or after the real one.
	for _, attempt := range earlier {
		if other, err := decodeSubmission([]byte(attempt)); !json.Valid([]byte(attempt)) || err == nil && len(other.Claims) > 0 {
			return Submission{}, errors.New("it holds several reviews that disagree")
		}
	}
	return s, nil
}

// reviewsIn returns the one or more JSON objects in text that look like a review,
// whole or as far as they can be read.
func reviewsIn(text string) ([]string, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	if len(text) > maxAnswer {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxAnswer>>20)
	}
	if review, ok := wholeAnswer(text); ok {
		return []string{review}, nil
	}
	var attempts []string
	rescanned := 0
	for at := objectStart.Get().FindStringIndex(text); at != nil; at = objectStart.Get().FindStringIndex(text) {
		text = text[at[0]:]
		object, err := leadingObject(text)
		size := len(object)
		if err != nil {
			repaired, read, ok := repairJSON(text)
			if size = max(size, read); ok {
				object, size, err = repaired, read, nil
			}
		}
		if isReview(object, err) {
			attempts = append(attempts, object)
		}
		if err == nil {
			text = text[size:]
			continue
		}
		text = text[1:]
		if rescanned += size; rescanned > maxRescan {
			return nil, errors.New("the JSON is malformed")
		}
	}
	if len(attempts) == 0 {
		return nil, errors.New("it holds no JSON object with `summary` and `findings`")
	}
	return attempts, nil
}

// wholeAnswer returns the review in output that is one JSON string, or only a list of findings.
func wholeAnswer(text string) (review string, ok bool) {
	if _, ok := reviewObject([]byte(text)); ok {
		return text, true
	}
	list, ok := wholeJSON(text)
	if !ok || list[0] != '[' {
		return "", false
	}
	review = `{"findings":` + list + `}`
	s, err := decodeSubmission([]byte(review))
	return review, err == nil && s.Claims[0].Path != ""
}

// leadingObject returns the JSON value that text starts with, or else the part
// of it that could be read.
func leadingObject(text string) (string, error) {
	var object json.RawMessage
	err := json.NewDecoder(strings.NewReader(text)).Decode(&object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return text[:syntax.Offset], err
	}
	if err != nil {
		return text, err
	}
	return text[:len(object)], nil
}

// isReview judges what leadingObject returned.
func isReview(object string, err error) bool {
	if err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF) || reviewKey.Get().MatchString(object)
	}
	_, ok := reviewObject([]byte(object))
	return ok
}
