package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// MainFile is the file that marks a folder as a workspace, and takes new blocks.
const MainFile = "mergelens.hcl"

// An Editor changes a workspace in memory, and moves no text that it need not.
// Only Save writes anything.
type Editor struct {
	path    string
	catalog Catalog
	vars    Variables
	files   []editedFile
}

type editedFile struct {
	document

	before document
	onDisk []byte // nil if there is no such file yet
}

// Edit opens the workspace at path.
func Edit(path string, catalog Catalog, vars Variables) (*Editor, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	names, err := Files(path)
	if err != nil {
		return nil, err
	}
	e := &Editor{path: path, catalog: catalog, vars: vars}
	for _, name := range names {
		src, err := textfile.ReadBytes(name)
		if err != nil {
			return nil, err
		}
		d, err := newDocument(name, src)
		if err != nil {
			return nil, err
		}
		e.files = append(e.files, editedFile{*d, *d, src})
	}
	return e, nil
}

// Begin starts a workspace of one file, which opens with a comment. The file's
// path is absolute.
func Begin(file, comment string, catalog Catalog) *Editor {
	d := document{name: file, text: commentLines("", comment)}
	return &Editor{path: file, catalog: catalog, files: []editedFile{{document: d}}}
}

// Check fails unless text would load as a workspace's only file. It writes nothing.
func Check(file, text string, catalog Catalog, vars Variables) error {
	e := Editor{file, catalog, vars, []editedFile{{document: document{name: file, text: text}}}}
	_, err := e.Load()
	return err
}

// Reopen returns an editor of what is on disk now.
func (e *Editor) Reopen() (*Editor, error) { return Edit(e.path, e.catalog, e.vars) }

// Clone returns an editor whose further changes are its own.
func (e *Editor) Clone() *Editor {
	clone := *e
	clone.files = slices.Clone(e.files)
	return &clone
}

// Text returns what the main file now says.
func (e *Editor) Text() string { return e.main().text }

func (e *Editor) main() *document {
	i := slices.IndexFunc(e.files, func(f editedFile) bool { return filepath.Base(f.name) == MainFile })
	return &e.files[max(i, 0)].document
}

func (e *Editor) open(name string) (*document, error) {
	for i := range e.files {
		if e.files[i].name == name {
			return &e.files[i].document, nil
		}
	}
	return nil, fmt.Errorf("%s is no file of the workspace", name)
}

// Load checks the edited text as [Load] checks the files.
func (e *Editor) Load() (*Workspace, error) {
	l := newLoader(e.catalog, &Workspace{Path: e.path, Dir: filepath.Dir(e.files[0].name)})
	for _, f := range e.files {
		if !l.addFile(f.name, f.text) {
			return nil, l.err()
		}
	}
	return l.load(e.vars)
}

// Save writes the files that have changed, and returns them. It writes none if
// the workspace would not load, or if someone else has changed one meanwhile.
func (e *Editor) Save() (files []string, err error) {
	if _, err := e.Load(); err != nil {
		return nil, err
	}
	return e.write()
}

