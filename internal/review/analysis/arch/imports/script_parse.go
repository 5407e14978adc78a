package imports

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A reference is a module's name as an import, an export or a require gives it.
type reference struct {
	Name string
	Line int // 0 in a brief source, or if the name is spelled with escapes
	Weak bool
}

// typeKeyword matches what makes a whole import or export one of types.
var typeKeyword = lazy.Compile(`\b(import|export)(\s+)type\b(\s*[{*]|\s+[\w$]+\s+from\b|\s+[\w$]+\s*=\s*require\b)`)

// parseScript returns the references of a JavaScript or TypeScript file.
//
// esbuild tells neither where an import is, nor of those that only bring types. So
// it gets the text as it is, which shows what is loaded, and then with its type
// imports made plain and each name marked with its line, which shows the rest.
func parseScript(src source) ([]reference, error) {
	loader := loaderOf(src.File)
	compiled, err := compile(loader, src.Text, false)
	if err != nil {
		return nil, err
	}
	marked := compiled
	if !src.Brief {
		if marked, err = compileMarked(loader, src.Text); err != nil {
			return nil, err
		}
	}
	var references []reference
	for mark, eager := range marked {
		r := reference{Name: mark}
		if number, name, ok := strings.Cut(mark, lineMark); ok {
			r.Name = name
			r.Line, _ = strconv.Atoi(number)
		}
		r.Weak = !eager || !compiled[r.Name] || isDeclaration(src.File)
		references = append(references, r)
	}
	slices.SortFunc(references, func(a, b reference) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	return references, nil
}

// compileMarked is compile for all of a text's imports, with the marks of markLines.
func compileMarked(loader api.Loader, text string) (map[string]bool, error) {
	text = typeKeyword.Get().ReplaceAllString(text, "$1$2$3")
	names, err := compile(loader, text, true)
	if err != nil {
		return nil, err
	}
	return compile(loader, markLines(text, names), true)
}

func loaderOf(file string) api.Loader {
	switch path.Ext(file) {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS
	case ".tsx":
		return api.LoaderTSX
	}
	return api.LoaderJSX
}

func isDeclaration(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, path.Ext(file)), ".d")
}

// compile returns the names that a text imports, and for each whether it does so
// other than by import(). It does not bundle, since that would look at the disk.
func compile(loader api.Loader, text string, keepUnused bool) (map[string]bool, error) {
	options := api.BuildOptions{
		Stdin:       &api.StdinOptions{Contents: text, Loader: loader},
		Format:      api.FormatESModule, // without a format, require is a call like any other
		Platform:    api.PlatformNeutral,
		TreeShaking: api.TreeShakingFalse,
		JSX:         api.JSXPreserve,
		TsconfigRaw: fmt.Sprintf(`{"compilerOptions": {"experimentalDecorators": true, "verbatimModuleSyntax": %t}}`, keepUnused),
		Metafile:    true,

		MinifyWhitespace: true,
	}
	result := api.Build(options)
	if len(result.Errors) > 0 { // a module is strict, and older code need not be
		options.Format = api.FormatCommonJS
		result = api.Build(options)
	}
	if len(result.Errors) > 0 {
		return nil, errors.New(result.Errors[0].Text)
	}
	var meta struct {
		Outputs map[string]struct {
			Imports []struct{ Path, Kind string }
		}
	}
	if err := json.Unmarshal([]byte(result.Metafile), &meta); err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, output := range meta.Outputs {
		for _, imp := range output.Imports {
			names[imp.Path] = names[imp.Path] || imp.Kind != "dynamic-import"
		}
	}
	return names, nil
}

const lineMark = "<line>"

// markLines puts the number of its line before each of the names that stands in
// quotes. In a comment or another string, that changes nothing that matters.
func markLines(text string, names map[string]bool) string {
	var marked strings.Builder
	line := 1
	for {
		i := strings.IndexAny(text, "'\"`")
		if i < 0 {
			return marked.String() + text
		}
		if _, ok := names[text[:i]]; ok && i > 0 {
			marked.WriteString(strconv.Itoa(line) + lineMark)
		}
		marked.WriteString(text[:i+1])
		line += strings.Count(text[:i], "\n")
		text = text[i+1:]
	}
}
