package pr

import (
	"slices"
	"strings"
	"unicode"
)

// Categories returns those that the prompts and the rules give to findings. A user's
// prompt may name others.
func Categories() []string {
	return []string{
		"correctness", "security", "reliability", "performance", "tests", "documentation", "style",
		"build", "lint", LayerViolation, NamingConvention, DesignPattern, CircularDependency,
	}
}

// NormalCategory returns the one spelling of a category: "Code-Style" gives "style".
func NormalCategory(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	switch name := strings.Join(words, "_"); name {
	case "code_style", "coding_style", "styling", "stylistic":
		return "style"
	case "test", "testing":
		return "tests"
	case "doc", "docs":
		return "documentation"
	case "perf":
		return "performance"
	case "linter", "linting":
		return "lint"
	default:
		return name
	}
}

// broaderCategory returns the one of Categories that covers a word which models use in its place.
func broaderCategory(name string) string {
	switch name {
	case "formatting", "format", "naming", "readability", "convention", "conventions", "cosmetic", "nit", "nitpick":
		return "style"
	case "coverage", "test_coverage", "test_quality", "missing_tests":
		return "tests"
	case "comment", "comments":
		return "documentation"
	case "efficiency":
		return "performance"
	case "bug", "logic":
		return "correctness"
	case "robustness", "error_handling":
		return "reliability"
	default:
		return name
	}
}

// IsOf reports whether the claim's category is among some, which are in their normal
// spelling. A claim with several, as in "style, security", needs all of them there.
func (c Claim) IsOf(categories []string) bool {
	parts := strings.FieldsFunc(c.Category, func(r rune) bool { return strings.ContainsRune(",;/|&+", r) })
	isOther := func(part string) bool {
		name := NormalCategory(part)
		return !slices.Contains(categories, name) && !slices.Contains(categories, broaderCategory(name))
	}
	return !isOther(c.Category) || len(parts) > 1 && !slices.ContainsFunc(parts, isOther)
}
