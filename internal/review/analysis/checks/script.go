package checks

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// These bound what is read for one step.
const (
	maxFollowed = 50 // scripts and make targets
	maxCommands = 300
)

// A script is what can be told of a command line by reading it, and the package
// scripts, make targets and shell scripts that it starts. Nothing is run.
type script struct {
	folders  []string // in which it runs programs
	anywhere bool     // it also goes to folders that reading cannot tell
	mayStop  bool     // a failure may keep a later part of it from running

	// The files, package scripts and make targets that it names, and whether they exist.
	names map[string]bool
}

type scriptReader struct {
	script

	tree     *tree
	followed map[string]bool
	commands int
	programs int // the commands that start no script
}

func readScript(ctx context.Context, t *tree, command string) script {
	r := scriptReader{script: script{names: map[string]bool{}}, tree: t, followed: map[string]bool{}}
	r.shell(ctx, command, ".")
	r.mayStop = r.mayStop || r.anywhere || r.programs > 1
	return r.script
}

// follow reads a script that another one starts, once.
func (r *scriptReader) follow(ctx context.Context, name, code, dir string) {
	switch {
	case r.followed[name]:
	case len(r.followed) == maxFollowed:
		r.anywhere = true
	default:
		r.followed[name] = true
		r.shell(ctx, code, dir)
	}
}

var (
	shellToken = lazy.Compile(`(?:\$\([^()]*\)|"[^"]*"|'[^']*'|[<>]&|&>|\B#.*|[^;&|()\n])+|[()]`)
	// A word that stands before a program's name.
	shellPrefix = lazy.Compile(`^(?:\w+=.*|if|then|else|elif|do|\{|!|exec|env|time|nice|cross-env|npx)$`)
	// Text that could print as a file and a line, unlike a heading.
	mayBePlace = lazy.Compile(`\w[:(][\d$%]`)
)

func (r *scriptReader) shell(ctx context.Context, code, dir string) {
	var outer []string // the folders of the shells around a subshell
	for _, token := range shellToken.Get().FindAllString(strings.ReplaceAll(code, "\\\n", " "), -1) {
		words, _ := shlex.Split(token) // what cannot be split has no words
		for len(words) > 0 && shellPrefix.Get().MatchString(words[0]) {
			words = words[1:]
		}
		switch {
		case token == "(":
			outer = append(outer, dir)
		case token == ")" && len(outer) > 0:
			dir, outer = outer[len(outer)-1], outer[:len(outer)-1]
		case len(words) == 0 || token == ")":
		case words[0] == "cd" || words[0] == "pushd":
			dir = r.enter(dir, strings.Join(words[1:min(2, len(words))], ""))
		default:
			r.program(ctx, words, dir)
		}
	}
}

// enter returns the folder that a path leads to from dir. One that is not known is "".
func (r *scriptReader) enter(dir, to string) string {
	if target := path.Join(dir, to); dir != "" && to != "" && r.name(target) {
		return target
	}
	r.anywhere = true
	return ""
}

// name notes a path, and reports whether it exists.
func (r *scriptReader) name(file string) bool {
	r.names[file] = r.tree.exists[file]
	return r.names[file]
}

func (r *scriptReader) program(ctx context.Context, words []string, dir string) {
	if r.commands++; dir == "" || r.commands > maxCommands {
		r.anywhere = true
		return
	}
	switch program, args := words[0], words[1:]; path.Base(program) {
	case "set", "export", "true", "false", "exit", "fi", "done", "}", "[", ":", "mkdir", "rm", "cp", "mv", "touch":
	case "echo", "printf":
		if mayBePlace.Get().MatchString(strings.Join(args, " ")) {
			r.run(nil, dir)
		}
	case "npm", "pnpm", "yarn", "bun":
		r.packageScript(ctx, args, dir)
	case "make", "gmake", "$(MAKE)", "${MAKE}":
		r.makeTargets(ctx, args, dir)
	case "sh", "bash", "dash", "zsh", ".", "source":
		r.shellScript(ctx, args, dir)
	case "cargo": // it prints paths from the top of its workspace
		if manifest, _ := option(args, "--manifest-path"); manifest != "" {
			dir = r.enter(dir, path.Dir(manifest))
		}
		r.run(args, r.cargoWorkspace(ctx, dir))
	case "go":
		if to, _ := option(args, "-C"); to != "" {
			dir = r.enter(dir, to)
		}
		r.run(args, dir)
	case "turbo", "lerna", "nx", "just", "task", "tox", "nox", "xargs", "popd", "concurrently", "npm-run-all", "run-s", "run-p", "-C": // the last is from env -C
		r.anywhere = true
	default:
		if file := path.Join(dir, program); strings.Contains(program, "/") && r.name(file) {
			r.shellScript(ctx, words, dir)
		} else {
			r.run(args, dir)
		}
	}
}

