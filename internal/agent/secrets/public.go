package secrets

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// publicPrefixes start the keys that their issuers make for use in a browser or an
// app, and other values that are meant to be seen.
var publicPrefixes = []string{
	"pk_live_", "pk_test_", "pk.ey", "phc_", "sb_publishable_", "pubkey-", "live_pub_", "test_pub_",
	"FLWPUBK", "NRJS-", "age1", "AAAAB3Nza", "AAAAC3Nza", "MIIBIjANBg", "MIGfMA0GCS", "MFkwEwYHKo",
	"sha1-", "sha256-", "sha384-", "sha512-",
}

// isPublic reports whether a leak is an identifier or a key that is made to be published.
func (l Leak) isPublic(site Site) bool {
	value, near := l.Value.Reveal(), strings.ToLower(site.Near)
	switch l.Rule {
	case "sendbird-access-id", "sumologic-access-id", "new-relic-user-api-id":
		return true
	case "aws-access-token": // a signed URL shows the key's id, and not its secret
		return strings.HasSuffix(site.Before, "Credential=") || strings.HasSuffix(site.Before, "AWSAccessKeyId=")
	case "twilio-api-key": // the key's id, which is the user's name of a login
		return site.Purpose != Production || strings.HasSuffix(site.Before, "/") || slices.Contains(nameBefore(site.Before), "sid")
	case "gcp-api-key": // Firebase and Maps hand theirs to every visitor
		return slices.Contains(nameBefore(site.Before), "public") || containsAny(near, "authdomain", "firebaseapp.com", "firebaseoptions", "firebase_api_key", "google-services.json",
			"googleservice-info.plist", "maps.googleapis.com/maps/api/js", "google.com/maps/embed", "android.geo.api_key")
	case "algolia-api-key", genericRule:
		search := containsAny(near, "docsearch", "algolia") && containsAny(near, "indexname", "index_name", "search_key", "search_api_key")
		if search && !containsAny(strings.ToLower(site.Before), "admin", "write", "secret", "token", "password") {
			return true
		}
	}
	return strings.HasSuffix(l.Rule, "-client-id") ||
		slices.ContainsFunc(publicPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}

// The words by which a name says what its value is.
var (
	secretWords = []string{"secret", "password", "passwd", "private", "credential", "creds"}
	accessWords = []string{"key", "keys", "apikey", "token", "tokens", "auth", "authorization", "access", "pat"}
	// These end the name of something that describes a credential, as in key_id.
	aboutWords = []string{
		"id", "ids", "sid", "uuid", "guid", "arn", "name", "names", "label", "type", "kind", "prefix", "header", "field",
		"version", "hash", "sha", "sha1", "sha256", "sha512", "md5", "checksum", "digest", "fingerprint", "thumbprint",
		"etag", "commit", "rev", "revision", "ref", "address", "addr", "contract", "mint", "path", "file", "url", "uri",
		"endpoint", "algorithm", "alg",
	}
	// These stand before "key" or "token" where it unlocks nothing, as in cache_key.
	otherUseWords = []string{
		"site", "cache", "idempotency", "page", "next", "pagination", "continuation", "cursor", "sync", "partition",
		"sort", "primary", "foreign", "row", "object", "storage", "translation", "message", "project", "issue", "routing",
		"dedup", "host", "gpg", "pgp", "websocket", "verify", "verification", "instrumentation",
	}
	openWords = []string{
		"public", "pub", "pubkey", "publickey", "publishable", "anon", "sitekey", "example", "sample", "dummy", "fake",
		"mock", "placeholder",
	}
)

var (
	assignedName = lazy.Compile(`([\w.-]+)(?::[ \t]*&?\w+[ \t]*=| (?:string|String)\b)?\W*$`)
	nameWord     = lazy.Compile(`[A-Z]?[a-z]+\d*|[A-Z]+\d*`)
	// notSecret matches an account on a blockchain, a file's name, and a date or a version.
	notSecret = lazy.Compile(`^0x[0-9a-fA-F]{40}$|\.(?:json|ya?ml|pem|txt|html|js|png|jpg|svg|com|org)$|^v?\d+[.-]\d+[.-]\d+\b`)
)

// nameBefore returns the words, in lower case, of the name to which a value is given.
func nameBefore(before string) []string {
	const maxName = 200
	match := assignedName.Get().FindStringSubmatch(before[max(len(before)-maxName, 0):])
	if match == nil {
		return nil
	}
	words := nameWord.Get().FindAllString(match[1], -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

func (l Leak) isNamedAsCredential(site Site) bool {
	value, words := l.Value.Reveal(), nameBefore(site.Before)
	name := strings.Join(words, " ")
	hasOneOf := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch last := len(words) - 1; {
	case notSecret.Get().MatchString(value):
		return false
	case last < 0: // the name is on the line above, if the rule asks for one
		return l.byName
	case hasOneOf(openWords), slices.Contains(aboutWords, words[last]) && !strings.HasSuffix(name, "secret id"):
		return false
	case containsAny(name, secretWords...):
		return true
	case last > 0 && slices.Contains(otherUseWords, words[last-1]):
		return false
	case name == "key": // mostly of a map or a list, where it is often a UUID
		return strings.Count(value, "-") != 4
	}
	return hasOneOf(accessWords) || strings.HasSuffix(name, "key") || strings.HasSuffix(name, "token")
}
