package child

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// maxMessage is the most characters that an error has.
const maxMessage = 600

// APIError returns the error for a call of the model that failed with an HTTP
// status. login says how to log in to the program.
func APIError(status int, message, login string) error {
	switch {
	case status == http.StatusPaymentRequired || OutOfCredit(message):
		return NeedsUser("out of credit, or at a spending limit (%s); check the account's billing", message)
	case regexp.MustCompile(`organization has been disabled|disabled organization`).MatchString(message): // the API's words, and Claude Code's
		return NeedsUser("the account is disabled (%s); %s", message, login)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return NeedsUser("not logged in, or the credential was refused (%s); %s", message, login)
	case status == http.StatusNotFound:
		return NeedsUser("no such model or endpoint (%s); check the reviewer's model", message)
	case status == http.StatusTooManyRequests:
		return Later("rate-limited (%s)", message)
	case status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		return Later("the model is overloaded or down (%s)", message)
	}
	return errors.New(message)
}

// OutOfCredit reports whether the words or codes of an error say that an account cannot
// pay. Vendors send these with the status of a rate limit, or of a bad request.
func OutOfCredit(message string) bool {
	return regexp.MustCompile(`(?i)insufficient_quota|credit[ _]balance|_spend_limit_(exceeded|reached)|organization_usage_limit_exceeded|` +
		`(specified|reached your) (workspace )?API usage limits`).MatchString(message)
}

// RefusedOpening is the error for a request that was refused before any reply. Such a
// request holds nothing of the pull request, so the account or a setting is at fault.
func RefusedOpening(err error, advice string) error {
	if _, explained := errors.AsType[*reviewers.UnavailableError](err); explained {
		return err
	}
	return NeedsUser("the request was refused (%v); %s", err, advice)
}

// NeedsUser says that the reviewer is unavailable until the user acts.
func NeedsUser(format string, args ...any) *reviewers.UnavailableError {
	return &reviewers.UnavailableError{Reason: fmt.Sprintf(format, args...), NeedsUser: true}
}

// Unavailable is for the error of Reviewer.Check, whose every failure leaves the
// reviewer unavailable.
func Unavailable(err error) error {
	if _, ok := errors.AsType[*reviewers.UnavailableError](err); err != nil && !ok {
		return NeedsUser("%v", err)
	}
	return err
}

// Later says that the reviewer is unavailable for a while.
func Later(format string, args ...any) *reviewers.UnavailableError {
	return &reviewers.UnavailableError{Reason: fmt.Sprintf(format, args...) + "; try again later"}
}

// Report turns the outcome of a program's pass into the error of Reviewer.Run:
// the cause if ctx is done, or else one short line without secrets.
func Report(ctx context.Context, program string, err error, secrets ...secret.Value) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, reviewers.ErrOverBudget) {
		return fmt.Errorf("%s: %w", program, reviewers.ErrOverBudget)
	}
	message := shorten(secret.Redact(program+": "+err.Error(), secrets...))
	if unavailable, ok := errors.AsType[*reviewers.UnavailableError](err); ok {
		return &reviewers.UnavailableError{Reason: message, Until: unavailable.Until, NeedsUser: unavailable.NeedsUser}
	}
	return errors.New(message)
}

// shorten keeps both ends, which hold the cause and the next step.
func shorten(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) <= maxMessage {
		return string(line)
	}
	return string(line[:maxMessage/2]) + "…" + string(line[len(line)-maxMessage/2+1:])
}
