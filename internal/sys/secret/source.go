package secret

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// commandTimeout leaves time to unlock a password manager.
const commandTimeout = 2 * time.Minute

// A Source says where a credential is. At most one of Env, File and Command is set.
type Source struct {
	Env     string
	File    string
	Command []string
	Dir     string // where Command runs
}

// A Getter returns a credential. Only the first call does any work.
type Getter func(ctx context.Context) (Value, error)

// IsZero reports whether the source names no place.
func (s Source) IsZero() bool {
	return s.Env == "" && s.File == "" && len(s.Command) == 0
}

func (s Source) String() string {
	switch {
	case s.Env != "":
		return "the variable " + s.Env
	case s.File != "":
		return "the file " + s.File
	default:
		return "the output of " + s.Command[0]
	}
}

// Read gets the credential. Its errors never hold any of it.
func (s Source) Read(ctx context.Context) (Value, error) {
	if s.IsZero() {
		return Value{}, errors.New("no place is named for the credential")
	}
	text, err := s.read(ctx)
	if err != nil {
		return Value{}, fmt.Errorf("read %s: %w", s, err)
	}
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return Value{}, fmt.Errorf("%s is empty or not set", s)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return Value{}, fmt.Errorf("%s holds more than one word; it must be the credential alone", s)
	}
	return New(text), nil
}

func (s Source) read(ctx context.Context) (string, error) {
	switch {
	case s.Env != "":
		return os.Getenv(s.Env), nil
	case s.File != "":
		return textfile.Read(s.File)
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	out, err := proc.Output(ctx, proc.Command{Argv: s.Command, Dir: s.Dir, Env: os.Environ(), Interactive: true})
	if err != nil {
		return "", err
	}
	return textfile.Decode(bytes.NewReader(out))
}

// A Keyring fetches each credential when it is first needed, and knows all that
// it has fetched, so that they can be kept out of text.
type Keyring struct {
	mu     sync.Mutex
	values []Value
}

// Getter returns a Getter that calls fetch once.
func (k *Keyring) Getter(fetch func(context.Context) (Value, error)) Getter {
	var once sync.Once
	var value Value
	var err error
	return func(ctx context.Context) (Value, error) {
		once.Do(func() {
			// One at a time, as each may ask something at the terminal.
			k.mu.Lock()
			defer k.mu.Unlock()
			if value, err = fetch(ctx); err == nil {
				k.values = append(k.values, value)
			}
		})
		return value, err
	}
}

// Values returns the credentials fetched so far.
func (k *Keyring) Values() []Value {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.values)
}
