package secrets

import (
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// markers show that a value is made up. Each is too long to turn up in a key by chance.
var markers = []string{
	"example", "placeholder", "redacted", "changeme", "change_me", "change-me", "replaceme", "replace_me",
	"replace-me", "notareal", "not_a_real", "not-a-real", "xxxxxxxx", "********", "...",
}

// documented are short parts of the sample keys in the manuals of GitHub, Stripe, Slack,
// Google and Telegram, and of the keys that the Azure emulators have in every installation.
var documented = []string{
	"16C7e42F292c", "1B4a2e778383", "4eC39HqLyjWD", "BQokikJOvBiI", "pdFZKVeTuE8s", "DaGmWKa4JsXZ", "AAHdqTcvCH1v",
	"Eby8vdM02xNO", "C2y6yDjf5/R+",
}

var (
	// fillerWord matches what people write in the place of a credential.
	fillerWord = lazy.Compile(`your|here|token|secret|password|passwd|pass|access|personal|private|insert|enter|value|` +
		`dummy|fake|mock|test|sample|invalid|valid|random|some|this|user|admin|key|api|foo|bar|baz|deadbeef|qwerty`)
	segment = lazy.Compile(`[A-Za-z0-9]+`)
	// plainWord matches a whole segment that is one word.
	plainWord = lazy.Compile(`^(?:[A-Za-z][a-z]{1,9}|[A-Z]{2,10})$`)
	// joinedWords matches a segment such as "maxRetries2" or "oauth2Client".
	joinedWords = lazy.Compile(`^(?:[a-z]+|[A-Z]+)?\d{0,4}(?:[A-Z]{1,5}[a-z]{2,}\d{0,3}|To|Id|Of|By|In|Is|[vV]\d)*[A-Z]{0,5}$`)
	consonants  = lazy.Compile(`[b-df-hj-np-tv-xz]{6}`)
	reference   = lazy.Compile("^$|^[$<\\[{%`]|\\$[{(]|\\{\\{|^[A-Z]+(?:_[A-Z0-9]+)+$")
)

// isReference reports whether a value stands for one that is given elsewhere, as in $TOKEN or <password>.
func isReference(value string) bool { return reference.Get().MatchString(value) }

// isPlaceholder reports whether a person made a value up, or copied it from a manual.
func isPlaceholder(value string) bool {
	return containsAny(strings.ToLower(value), markers...) || containsAny(value, documented...) || isPatterned(value)
}

// isPatterned reports whether most of a value follows a pattern, and the rest is too little to be a secret.
func isPatterned(value string) bool {
	const enoughForASecret = 20
	unexpected, all := countUnexpected(value)
	return unexpected < enoughForASecret && unexpected*5 <= all*2
}

// isTooShort reports whether a token has less in it than any issuer puts in one.
func isTooShort(token string) bool {
	const shortest = 9
	unexpected, _ := countUnexpected(token)
	return unexpected < shortest
}

// countUnexpected counts the letters and digits of a value, and those of them that
// are in no word, repeat, or run such as 1234 or a1b2c3.
func countUnexpected(value string) (unexpected, all int) {
	var letters []byte
	var expected []bool
	for _, part := range segment.Get().FindAllString(value, -1) {
		word := plainWord.Get().MatchString(part)
		for _, c := range []byte(strings.ToLower(part)) {
			letters, expected = append(letters, c), append(expected, word)
		}
	}
	text := string(letters)
	for _, at := range fillerWord.Get().FindAllStringIndex(text, -1) {
		for i := at[0]; i < at[1]; i++ {
			expected[i] = true
		}
	}
	seen := map[string]bool{}
	for i := range text {
		last3 := text[max(i-2, 0) : i+1]
		if !expected[i] && !seen[last3] && !continuesRun(last3) {
			unexpected++
		}
		seen[last3] = true
	}
	return unexpected, len(text)
}

// continuesRun reports whether the last of up to three characters repeats the one
// before it, or follows either of the others in the alphabet.
func continuesRun(text string) bool {
	n := len(text) - 1
	return n > 0 && (text[n] == text[n-1] || text[n] == text[n-1]+1 || text[n] == text[0]+1)
}

// isWords reports whether a value reads as a name in code or as a phrase, such as
// "settings.oauth2ClientKey" or "prod-eu-signing-v2".
func isWords(value string) bool {
	const short = 4 // an abbreviation or a number, which may be anything
	words, other := 0, 0
	for _, part := range segment.Get().FindAllString(value, -1) {
		switch {
		case joinedWords.Get().MatchString(part) && isPronounceable(part):
			words += len(part)
		case len(part) > short:
			return false
		default:
			other += len(part)
		}
	}
	return words > other
}

func isPronounceable(text string) bool {
	vowels := 0
	for _, r := range text {
		if strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			vowels++
		}
	}
	return vowels*5 >= len(text) && !consonants.Get().MatchString(text)
}
