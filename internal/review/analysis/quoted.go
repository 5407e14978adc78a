package analysis

import (
	"regexp"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// The parts of a language's syntax that decide where a string starts and ends. One
// that is never closed runs to the end of the text, so that nothing is read twice.
const (
	slashComments = `//.*|/\*(?s:.*?)(?:\*/|\z)`
	hashComment   = `(?m:^|\s)#.*`
	lineStrings   = `"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`
	longString    = `"(?s:\\.|[^"\\])*"?`
	tripleQuotes  = `"""(?s:\\.|.)*?(?:"""|\z)|'''(?s:\\.|.)*?(?:'''|\z)`
	hereDocument  = `<<<?[-~]? ?\\?["']?([A-Za-z_]\w*)["']?`
)

var (
	goSyntax     = lazy.Compile(slashComments + "|`[^`]*`?|" + lineStrings)
	scriptSyntax = lazy.Compile(slashComments + "|`(?s:\\\\.|[^`\\\\])*`?|" + `[(=,]\s?/(?:\\.|[^/*\\\n])(?:\\.|[^/\\\n])*/|` + lineStrings)
	cSyntax      = lazy.Compile(slashComments + `|` + tripleQuotes + `|R"\w*\((?s:.*?)(?:\)\w*"|\z)|@"(?:""|[^"])*"?|` + lineStrings)
	rustSyntax   = lazy.Compile(slashComments + `|r##+"(?s:.*?)(?:"##|\z)|r#"(?s:.*?)(?:"#|\z)|\br"[^"]*"?|'\\?.'|` + longString)
	pythonSyntax = lazy.Compile(`#.*|` + tripleQuotes + `|` + lineStrings)
	shellSyntax  = lazy.Compile(hashComment + `|(?m:^|\s)// .*|` + hereDocument + `|\\.|` + longString + `|'[^']*'?`)
	luaSyntax    = lazy.Compile(`(?:--)?\[=*\[(?s:.*?)(?:\]=*\]|\z)|--.*|` + lineStrings)
	lispSyntax   = lazy.Compile(`;.*|\\.|` + longString)
)

// syntaxOf returns what matches the strings and comments of a source file, or nil for any other file.
func syntaxOf(file string) *regexp.Regexp {
	switch strings.TrimPrefix(extension(file), ".") {
	case "go":
		return goSyntax.Get()
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte":
		return scriptSyntax.Get()
	case "c", "h", "cc", "cpp", "cxx", "hpp", "m", "cs", "fs", "java", "kt", "kts", "scala", "groovy", "gradle", "swift", "dart", "zig":
		return cSyntax.Get()
	case "rs":
		return rustSyntax.Get()
	case "py", "pyi", "toml", "ex", "exs", "jl", "feature":
		return pythonSyntax.Get()
	case "sh", "bash", "zsh", "bats", "rb", "pl", "pm", "t", "php", "tf", "r", "ps1":
		return shellSyntax.Get()
	case "lua":
		return luaSyntax.Get()
	case "el", "clj", "lisp", "scm":
		return lispSyntax.Get()
	}
	return nil
}

// quotedLines says of each line of a file whether it starts within a code block, a
// string or a comment.
func quotedLines(file string, lines []string) []bool {
	if syntax := syntaxOf(file); syntax != nil {
		return literalLines(syntax, lines)
	}
	quoted := make([]bool, len(lines))
	for i := 0; i < len(lines); i++ {
		closes := blockEnd(file, lines, i)
		if closes == nil {
			continue
		}
		start := i + 1
		for i = start; i < len(lines) && !closes(strings.TrimSpace(lines[i])); {
			i++
		}
		for j := start; j < i && i < len(lines); j++ { // a block that never ends is a mistake, and quotes nothing
			quoted[j] = true
		}
	}
	return quoted
}

var (
	fence         = lazy.Compile("^(?:[-*+] +|\\d+[.)] +)?(?:(```+)[^`]*$|(~~~+))")
	asciidocBlock = lazy.Compile(`^(?:-{4,}|\.{4,}|\+{4,})$`)
	namedBlock    = lazy.Compile(`(?i)^(?:#\+begin_(?:src|example)|\\begin\{(?:verbatim|lstlisting|minted)|\{%-? *highlight)|<pre[ >]`)
	namedBlockEnd = lazy.Compile(`(?i)^(?:#\+end_|\\end\{|\{%-? *endhighlight)|</pre>`)
)

// blockEnd returns the test for the last line of the code block that starts at
// line i, or nil. In reStructuredText, code is indented and so holds no marker.
func blockEnd(file string, lines []string, i int) func(line string) bool {
	line := strings.TrimSpace(strings.TrimPrefix(lines[i], "\uFEFF"))
	switch ext := extension(file); {
	case ext == ".rst":
	case (ext == ".adoc" || ext == ".asciidoc" || ext == ".asc") && asciidocBlock.Get().MatchString(line):
		if underline := i > 0 && len(lines[i-1]) == len(line) && !strings.ContainsAny(lines[i-1][:1], "[."); !underline {
			return func(end string) bool { return end == line }
		}
	case fence.Get().MatchString(line):
		match := fence.Get().FindStringSubmatch(line)
		opening := match[1] + match[2]
		return func(end string) bool { return strings.HasPrefix(end, opening) && strings.Trim(end, opening[:1]) == "" }
	case namedBlock.Get().MatchString(line) && !namedBlockEnd.Get().MatchString(line):
		return namedBlockEnd.Get().MatchString
	}
	return nil
}

// literalLines is quotedLines for source code.
func literalLines(syntax *regexp.Regexp, lines []string) []bool {
	quoted := make([]bool, len(lines))
	lastLine := map[string]int{} // the last line that could end a here-document of each name
	for i, line := range lines {
		lastLine[strings.Trim(line, " \t;,)")] = i
	}
	text, line := strings.Join(lines, "\n")+"\n", 0
	for {
		at := syntax.FindStringSubmatchIndex(text)
		if at == nil || at[1] == len(text) {
			return quoted
		}
		// A match may start with the line feed before it.
		line += strings.Count(text[:at[0]+1], "\n")
		last := line + strings.Count(text[at[0]+1:at[1]], "\n")
		rest := text[at[1]:]
		if len(at) > 2 && at[2] >= 0 && lastLine[text[at[2]:at[3]]] > line {
			for name := text[at[2]:at[3]]; last == line || strings.Trim(lines[last], " \t;,)") != name; last++ {
				_, rest, _ = strings.Cut(rest, "\n")
			}
		}
		for line < last {
			line++
			quoted[line] = true
		}
		text = rest
	}
}