// run notes a program that starts no script which can be read.
func (r *scriptReader) run(args []string, dir string) {
	r.programs++
	if !slices.Contains(r.folders, dir) {
		r.folders = append(r.folders, dir)
	}
	for _, arg := range args {
		r.name(path.Join(dir, arg))
		r.mayStop = r.mayStop || slices.Contains([]string{"--bail", "-b", "-f", "-failfast", "--failfast"}, arg)
	}
}

func (r *scriptReader) shellScript(ctx context.Context, args []string, dir string) {
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if i < 0 {
		r.anywhere = true
		return
	}
	if i > 0 && strings.HasSuffix(args[i-1], "c") {
		r.follow(ctx, dir+" "+args[i], args[i], dir)
		return
	}
	file := path.Join(dir, args[i])
	code := r.tree.read(ctx, file)
	first, _, _ := strings.Cut(code, "\n")
	if r.name(file) && (!strings.HasPrefix(first, "#!") || strings.Contains(first, "sh")) {
		r.follow(ctx, dir+" "+file, code, dir)
	} else {
		r.anywhere = true
	}
}

func (r *scriptReader) packageScript(ctx context.Context, args []string, dir string) {
	to, args := option(args, "--prefix", "-C", "--dir", "--cwd")
	if to != "" {
		dir = r.enter(dir, to)
	}
	member, args := option(args, "-w", "--workspace", "--filter", "-F", "workspace")
	if folder := r.tree.packages[member]; folder != "" {
		dir = folder
	} else if member != "" {
		dir = r.enter(dir, member)
	}
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "run" || arg == "run-script" || arg == "exec" })
	several := []string{"-r", "--recursive", "-ws", "--ws", "--workspaces", "workspaces", "-w", "--workspace", "--filter", "-F"}
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if dir == "" || i < 0 || slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains(several, flag)
	}) {
		r.anywhere = true
		return
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(r.tree.read(ctx, path.Join(dir, "package.json"))), &manifest) // a broken one has no scripts
	name := dir + " script " + args[i]
	if r.names[name] = manifest.Scripts[args[i]] != ""; !r.names[name] { // as in yarn eslint
		r.program(ctx, args[i:], dir)
		return
	}
	for _, hook := range []string{"pre", "", "post"} {
		r.follow(ctx, name+" "+hook, manifest.Scripts[hook+args[i]], dir)
	}
}

func (r *scriptReader) makeTargets(ctx context.Context, args []string, dir string) {
	to, args := option(args, "-C", "--directory")
	if to != "" {
		dir = r.enter(dir, to)
	}
	var makefile strings.Builder
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		makefile.WriteString(r.tree.read(ctx, path.Join(dir, name)))
	}
	targets := slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") })
	r.anywhere = r.anywhere || len(targets) == 0
	for _, target := range targets[:min(len(targets), maxFollowed)] {
		found := r.recipe(ctx, makefile.String(), target, dir)
		r.names[dir+" target "+target], r.anywhere = found, r.anywhere || !found
	}
}

// recipe reads a make target and those that it depends on, and reports whether there is one.
func (r *scriptReader) recipe(ctx context.Context, makefile, target, dir string) bool {
	rule := regexp.MustCompile(`(?m)^(?:[\w.-]+ +)*` + regexp.QuoteMeta(strings.ToValidUTF8(target, "")) + `(?: +[\w.-]+)* *::?([^=\n]*)\n((?:\t.*\n?)*)`)
	m, name := rule.FindStringSubmatch(makefile), dir+" target "+target
	if m == nil || r.followed[name] || len(r.followed) == maxFollowed {
		return m != nil
	}
	// Each line of a recipe has a shell of its own.
	lines := regexp.MustCompile(`(?m)^\t[@+-]*(.*)`).ReplaceAllString(strings.ReplaceAll(m[2], "\\\n", " "), "($1\n)")
	r.follow(ctx, name, lines, dir)
	needed := strings.Fields(m[1])
	for _, target := range needed[:min(len(needed), maxFollowed)] {
		r.recipe(ctx, makefile, target, dir)
	}
	return true
}

func (r *scriptReader) cargoWorkspace(ctx context.Context, dir string) string {
	for outer := dir; ; outer = path.Dir(outer) {
		if strings.Contains(r.tree.read(ctx, path.Join(outer, "Cargo.toml")), "[workspace") {
			return outer
		}
		if outer == "." {
			return dir
		}
	}
}

// option returns the value of the first option with one of the names, and the other arguments.
func option(args []string, names ...string) (value string, rest []string) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value, slices.Concat(args[:i], args[i+1:])
		case i+1 < len(args):
			return args[i+1], slices.Concat(args[:i], args[i+2:])
		}
	}
	return "", slices.Clone(args)
}
