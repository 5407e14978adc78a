package schedule

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/home"
)

// helpers are what git, a reviewer or a notice may call on, where they exist.
var helpers = []string{"git-credential-manager", "asdf", "aws", "gcloud", "gpg", "terminal-notifier", "notify-send", "xdg-open"}

// SearchPath returns a PATH on which a job finds the programs, given by name or
// by path, the toolchains, and their interpreters. The installed PATH stays for as
// long as it serves, so that the order of one shell's folders changes nothing.
func SearchPath(programs, toolchains []string, current, installed string) string {
	names := withInterpreters(slices.Concat(programs, toolchains), current)
	outdated := func(name string) bool {
		return isOutdated(name, current, installed) || slices.Contains(toolchains, name) && isReplaced(name, current, installed)
	}
	if installed != "" && !slices.ContainsFunc(names, outdated) && !slices.ContainsFunc(filepath.SplitList(installed), isGone) {
		return installed
	}
	needed := map[string]bool{}
	for _, name := range slices.Concat(names, helpers) {
		if matches := everyMatch(name, current); len(matches) > 0 {
			needed[filepath.Dir(matches[0])] = true
		}
	}
	var dirs []string
	for _, dir := range filepath.SplitList(current) {
		if dir = filepath.Clean(dir); needed[dir] {
			dirs, needed[dir] = append(dirs, lasting(dir)), false
		}
	}
	for _, dir := range systemDirs() {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}

// isGone reports whether a folder that had a program has been removed.
func isGone(dir string) bool {
	_, err := os.Stat(dir)
	return err != nil && !slices.Contains(systemDirs(), dir)
}

// isOutdated reports whether the user has a program, and the job none of theirs.
func isOutdated(name, current, installed string) bool {
	users, jobs := everyMatch(name, current), everyMatch(name, installed)
	return len(users) > 0 && (len(jobs) == 0 || !slices.ContainsFunc(users, func(path string) bool { return home.SameFile(path, jobs[0]) }))
}

// isReplaced reports whether the job has the system's version of a program, and the
// user has put another before it.
func isReplaced(name, current, installed string) bool {
	users, jobs := everyMatch(name, current), everyMatch(name, installed)
	isSystems := func(path string) bool { return slices.Contains(systemDirs(), filepath.Dir(path)) }
	return len(users) > 0 && len(jobs) > 0 && isSystems(jobs[0]) && !isSystems(users[0])
}

// withInterpreters returns the names that running the programs looks up.
func withInterpreters(programs []string, path string) []string {
	var names []string
	for _, program := range programs {
		files := []string{program}
		if !filepath.IsAbs(program) {
			names, files = append(names, program), everyMatch(program, path)
		}
		if len(files) > 0 {
			names = append(names, interpreter(files[0])...)
		}
	}
	return names
}

// interpreter returns the name that a script has env look up, if it does.
func interpreter(script string) []string {
	if strings.EqualFold(filepath.Ext(script), ".cmd") { // as npm installs a program on Windows
		return []string{"node"}
	}
	file, err := os.Open(script)
	if err != nil {
		return nil
	}
	defer file.Close()
	first, _, _ := bufio.NewReader(file).ReadLine()
	line, isScript := strings.CutPrefix(string(first), "#!")
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word[0] == '-' || strings.Contains(word, "=") })
	if !isScript || len(words) < 2 || filepath.Base(words[0]) != "env" {
		return nil
	}
	return words[1:2]
}

// lasting sees through the link that the Node.js manager fnm makes for each shell.
func lasting(dir string) string {
	if strings.Contains(dir, "fnm_multishells") {
		return home.RealPath(dir)
	}
	return dir
}

func systemDirs() []string {
	if runtime.GOOS == "windows" {
		system := filepath.Join(os.Getenv("SystemRoot"), "System32")
		return []string{system, filepath.Join(system, "WindowsPowerShell", "v1.0")}
	}
	return []string{"/usr/local/bin", "/usr/bin", "/bin"}
}

// Program returns a path of the running program that an upgrade will leave in
// place. It prefers the one installed, then a link on the PATH.
func Program(installed string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	called, _ := filepath.Abs(os.Args[0]) // if that fails, it is no candidate
	fleeting := regexp.MustCompile(`/(Cellar|Caskroom|nix/store|gnu/store|go-build\d*)/`)
	for _, path := range slices.Concat([]string{installed}, everyMatch("mergelens", os.Getenv("PATH")), []string{called, self}) {
		if home.SameFile(path, self) && !fleeting.MatchString(filepath.ToSlash(path)) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is a temporary build, or will go with the next upgrade; install mergelens in a folder on your PATH, and run that", self)
}

// everyMatch returns each program of that name on a PATH, in order.
func everyMatch(name, path string) []string {
	var matches []string
	for _, dir := range filepath.SplitList(path) {
		if match, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			matches = append(matches, match)
		}
	}
	return matches
}