func (e *Editor) write() (files []string, err error) {
	var changed []*editedFile
	for i, f := range e.files {
		if f.document == f.before {
			continue
		}
		if _, err := newDocument(f.name, f.bytes()); err != nil {
			return nil, err
		}
		now, err := textfile.ReadBytes(f.name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if !bytes.Equal(now, f.onDisk) {
			return nil, fmt.Errorf("%s was changed by something else meanwhile; try again", f.name)
		}
		changed = append(changed, &e.files[i])
	}
	for _, f := range changed {
		if err := replace(f.name, f.bytes()); err != nil {
			return files, err
		}
		f.before, f.onDisk = f.document, f.bytes()
		files = append(files, f.name)
	}
	return files, nil
}

// blockOrder is how a new file lists its blocks.
var blockOrder = []string{"variable", "locals", "account", "reviewer", "defaults", "repository", "schedule", "notify"}

// Add writes blocks of one type into the main file, after those like them.
func (e *Editor) Add(blocks ...Block) { e.main().add(blocks) }

// AddRepositories writes blocks beside the account's other repositories, so that
// a private name stays in a private file.
func (e *Editor) AddRepositories(w *Workspace, account *Account, blocks []Block) error {
	d, _, err := e.find("account", account.Name)
	for _, repo := range w.Repositories {
		if repo.Account == account {
			d, err = e.open(repo.File)
		}
	}
	if err == nil {
		d.add(blocks)
	}
	return err
}

func (d *document) add(blocks []Block) {
	if len(blocks) == 0 {
		return
	}
	var text strings.Builder
	for i, b := range blocks {
		if i == 0 || strings.Count(b.HCL()+blocks[i-1].HCL(), "\n") > 2 {
			text.WriteString("\n")
		}
		text.WriteString(b.HCL())
	}
	earlier := blockOrder[:slices.Index(blockOrder, blocks[0].Type)+1]
	previous := d.blocks(blocks[0].Type)
	if len(previous) == 0 {
		previous = d.blocks(earlier...)
	}
	switch all := d.blocks(blockOrder...); {
	case len(previous) > 0:
		d.insert(d.nextLine(previous[len(previous)-1].Range().End.Byte), text.String())
	case len(all) > 0 && strings.HasSuffix(d.text[:all[0].TypeRange.Start.Byte], "\n\n"): // no comment is parted from it
		d.insert(all[0].TypeRange.Start.Byte-1, text.String())
	default:
		d.append(text.String()[1:])
	}
}

// find returns the block of a type whose last label is name, or which has none.
func (e *Editor) find(blockType, name string) (*document, *hclsyntax.Block, error) {
	for i := range e.files {
		d := &e.files[i].document
		for _, block := range d.blocks(blockType) {
			if len(block.Labels) == 0 || fold(nameOf(block)) == fold(name) {
				return d, block, nil
			}
		}
	}
	return nil, nil, fmt.Errorf("the workspace has no %s block named %q", blockType, name)
}

// Set changes settings in a block, and removes those without a Value. A block
// that has no name is added if need be. What an expression sets is refused.
func (e *Editor) Set(blockType, name string, settings ...Setting) error {
	for _, s := range settings {
		d, block, err := e.find(blockType, name)
		switch {
		case err == nil:
			if err := d.set(block, s); err != nil {
				return err
			}
		case name != "":
			return err
		case s.Value != "":
			e.Add(Block{Type: blockType, Settings: []Setting{s}})
		}
	}
	return nil
}

// Retype changes the type of an account or a reviewer.
func (e *Editor) Retype(blockType, name, newType string) error {
	d, block, err := e.find(blockType, name)
	if err == nil {
		d.splice(block.LabelRanges[0].Start.Byte, block.LabelRanges[0].End.Byte, quote(newType))
	}
	return err
}

// Remove deletes a block. Comments around it stay.
func (e *Editor) Remove(blockType, name string) error {
	d, block, err := e.find(blockType, name)
	if err != nil {
		return err
	}
	for _, attr := range block.Body.Attributes {
		if err := checkLiteral(attr); err != nil {
			return err
		}
	}
	d.cut(block.Range().Start.Byte, block.Range().End.Byte)
	return nil
}

// SetRepository is Set for the block of one of w's repositories.
func (e *Editor) SetRepository(w *Workspace, repo *Repository, s Setting) error {
	d, err := e.open(repo.File)
	if err != nil {
		return err
	}
	block, ok := d.declarations(w)[repo]
	if !ok {
		return computedRepository(repo)
	}
	return d.set(block, s)
}

// RemoveRepositories deletes the blocks of some of w's repositories.
func (e *Editor) RemoveRepositories(w *Workspace, repos []*Repository) error {
	for i := range e.files {
		d := &e.files[i].document
		blocks := d.declarations(w)
		for _, repo := range slices.Backward(w.Repositories) {
			if repo.File != d.name || !slices.Contains(repos, repo) {
				continue
			}
			block, ok := blocks[repo]
			if !ok {
				return computedRepository(repo)
			}
			d.cut(block.Range().Start.Byte, block.Range().End.Byte)
		}
	}
	return nil
}

func computedRepository(repo *Repository) error {
	return fmt.Errorf("%s is declared by for_each or an expression; change it in %s", repo.Name, repo.File)
}

// declarations returns the block of each repository that has one to itself.
func (d *document) declarations(w *Workspace) map[*Repository]*hclsyntax.Block {
	blocks := map[string][]*hclsyntax.Block{}
	for _, block := range d.blocks("repository") {
		name, attrs := nameOf(block), block.Body.Attributes
		if attrs["for_each"] != nil || attrs["name"] != nil && !isLiteral(attrs["name"].Expr) {
			continue
		}
		if attr := attrs["name"]; attr != nil {
			value, _ := attr.Expr.Value(nil)
			name, _ = prose(value) // w has loaded
		}
		blocks[fold(name)] = append(blocks[fold(name)], block)
	}
	// Several accounts may have one name. Their blocks are in the same order.
	repos := map[string][]*Repository{}
	for _, repo := range w.Repositories {
		if repo.File == d.name {
			repos[fold(repo.Name)] = append(repos[fold(repo.Name)], repo)
		}
	}
	declared := map[*Repository]*hclsyntax.Block{}
	for name, namesakes := range repos {
		if len(namesakes) == len(blocks[name]) {
			for i, repo := range namesakes {
				declared[repo] = blocks[name][i]
			}
		}
	}
	return declared
}
