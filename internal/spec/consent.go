package spec

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func (l *loader) loadConsents() {
	types := slices.Sorted(maps.Keys(l.catalog.Reviewers))
	for _, block := range l.blocks["consent"] {
		c := l.open(block, nil).consent()
		if name, _, _ := strings.Cut(c.Recipient, "@"); !slices.Contains(types, name) {
			l.warnf(block.LabelRanges[0], "Unknown recipient",
				"This consent covers nothing, as there is no reviewer of type %q. %s", name, advice(name, types))
		}
		l.workspace.Allow(c)
	}
}

func (b *body) consent() Consent {
	defer b.close()
	return Consent{
		Recipient:    fold(b.block.Labels[0]),
		Accounts:     b.literals("accounts", consentAccount, "octocat@github.com"),
		Repositories: b.literals("repositories", consentRepository, "github.com/acme/api"),
	}
}

// literals reads a list that is written out in full, so that no change elsewhere
// can extend it.
func (b *body) literals(name string, valid func(string) bool, example string) []string {
	const why = "Consent takes only a list of quoted strings, so that nothing can extend it by reference."
	expr := b.expression(name)
	if expr == nil {
		b.missing(name, fmt.Sprintf("List them, as in %s = [%q].", name, example))
		return nil
	}
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		b.errorf(expr.Range(), "Consent must be literal", "%s Write it as [%q].", why, example)
		return nil
	}
	var entries []string
	for _, element := range list.Exprs {
		if quoted, ok := element.(*hclsyntax.TemplateExpr); !ok || !quoted.IsStringLiteral() {
			b.errorf(element.Range(), "Consent must be literal", "%s Write it as %q.", why, example)
			continue
		}
		value, _ := element.Value(nil) // a literal has no faults
		entry := fold(value.AsString())
		if !valid(entry) {
			b.errorf(element.Range(), "Invalid "+name, "%q is not of the same form as %q. Consent takes no patterns, except host/owner/* for all the repositories of an owner.", entry, example)
		}
		entries = append(entries, entry)
	}
	return entries
}

func consentAccount(s string) bool {
	at := strings.LastIndexByte(s, '@')
	_, err := userOrEmail(s[:max(at, 0)])
	return err == nil && isHost(s[at+1:])
}

func consentRepository(s string) bool {
	host, name, _ := strings.Cut(s, "/")
	return host == onDisk && isName(name) || isHost(host) && (isNested(name) || isPattern(name) && path.Base(name) == "*")
}

func isHost(s string) bool {
	_, err := baseURL(s)
	return err == nil && !strings.Contains(s, "/")
}
