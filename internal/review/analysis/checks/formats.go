package checks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A diagnostic is what a tool said about a line.
type diagnostic struct {
	place // with the path as it was printed, until it is located

	printed   string // the path, once it is located
	message   string
	announced string // of its line in the output
}

var (
	// One line holds the place and the message: Go, ruff, pylint, clippy, pytest, tsc, mypy, pyright, javac, Maven.
	wholeLine = lazy.Compile(`^\s*(?:vet: |\[(?:ERROR|WARN|WARNING)\] )?([^\s:(][^:]*?\.\w+)(?::\[?|\()(\d+)(?:[:,]\d+)?(?:\]:?|\)?:| -) +(\S.*)`)
	// ESLint's rows, under a line that names their file.
	rowLine = lazy.Compile(`^\s+(\d+):\d+\s+((?:error|warning)\s.*)`)
	// A message and then its place: rustc, Jest, Vitest, node --test.
	headLine  = lazy.Compile(`^\s*(?:not ok \d+ - |[●✖] )(.+)|^\s*((?:\w*Error|error|warning)(?: ?\[\w+\])?: [^|].*|[A-Z]+\d+ .*)`)
	frameLine = lazy.Compile(`^\s*(?:--> |❯ (?:\S+ )?|location: '|at .*\(|(?:test )?at )([^:()]+):(\d+):\d+`)
	// A place and then its message: Python's tracebacks and Rust's panics.
	leadLine = lazy.Compile(`^  File "(.+)", line (\d+)|^thread .* panicked at ([^:]+):(\d+):\d+:$`)
)

// A parser reads the output of any tool, since a script may run several.
type parser struct {
	found   []diagnostic
	file    string       // of the rows that follow
	message string       // of the frames that follow
	leads   []diagnostic // that wait for their message
}

func parseDiagnostics(lines []line) []diagnostic {
	var p parser
	for _, l := range lines {
		before := len(p.found)
		p.read(l.text)
		for i := range p.found[before:] {
			p.found[before+i].announced = l.announced
		}
	}
	return p.found
}

func (p *parser) read(line string) {
	if m := leadLine.Get().FindStringSubmatch(line); m != nil {
		p.leads = append(p.leads, newDiagnostic(m[1]+m[3], m[2]+m[4], ""))
		return
	}
	if line != "" && line[0] != ' ' {
		for _, frame := range slices.Backward(p.leads) { // the innermost frame is the last
			frame.message = unmarked(line)
			p.found = append(p.found, frame)
		}
		p.file, p.leads = line, nil
	}
	if m := rowLine.Get().FindStringSubmatch(line); m != nil {
		p.found = append(p.found, newDiagnostic(p.file, m[1], m[2]))
	} else if m := frameLine.Get().FindStringSubmatch(line); m != nil {
		if p.message != "" && !strings.Contains(m[1], "node_modules/") { // the innermost frame is the first
			p.found, p.message = append(p.found, newDiagnostic(m[1], m[2], p.message)), ""
		}
	} else if m := wholeLine.Get().FindStringSubmatch(line); m != nil {
		p.found = append(p.found, newDiagnostic(m[1], m[2], m[3]))
	} else if m := headLine.Get().FindStringSubmatch(line); m != nil {
		p.message = cmp.Or(m[1], m[2])
	}
}

func newDiagnostic(path, line, message string) diagnostic {
	number, _ := strconv.Atoi(line) // one that is out of range is on no changed line
	return diagnostic{place: place{path, number}, message: unmarked(message)}
}
