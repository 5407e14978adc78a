package checks

import (
	"regexp"
	"strings"
)

const (
	pip = `venv/bin/python -I -m pip install -q`
	// pipInstall runs none of the project's code: it leaves the project's folder,
	// and takes only wheels, which have no setup.py.
	pipInstall = `cd && python3 -I -m venv --system-site-packages venv && ` + pip + ` --only-binary=:all: --find-links=. -r requirements.txt`
	// pipReplace removes the index's copy of a local package, which a dependency may have brought in.
	pipReplace = ` && ` + pip + ` --no-index --no-deps --force-reinstall ./*.whl`

	// rootsFile lists the folders of the export that Python imports from, before any other.
	rootsFile      = "python-roots"
	pythonSettings = `export PATH="$HOME/venv/bin:$PATH" PYTHONPATH=
while IFS= read -r root; do PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$PWD${root:+/$root}"; done <"$HOME/` + rootsFile + `"
`
)

func pythonProject(s source) project {
	if !s.has("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements*.txt", "pytest.ini", "mypy.ini", "pyrightconfig.json", "test_*.py", "tests/test_*.py") {
		return project{}
	}
	declared := readRequirements(s)
	p := project{settings: pythonSettings, files: map[string]string{rootsFile: importRoots(declared.local)}, partial: declared.partial}
	requirements := declared.lines
	configuration := s.read("pyproject.toml", "setup.cfg", "tox.ini") + strings.Join(requirements, "\n")
	mentions := func(tool string) bool { return strings.Contains(configuration, tool) }
	testFiles := s.glob("test*.py", "*/test_*.py", "*/*/test_*.py")
	switch tests := s.read(testFiles[:min(len(testFiles), 5)]...); { // a few show the framework
	case mentions("pytest"), s.has("pytest.ini", "conftest.py", "*/conftest.py"), tests != "" && !strings.Contains(tests, "unittest"):
		p.test, requirements = "python3 -m pytest -q", append(requirements, "pytest")
	case tests == "":
	case s.has("tests/test*.py") && !s.has("tests/__init__.py"):
		p.test = "python3 -m unittest discover -s tests"
	default:
		p.test = "python3 -m unittest discover"
	}
	switch {
	case mentions("ruff"), s.has("ruff.toml", ".ruff.toml"):
		p.lint, requirements = "ruff check --no-fix --output-format=concise .", append(requirements, "ruff")
	case mentions("pylint"), s.has(".pylintrc", "pylintrc"):
		p.lint, requirements = "python3 -m pylint --recursive=y .", append(requirements, "pylint")
	case s.installed("ruff"):
		p.lint = "ruff check --no-fix --output-format=concise ."
	}
	if command, requirement := pythonTypeCheck(s); command != "" {
		p.build, requirements = command, append(requirements, requirement)
	}
	if len(requirements) == 0 {
		return p
	}
	p.install, p.files["requirements.txt"] = pipInstall, strings.Join(requirements, "\n")
	named := map[string]bool{}
	for _, local := range declared.local {
		if local.name != "" && !named[local.name] {
			name, wheel := local.wheel()
			p.install, p.files[name], named[local.name] = pipInstall+pipReplace, wheel, true
		}
	}
	p.floats = len(named) == 0 && s.has("setup.py") // it computes the name, which pipReplace needs
	return p
}

// pythonTypeCheck returns the command of the type checker that a project configures, and its package.
func pythonTypeCheck(s source) (command, requirement string) {
	configuration := s.read("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
	switch mypy := regexp.MustCompile(`(?m)^\[(?:tool\.)?mypy\].*(?:\n(?:[^\[\n].*)?)*`).FindString(configuration); {
	case regexp.MustCompile(`(?m)^\s*(?:files|packages|modules)\s*[=:]`).MatchString(mypy):
		return "python3 -m mypy --no-pretty", "mypy"
	case mypy != "":
		return "python3 -m mypy --no-pretty .", "mypy"
	case s.has("pyrightconfig.json"), strings.Contains(configuration, "[tool.pyright]"):
		return "python3 -m pyright", "pyright[nodejs]"
	default:
		return "", ""
	}
}

// importRoots returns a line for each folder. That of the top folder is empty.
func importRoots(packages []*localPackage) string {
	var lines strings.Builder
	for _, p := range packages {
		for _, root := range p.roots {
			if root != "." {
				lines.WriteString(root)
			}
			lines.WriteByte('\n')
		}
	}
	return lines.String()
}
