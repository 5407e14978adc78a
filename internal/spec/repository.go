package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// maxInstances is the most elements that one for_each may have.
const maxInstances = 10000

func (l *loader) loadRepositories() {
	defaults := template{Repository: Repository{Settings: DefaultSettings()}}
	b := l.single("defaults")
	b.override(&defaults)
	b.checkSecondReviewer(&defaults)
	b.close()
	l.workspace.Defaults = defaults.Repository

	type identity struct {
		account *Account
		name    string
	}
	seen := map[identity]hcl.Range{}
	notes := newNotes(l)
	for _, block := range l.blocks["repository"] {
		for _, t := range l.expand(block, defaults) {
			if t.Account == nil || t.Name == "" {
				continue
			}
			id := identity{t.Account, fold(t.Name)}
			if first, ok := seen[id]; ok {
				l.errorf(block.DefRange(), "Duplicate repository",
					"%s is already declared for account.%s at %s. Remove one of them, or give it another name or account.",
					t.Name, t.Account.Name, place(first))
				continue
			}
			seen[id] = block.DefRange()
			if t.IsPattern() {
				l.workspace.patterns = append(l.workspace.patterns, t)
			} else {
				notes.fill(t)
			}
			l.workspace.Repositories = append(l.workspace.Repositories, &t.Repository)
		}
	}
}

func (l *loader) expand(block *hclsyntax.Block, defaults template) []*template {
	var elements []namespace
	if !read(l.open(block, l.scope), "for_each", &elements, instances) && !misspells(block, "for_each") {
		return []*template{l.open(block, l.scope).repository(defaults)}
	}
	names := maps.Clone(l.scope)
	if len(elements) == 0 {
		// The block declares nothing, but its faults are still worth knowing.
		names["each"] = each(unavailable, unavailable)
		l.open(block, names).repository(defaults)
	}
	templates := make([]*template, len(elements))
	for i, element := range elements {
		names["each"] = element
		templates[i] = l.open(block, names).repository(defaults)
	}
	return templates
}

// misspells reports whether a block has a near miss for a setting.
func misspells(block *hclsyntax.Block, setting string) bool {
	for name := range block.Body.Attributes {
		if name != setting && suggest.Closest(name, []string{setting}) != "" {
			return true
		}
	}
	return false
}

func each(key, value func() (cty.Value, bool)) namespace {
	return namespace{"key": {name: "key", value: key}, "value": {name: "value", value: value}}
}

// instances returns what each means for every element of a for_each.
func instances(v cty.Value) ([]namespace, error) {
	switch t := v.Type(); {
	case t.IsTupleType(), t.IsListType():
		return nil, errors.New("expected a map or a set of strings, but found a list. Did you mean toset(...)?")
	case !v.CanIterateElements():
		return nil, mismatch(v, "a map or a set of strings")
	case v.LengthInt() > maxInstances:
		return nil, fmt.Errorf("it has %d elements, and the limit is %d", v.LengthInt(), maxInstances)
	}
	var elements []namespace
	for key, value := range v.Elements() {
		if key.IsNull() || key.Type() != cty.String {
			return nil, mismatch(key, "only strings in the set")
		}
		elements = append(elements, each(constant(key), constant(value)))
	}
	return elements, nil
}

// repository reads one instance of a block, on top of the defaults in t.
func (b *body) repository(t template) *template {
	defer b.close()
	t.File = b.block.TypeRange.Filename
	b.override(&t)
	if !t.hasAccount {
		t.Account = sole(b, "account", b.accounts)
	}
	if !t.hasReviewer {
		t.Reviewer = sole(b, "reviewer", b.reviewers)
	}
	b.checkSecondReviewer(&t)
	repeated := b.expression("for_each") != nil || b.names["each"] != nil
	hasPath := read(b, "path", &t.Path, refine(b.path))
	if t.Account == nil {
		read(b, "name", &t.Name, line)
		read(b, "except", &t.Except, listOf(line))
		return &t
	}

	kind := b.catalog.Accounts[t.Account.Type]
	if !read(b, "name", &t.Name, refine(kind.nameOrPattern)) {
		var err error
		t.Name, err = kind.nameOrPattern(nameOf(b.block))
		switch {
		case err != nil && repeated:
			b.missing("name", "Give each repository its name, as in name = each.key.")
		case err != nil:
			b.errorf(b.block.LabelRanges[0], "Invalid name", "%s", sentence(err))
		}
	}
	b.readExcept(&t, kind)
	switch {
	case kind.OnDisk && !hasPath:
		b.missing("path", `Say where the git repository is, as in path = "~/src/api".`)
	case !kind.OnDisk && hasPath:
		b.errorf(b.at("path"), "Unsupported path", "A %s account fetches from its server. Remove this setting.", t.Account.Type)
	}
	if len(t.Teams) > 0 && !kind.Teams {
		b.errorf(b.at("teams"), "Unsupported teams", "A %s account has no teams. Set teams = [] in this block.", t.Account.Type)
	}
	if len(t.Verdicts) > 0 && !kind.Verdicts {
		b.errorf(b.at("verdicts"), "Unsupported verdicts", "A %s account can only comment. Set verdicts = [] in this block.", t.Account.Type)
	}
	if t.Post == PostPending && !kind.Unsent {
		b.errorf(b.at("post"), "Unsupported post", `A %s account cannot leave a review unsent. Set post = "manual" in this block.`, t.Account.Type)
	}
	return &t
}

func (t AccountType) repositoryName(s string) (string, error) {
	if t.OnDisk {
		if !isName(s) {
			return "", fmt.Errorf(`%q is not a name for a repository on disk. Use one word, as in "api"`, s)
		}
		return fold(s), nil // no forge has a spelling of its own for it
	}
	if t.Nested && isNested(s) && !strings.HasSuffix(s, ".git") {
		return s, nil
	}
	// What people paste is a web address or a clone URL.
	segments := strings.FieldsFunc(strings.TrimSuffix(s, ".git"), func(r rune) bool { return r == '/' || r == ':' })
	first := max(0, len(segments)-2)
	if t.Nested {
		first = min(first, 1+slices.IndexFunc(segments, func(segment string) bool { return strings.Contains(segment, ".") }))
	}
	name := strings.Join(segments[first:], "/")
	switch {
	case !isNested(name):
		return "", fmt.Errorf(`%q is not of the form owner/name, as "acme/api" is`, s)
	case name != s:
		return "", fmt.Errorf("%q is not of the form owner/name. Did you mean %q?", s, name)
	}
	return s, nil
}
