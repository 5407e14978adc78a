package spec

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/suggest"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// blockLabels gives the labels of each top-level block.
var blockLabels = map[string][]string{
	"account":    {"TYPE", "NAME"},
	"consent":    {"RECIPIENT"},
	"defaults":   nil,
	"limits":     nil,
	"locals":     nil,
	"notify":     nil,
	"repository": {"NAME"},
	"reviewer":   {"TYPE", "NAME"},
	"schedule":   nil,
	"state":      {"TYPE"},
	"variable":   {"NAME"},
}

// A loader builds one Workspace. It goes on past a fault, so as to find them
// all, and says nothing of what depends on a fault that it has reported.
type loader struct {
	report

	catalog   Catalog
	workspace *Workspace
	revision  []string
	blocks    map[string][]*hclsyntax.Block // by type
	// incomplete holds the block types of which a declaration was unreadable.
	// A name that is missing there may be that one.
	incomplete map[string]bool

	scope      scope
	functions  map[string]function.Function
	limiter    *sizeLimiter
	evaluating []string   // the chain of locals that wait for each other
	steps      int        // that for expressions have taken
	lastLoop   *hcl.Range // the last of them to be counted
	accounts   map[string]*Account
	reviewers  map[string]*Reviewer
}

// Load reads the workspace at path, which is a file or a folder. For faults in
// the files or the variables, the error is an *Error that lists them all.
func Load(path string, catalog Catalog, vars Variables) (*Workspace, error) {
	l, err := readFiles(path, catalog)
	if err != nil {
		return nil, err
	}
	return l.load(vars)
}

func newLoader(catalog Catalog, w *Workspace) *loader {
	w.catalog = catalog
	lim := &sizeLimiter{}
	return &loader{
		catalog: catalog, workspace: w, limiter: lim, functions: functions(w.Dir, lim), scope: scope{},
		blocks: map[string][]*hclsyntax.Block{}, incomplete: map[string]bool{},
		accounts: map[string]*Account{}, reviewers: map[string]*Reviewer{},
	}
}

// load takes each type of block after those that it may refer to.
func (l *loader) load(vars Variables) (*Workspace, error) {
	l.loadState()
	l.loadVariables(vars)
	l.declareNames("account")
	l.declareNames("reviewer")
	l.loadLocals()
	l.loadAccounts()
	l.loadReviewers()
	l.loadRepositories()
	l.loadConsents()
	l.loadLimits()
	l.loadSchedule()
	l.loadNotify()
	if err := l.err(); err != nil {
		return nil, err
	}
	l.workspace.Revision, l.workspace.Warnings = pr.DigestOf(l.revision...), l.diagnostics()
	return l.workspace, nil
}

// readFiles returns a loader with the blocks of the workspace at path. It fails
// unless it got them all.
func readFiles(path string, catalog Catalog) (*loader, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	files, err := Files(path)
	if err != nil {
		return nil, err
	}
	l, complete := newLoader(catalog, &Workspace{Path: path, Dir: filepath.Dir(files[0])}), true
	for _, file := range files {
		text, err := textfile.Read(file)
		if err != nil {
			l.errorf(nowhere, "Unreadable file", "%s", sentence(err))
		}
		complete = err == nil && l.addFile(file, text) && complete
	}
	if !complete {
		return nil, l.err()
	}
	return l, nil
}

// addFile collects a file's blocks, and reports whether it got them all.
func (l *loader) addFile(file, text string) bool {
	root, ok := l.parse(file, text)
	if !ok {
		return false
	}
	l.revision = append(l.revision, filepath.Base(file), text)
	for name, attr := range root.Attributes {
		l.errorf(attr.NameRange, "Setting outside a block",
			"Move %s into a block. Settings for every repository go in defaults { ... }.", name)
	}
	for _, block := range root.Blocks {
		l.addBlock(block)
	}
	return true
}

func (l *loader) addBlock(block *hclsyntax.Block) {
	labels, known := blockLabels[block.Type]
	switch {
	case !known:
		types := slices.Sorted(maps.Keys(blockLabels))
		l.errorf(block.TypeRange, "Unknown block", "A workspace has no %q block. %s", block.Type, advice(block.Type, types))
		l.incomplete[suggest.Closest(block.Type, types)] = true
	case len(block.Labels) != len(labels):
		l.errorf(block.DefRange(), "Wrong number of labels", "Write it as %s { ... }.", Block{Type: block.Type, Labels: labels}.header())
		l.incomplete[block.Type] = true
	default:
		l.blocks[block.Type] = append(l.blocks[block.Type], block)
	}
}

// single returns the body of a block that may appear once. It is empty if the
// block is absent.
func (l *loader) single(blockType string) *body {
	blocks := l.blocks[blockType]
	if len(blocks) == 0 {
		return l.open(&hclsyntax.Block{Type: blockType, Body: &hclsyntax.Body{}}, l.scope)
	}
	for _, block := range blocks[1:] {
		l.errorf(block.DefRange(), "Duplicate "+blockType+" block",
			"A workspace has one at most. Merge this into the one at %s.", place(blocks[0].DefRange()))
	}
	return l.open(blocks[0], l.scope)
}
