package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// HCL returns the block as AddConsent writes it, with a final newline.
func (c Consent) HCL() string {
	repositories := strings.Join(quoted(c.Repositories), ", ")
	if len(c.Repositories) > 1 {
		repositories = "\n" + listLines(c.Repositories) + "  "
	}
	return string(hclwrite.Format(fmt.Appendf(nil, "consent %s {\n  accounts = [%s]\n  repositories = [%s]\n}\n",
		quote(c.Recipient), strings.Join(quoted(c.Accounts), ", "), repositories)))
}

// AddConsent writes the grants into w's files, and returns those that changed.
// Each repository goes into the file that declares it, so a private name stays
// in a private file. Load the workspace again to see the result.
func AddConsent(w *Workspace, grants []Consent) (files []string, err error) {
	e, err := Edit(w.Path, Catalog{}, Variables{})
	if err != nil {
		return nil, err
	}
	if err := e.Grant(w, grants); err != nil {
		return nil, err
	}
	return e.write() // w has loaded, and consent depends on nothing else
}

// Grant is [AddConsent] in memory. w is what the editor now loads as.
func (e *Editor) Grant(w *Workspace, grants []Consent) error {
	for _, grant := range grants {
		grant = Consent{fold(grant.Recipient), foldAll(grant.Accounts), foldAll(grant.Repositories)}
		parts, err := w.split(grant)
		if err != nil {
			return err
		}
		for file, part := range parts {
			d, err := e.open(file)
			if err != nil {
				return err
			}
			if err := d.addConsent(part, grant.Accounts); err != nil {
				return err
			}
		}
	}
	return nil
}

// Withdraw takes some repositories of one account out of the consent of every
// recipient but those to keep. Other accounts' consent stays as it is.
func (e *Editor) Withdraw(account string, addresses []string, keep ...string) error {
	for i := range e.files {
		d := &e.files[i].document
		var l loader
		var others []Consent
		for _, block := range slices.Backward(d.blocks("consent")) {
			c := l.open(block, nil).consent()
			if err := l.err(); err != nil {
				return err
			}
			left := without(c.Repositories, addresses)
			if slices.Contains(keep, c.Recipient) || !slices.Contains(c.Accounts, account) || len(left) == len(c.Repositories) {
				continue
			}
			if accounts := without(c.Accounts, []string{account}); len(accounts) > 0 {
				others = append(others, Consent{c.Recipient, accounts, without(c.Repositories, left)})
			}
			d.revoke(block, addresses, len(left) == 0)
		}
		for _, c := range others {
			d.append(c.HCL())
		}
	}
	return nil
}

// revoke removes addresses from a consent block, or else the whole block.
func (d *document) revoke(block *hclsyntax.Block, addresses []string, whole bool) {
	if whole {
		d.cut(block.Range().Start.Byte, block.Range().End.Byte)
		return
	}
	entries, _ := hcl.ExprList(block.Body.Attributes["repositories"].Expr) // it has been read as a list
	for _, entry := range slices.Backward(entries) {
		if value, _ := entry.Value(nil); slices.Contains(addresses, fold(value.AsString())) {
			d.cutElement(entry.Range())
		}
	}
}

// split returns, for each file, the part of grant that its repositories lack.
func (w *Workspace) split(grant Consent) (map[string]Consent, error) {
	blocks := map[string][]*Repository{} // by address
	for _, repo := range w.Repositories {
		if address := repo.Address().Fold().String(); !repo.IsPattern() {
			blocks[address] = append(blocks[address], repo)
		}
	}
	parts := map[string]Consent{}
	for _, address := range grant.Repositories {
		repos := w.granted(grant.Accounts, address, blocks[address])
		if len(repos) == 0 {
			return nil, fmt.Errorf("the workspace does not declare %s for %s; add a repository block first",
				address, strings.Join(grant.Accounts, " or "))
		}
		for _, repo := range repos {
			if _, covered := w.ConsentFor(grant.Recipient, repo); !covered {
				part := parts[repo.File]
				parts[repo.File] = Consent{grant.Recipient, append(part.Accounts, repo.Account.String()), append(part.Repositories, address)}
			}
		}
	}
	for file, part := range parts {
		parts[file] = Consent{part.Recipient, foldAll(part.Accounts), foldAll(part.Repositories)}
	}
	return parts, nil
}

// granted returns what an address means to each of some accounts, given the blocks that
// have that very address.
func (w *Workspace) granted(accounts []string, address string, blocks []*Repository) (repos []*Repository) {
	for _, account := range w.Accounts {
		if !slices.Contains(accounts, account.String()) {
			continue
		}
		if i := slices.IndexFunc(blocks, func(r *Repository) bool { return r.Account == account }); i >= 0 {
			repos = append(repos, blocks[i])
		} else if block := w.blockFor(account, address); block != nil {
			repos = append(repos, &Repository{Account: account, Name: strings.TrimPrefix(address, account.Host+"/"), File: block.File})
		}
	}
	return repos
}

// addConsent extends a block that names all of c's accounts and only granted
// ones, or else appends a block.
func (d *document) addConsent(c Consent, granted []string) error {
	var l loader
	for _, block := range d.blocks("consent") {
		old := l.open(block, nil).consent()
		if err := l.err(); err != nil {
			return err
		}
		if old.Recipient != c.Recipient || len(without(c.Accounts, old.Accounts))+len(without(old.Accounts, granted)) > 0 {
			continue
		}
		if list, ok := block.Body.Attributes["repositories"].Expr.(*hclsyntax.TupleConsExpr); ok {
			d.extend(list, without(c.Repositories, old.Repositories))
			return nil
		}
	}
	d.append(c.HCL())
	return nil
}

// extend adds entries to a list in its own layout, and moves nothing else.
func (d *document) extend(list *hclsyntax.TupleConsExpr, entries []string) {
	if len(entries) == 0 {
		return
	}
	last, comma := list.OpenRange.End.Byte, ""
	if n := len(list.Exprs); n > 0 {
		last, comma = list.Exprs[n-1].Range().End.Byte, ", "
	}
	tail := strings.TrimRight(d.text[last:list.SrcRange.End.Byte-1], " \t")
	if !strings.HasSuffix(tail, "\n") {
		d.insert(last, comma+strings.Join(quoted(entries), ", "))
		return
	}
	d.insert(last+len(tail), listLines(entries))
	if !slices.ContainsFunc(d.tokens(last, last+len(tail)), func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenComma }) {
		d.insert(last, strings.TrimSpace(comma))
	}
}

func listLines(entries []string) string {
	return "    " + strings.Join(quoted(entries), ",\n    ") + ",\n"
}

func quote(s string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
}

func quoted(entries []string) []string { return mapped(entries, quote) }

func foldAll(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(mapped(names, fold))))
}

func mapped[T any](items []T, f func(T) string) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = f(item)
	}
	return list
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
