package setup

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/spec"
)

// A secretPlace says where a token or an API key is. At most one field is set.
type secretPlace struct{ env, file, command string }

// settings returns the three settings whose names start with prefix. It fails with
// refusal if the command holds the secret itself.
func (p secretPlace) settings(prefix string, refusal error) ([]spec.Setting, error) {
	argv, err := catalog.SplitCommand(p.command)
	if spec.CommandHoldsSecret(argv) {
		return nil, refusal
	}
	return []spec.Setting{
		{Name: prefix + "_env", Value: spec.String(p.env)},
		{Name: prefix + "_file", Value: spec.String(p.file)},
		{Name: prefix + "_command", Value: spec.Strings(argv)},
	}, err
}

// savedPath returns a typed path as the workspace should have it. A leading ~ stays.
func savedPath(path string) (string, error) {
	if path == "" || path[0] == '~' {
		return path, nil
	}
	return filepath.Abs(path)
}

// The labels of the places that askPlace asks about.
const (
	inFile     = "In a file"
	inCommand  = "A command prints it"
	inVariable = "In an environment variable (scheduled runs cannot see it)"
)

// askPlace asks for the file, command or variable that has the token or key of a
// service. For any other label it asks nothing.
func (s *Session) askPlace(ctx context.Context, label, service, noun string, check func(secretPlace) error) (secretPlace, error) {
	var place secretPlace
	var q question
	var field *string
	switch label {
	case inFile:
		q, field = question{"Which file?", fmt.Sprintf("The file must contain only the %s. For example: ~/.config/%s-%[1]s", noun, service)}, &place.file
	case inCommand:
		q, field = question{"Which command?", "For example: pass show " + service}, &place.command
	case inVariable:
		q, field = question{"Which variable?", "Its name, not its value."}, &place.env
	default:
		return place, nil
	}
	answer, err := s.input(ctx, q, "", func(answer string) error {
		*field = answer
		return check(place)
	})
	*field = answer
	return place, err
}
