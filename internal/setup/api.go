package setup

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/spec"
)

// A Server says how to reach an API reviewer. What is empty stays as it is.
type Server struct {
	BaseURL, ContextTokens      string
	KeyEnv, KeyFile, KeyCommand string
}

var errKeyInWorkspace = errors.New("that holds the key itself, and a workspace never holds a secret; " +
	"save it in a file that only you can read and name that, or give a command that fetches it, such as `pass show NAME`")

func (s *Session) isAPI(typeName string) bool { return s.types.Reviewers[typeName].API != nil }

// apiOffers contacts no server, as the user has chosen none yet.
func (s *Session) apiOffers() []offer {
	return each(keep(slices.Sorted(maps.Keys(s.types.Reviewers)), s.isAPI), func(name string) offer {
		if variable := s.types.Reviewers[name].API.KeyVariable; os.Getenv(variable) != "" {
			return offer{name: name, status: variable + " is set"}
		}
		return offer{name: name}
	})
}

// serverSettings drops the old key along with the old server, unless it is named again.
func (s *Session) serverSettings(name string, server Server) ([]spec.Setting, error) {
	settings := tuning("base_url", server.BaseURL)
	if tokens, err := strconv.Atoi(strings.TrimSpace(server.ContextTokens)); err == nil {
		settings = append(settings, spec.Setting{Name: "context_tokens", Value: spec.Scalar(tokens)})
	} else {
		settings = append(settings, tuning("context_tokens", server.ContextTokens)...)
	}
	if server.KeyEnv+server.KeyFile+server.KeyCommand == "" && !s.movesHost(s.reviewer(name), server.BaseURL) {
		return settings, nil
	}
	if spec.HoldsSecret(server.KeyFile) || spec.HoldsSecret(server.KeyEnv) {
		return nil, errKeyInWorkspace
	}
	file, pathErr := savedPath(server.KeyFile)
	key, err := secretPlace{server.KeyEnv, file, server.KeyCommand}.settings("api_key", errKeyInWorkspace)
	return append(settings, key...), cmp.Or(err, pathErr)
}

func (s *Session) movesHost(old *spec.Reviewer, url string) bool {
	if url == "" || old == nil || old.BaseURL == nil {
		return false
	}
	if fold(url) == byDefault {
		url = s.types.Reviewers[old.Type].API.BaseURL
	}
	return !strings.HasPrefix(fold(url)+"/", old.BaseURL.Scheme+"://"+old.BaseURL.Host+"/")
}

// askAPI asks all about an API reviewer, and tries the answers.
func (s *Session) askAPI(ctx context.Context, name, typeName string) error {
	api := s.types.Reviewers[typeName].API
	url, model, tokens := api.BaseURL, "", api.ContextTokens
	if old := s.reviewer(name); old != nil && old.Type == typeName {
		url, model, tokens = old.BaseURL.String(), old.Model, old.ContextTokens
	}
	url, err := s.input(ctx, question{"Where is the API?", "Plain http works only on this machine."}, url, anything)
	if err != nil {
		return err
	}
	if model, err = s.askAPIModel(ctx, model); err != nil {
		return err
	}
	q := question{"How many tokens does its context hold?", "A larger change is read in parts."}
	size, err := s.input(ctx, q, strconv.Itoa(tokens), anything)
	if err != nil {
		return err
	}
	server := Server{BaseURL: orDefault(url, api.BaseURL), ContextTokens: orDefault(size, strconv.Itoa(api.ContextTokens))}
	settings, err := s.serverSettings(name, server)
	if err != nil {
		return err
	}
	if err := s.setReviewer(name, typeName, append(tuning("model", model), settings...)...); err != nil {
		return err
	}
	if err := s.askKey(ctx, s.reviewer(name)); err != nil {
		return err
	}
	if err := s.tryAPI(ctx, s.reviewer(name)); err != nil {
		return err
	}
	return s.askEffort(ctx, s.reviewer(name))
}

// orDefault keeps a usual value out of the workspace.
func orDefault(value, usual string) string {
	if value == usual {
		return byDefault
	}
	return value
}

func (s *Session) askAPIModel(ctx context.Context, current string) (string, error) {
	return s.input(ctx, question{"Which model?", "Use the name that the server uses. The model must support tool calls."}, current, anything)
}

func (s *Session) askKey(ctx context.Context, r *spec.Reviewer) error {
	asItIs := "It needs none"
	if !r.Key.IsZero() {
		asItIs = "In " + r.Key.String()
	}
	q := question{"Where is the API key?", "Only its location is saved, never the key."}
	label, err := choose(ctx, s, q, asItIs, named(asItIs, inFile, inCommand, inVariable)...)
	if err != nil || label == asItIs {
		return err
	}
	place, err := s.askPlace(ctx, label, r.Type, "key", func(secretPlace) error { return nil })
	if err != nil {
		return err
	}
	settings, err := s.serverSettings(r.Name, Server{KeyEnv: place.env, KeyFile: place.file, KeyCommand: place.command})
	if err != nil {
		return err
	}
	return s.set("reviewer", r.Name, settings...)
}

// tryAPI fails if the server does not answer as it should, unless the user insists.
func (s *Session) tryAPI(ctx context.Context, r *spec.Reviewer) error {
	problem := s.check(ctx, r).err
	if problem == nil {
		return nil
	}
	s.out.Warning(problem.Error())
	anyway, err := s.confirm(ctx, question{title: "It cannot review yet."}, false, "Use it anyway", "Answer again")
	if err != nil || anyway {
		return err
	}
	return errors.New("the reviewer was not set; correct your answers and try again")
}
