package openmergelens

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mergelens/mergelens/internal/spec"
)

func (h *Home) chooseReviewer(catalog spec.Catalog) error {
	command := h.config.ReviewerCommand
	argv, err := splitCommand(command)
	if err != nil {
		return err
	}
	r := spec.Reviewer{Name: "main", Timeout: time.Duration(h.config.ReviewTimeoutMs) * time.Millisecond}
	switch start := fold(strings.Join(argv[:min(2, len(argv))], " ")); {
	case strings.Contains(command, "{{mcp_config}}") && strings.Contains(command, "{{mcp_tool}}"):
		r.Type, r.Command, r.Protocol = "command", argv, spec.OpenMergeLens
	case (start == "claude -p" || start == "codex exec") && !strings.Contains(command, "{{mcp_"):
		r.Type = fold(argv[0])
	default:
		return errors.New("reviewerCommand must begin with `claude -p` or `codex exec`, or hold both {{mcp_config}} and {{mcp_tool}}")
	}
	if spec.CommandHoldsSecret(r.Command) {
		return errors.New("reviewerCommand holds what looks like a secret, and a workspace never does; " +
			"let the program read it from a file or a keychain, take it out of the command, and import again")
	}
	kind := catalog.Reviewers[r.Type]
	if r.Model = strings.TrimSpace(h.config.Model.ID); r.Model != "" && !kind.Model {
		h.skip("the model %q: a %s reviewer takes none", r.Model, r.Type)
		r.Model = ""
	}
	if r.Effort = fold(h.config.Model.ReasoningEffort); r.Effort != "" && !slices.Contains(kind.Efforts, r.Effort) {
		h.skip("the effort %q: a %s reviewer does not take it", r.Effort, r.Type)
		r.Effort = ""
	}
	h.reviewer = r
	return nil
}

// splitCommand parts a command line as OpenMergeLens does, which is not as a
// shell would: most backslashes stay, for the sake of Windows paths.
func splitCommand(command string) ([]string, error) {
	var (
		argv  []string
		arg   []rune // nil between arguments
		quote rune
	)
	text := []rune(command + " ")
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && escapes(text[i+1:], quote):
			i++
			arg = append(arg, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && isQuote(c):
			quote, arg = c, append([]rune{}, arg...)
		case quote != 0 || !unicode.IsSpace(c):
			arg = append(arg, c)
		case arg != nil:
			argv, arg = append(argv, string(arg)), nil
		}
	}
	if quote != 0 {
		return nil, errors.New("reviewerCommand has a quote that is not closed")
	}
	return argv, nil
}

// escapes reports whether a backslash escapes the start of rest, whose last space
// is not the command's own.
func escapes(rest []rune, quote rune) bool {
	if len(rest) < 2 {
		return false
	}
	endsArgument := rest[0] == quote && unicode.IsSpace(rest[1])
	return !endsArgument && (isQuote(rest[0]) || unicode.IsSpace(rest[0]))
}

func isQuote(c rune) bool { return c == '"' || c == '\'' }
