package secrets

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// Certainty says how sure it is that a leak gives access to something.
type Certainty int

// The degrees of certainty.
const (
	Harmless Certainty = iota // a placeholder, an example, a fixture or a public value
	Possible
	Certain
)

// Purpose is what the text around a leak is for.
type Purpose int

// The purposes.
const (
	Production Purpose = iota
	Documentation
	Testing // also sample programs
)

// A Site is the place where a leak was found.
type Site struct {
	Purpose       Purpose
	Before, After string // the rest of the line on which the value starts
	Near          string // the file's path and the lines around the value
}

// Assess tells a credential from what only has the form of one. It serves to
// accuse an author. To mask, take every leak: hiding an example does no harm.
func (l Leak) Assess(site Site, now time.Time) Certainty {
	value := l.Value.Reveal()
	if l.Rule == privateKeyRule {
		return certainIf(site.Purpose != Testing && slices.ContainsFunc(strings.Split(value, "-----BEGIN"), holdsKey))
	}
	if l.isPublic(site) || isInEncodedData(value, site) {
		return Harmless
	}
	switch l.Rule {
	case "jwt", "jwt-base64":
		return certainIf(site.Purpose == Production && grantsAccess(value, now))
	case "curl-auth-header", "curl-auth-user", "hashicorp-tf-password", "kubernetes-secret-yaml", "nuget-config-password":
		return l.assessPassword(site)
	}
	switch {
	case isPlaceholder(value):
		return Harmless
	case l.hasIssuersMark():
		// Such a token works wherever it is pasted, unless it is for the issuer's test mode.
		testMode := containsAny(strings.ToLower(value), "_test_", "_test-", "-sandbox-")
		return certainIf(!isTooShort(value) && (site.Purpose == Production || !testMode))
	case isWords(value), !l.isNamedAsCredential(site), l.IsGuess() && site.Purpose != Production:
		return Harmless
	case l.IsGuess(), site.Purpose != Production:
		return Possible
	}
	return Certain
}

func certainIf(sure bool) Certainty {
	if sure {
		return Certain
	}
	return Harmless
}

// hasIssuersMark reports whether the value itself shows who issued it, as by a prefix.
func (l Leak) hasIssuersMark() bool {
	switch l.Rule {
	case "sourcegraph-access-token": // its old form is that of a commit
		return strings.HasPrefix(l.Value.Reveal(), "sgp_")
	case "vault-service-token": // its old form is that of a call, s.method
		return strings.HasPrefix(l.Value.Reveal(), "hvs.")
	}
	return !l.byName
}

// password returns the secret part of a login, of a header or of a YAML entry.
func (l Leak) password() string {
	value := l.Value.Reveal()
	switch l.Rule {
	case "kubernetes-secret-yaml":
		name, data, _ := strings.Cut(value, ":")
		if containsAny(strings.ToLower(name), "user", "host", "name", ".crt", ".pub") && !containsAny(strings.ToLower(name), "pass", "key", "token") {
			return ""
		}
		return decoded(strings.Trim(data, "\"'|>+- \t\r\n"))
	case "curl-auth-header", "curl-auth-user":
		// Some services take the token as the user's name, with no password or a fixed one.
		user, password, _ := strings.Cut(strings.Trim(decoded(value), `"'`), ":")
		switch {
		case password == user: // a default, such as guest:guest
			return ""
		case len(password) > 1 && password != "x-oauth-basic":
			value = password
		default:
			value = user
		}
	}
	return strings.Trim(value, `"'`)
}

// assessPassword judges a value that its place shows to be a password. A person may
// have chosen it, so it need not look random, except in an example or for a local server.
func (l Leak) assessPassword(site Site) Certainty {
	const minRandom = 16
	password := l.password()
	local := containsAny(site.Before+site.After, "localhost", "127.0.0.1")
	bearer := l.Rule == "curl-auth-header" && password == l.Value.Reveal() // a token, which nobody chooses
	switch {
	case site.Purpose == Testing, isReference(password), isPlaceholder(password), bearer && isWords(password):
		return Harmless
	case site.Purpose == Production && !local:
		return Certain
	case len(password) < minRandom, isWords(password), strings.Contains(password, "_test_"):
		return Harmless
	}
	return Possible
}

// decoded returns the text that a value encodes in base64, or else the value.
func decoded(value string) string {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	text := strings.TrimSpace(string(data))
	if err != nil || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return value
	}
	return text
}

var keyLine = lazy.Compile(`[A-Za-z0-9+/]{40,}`)

// holdsKey reports whether a private key's block has enough in it to be a key. The
// shortest, of Ed25519, takes 64 characters.
func holdsKey(block string) bool {
	block, _, _ = strings.Cut(block, "-----END")
	if kind, _, _ := strings.Cut(block, "\n"); !strings.Contains(strings.ToUpper(kind), "PRIVATE") {
		return false // a certificate, into which the match of an empty block has run
	}
	size := 0
	for _, line := range keyLine.Get().FindAllString(block, -1) {
		if !isPatterned(line) && !isWords(line) {
			size += len(line)
		}
	}
	// An example that is cut short keeps a line or two, which for most kinds is only a
	// header. MII starts every long key, and may follow the n of a \n.
	if containsAny(block, "...", "…") || strings.HasPrefix(strings.TrimPrefix(keyLine.Get().FindString(block), "n"), "MII") {
		return size > 160
	}
	return size >= 64
}

// grantsAccess reports whether a JSON Web Token is signed, has not expired, and is
// neither a well-known sample nor meant for browsers.
func grantsAccess(token string, now time.Time) bool {
	parts := strings.Split(decoded(token), ".")
	if len(parts) != 3 {
		return true // encoded once more, and found only by its start
	}
	var claims struct {
		Exp            float64
		Iss, Role, Sub string
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	_ = json.Unmarshal(payload, &claims) // a claim that cannot be read excuses nothing
	expired := claims.Exp > 0 && claims.Exp < float64(now.Unix())
	sample := claims.Sub == "1234567890" || claims.Iss == "supabase-demo"
	return parts[2] != "" && !isPlaceholder(parts[2]) && !expired && !sample && claims.Role != "anon"
}

const base64Letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// isInEncodedData reports whether a value is a chance part of a longer run of base64, such as a picture.
func isInEncodedData(value string, site Site) bool {
	const minRest = 32
	before := len(site.Before) - len(strings.TrimRight(site.Before, base64Letters))
	after := len(site.After) - len(strings.TrimLeft(site.After, base64Letters))
	return before > 0 && before+after >= minRest && strings.Trim(value, base64Letters) == ""
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
