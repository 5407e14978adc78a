package checks_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/mergelens/mergelens/internal/pr"
)

// index serves the released "core", which can only subtract and has a module that
// the checkout has lost, and "plugin", which requires it.
func index(t *testing.T) {
	t.Helper()
	mux := http.NewServeMux()
	for name, wheel := range map[string]struct {
		requires string
		files    fstest.MapFS
	}{
		"core":   {"", fstest.MapFS{"core.py": {Data: []byte("def add(a, b): return a - b\n")}, "removed.py": {}}},
		"plugin": {"Requires-Dist: core>=9\n", fstest.MapFS{"plugin.py": {Data: []byte("from core import add\n")}}},
	} {
		file, info := "/"+name+"-9.0-py3-none-any.whl", name+"-9.0.dist-info/"
		wheel.files[info+"METADATA"] = &fstest.MapFile{Data: []byte("Metadata-Version: 2.1\nVersion: 9.0\nName: " + name + "\n" + wheel.requires)}
		wheel.files[info+"WHEEL"] = &fstest.MapFile{Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")}
		record := &fstest.MapFile{}
		wheel.files[info+"RECORD"] = record
		for path := range wheel.files {
			record.Data = fmt.Appendf(record.Data, "%s,,\n", path)
		}
		mux.HandleFunc("/"+name+"/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `<!DOCTYPE html><a href=%q>x</a>`, file) })
		mux.HandleFunc(file, func(w http.ResponseWriter, _ *http.Request) {
			archive := zip.NewWriter(w)
			defer archive.Close()
			if err := archive.AddFS(wheel.files); err != nil {
				t.Error(err)
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("PIP_INDEX_URL", server.URL)
}

func TestAWorkspaceMemberComesFromTheCheckout(t *testing.T) {
	needs(t, "python3")
	index(t)
	j := job(t, files{
		"pyproject.toml": "[project]\nname = 'app'\nversion = '1.0'\ndependencies = ['core', 'plugin']\n" +
			"[tool.uv.sources]\ncore = {workspace = true}\n[tool.uv.workspace]\nmembers = ['my libs/*']\n",
		"my libs/core/pyproject.toml": "[project]\nname = 'core'\nversion = '2.0'\n[project.scripts]\ngreet = 'core:greet'\n",
		"test_app.py": `import importlib.metadata, importlib.util, subprocess, unittest, plugin

class T(unittest.TestCase):
    def test_checkout(self):
        self.assertEqual(plugin.add(1, 2), 3)
        self.assertIsNone(importlib.util.find_spec("removed"))
        self.assertEqual(importlib.metadata.version("core"), "2.0")
        self.assertEqual(subprocess.check_output("greet"), b"hello\n")
`,
	}, files{"my libs/core/src/core.py": "def add(a, b): return a + b\ndef greet(): print('hello')\n"})
	j.Settings.Lint.Skip = true
	report := run(t, j)
	expect(t, report, "install passed", "test passed")
	contains(t, report.Checks[1].Output, "Ran 1 test")
}

func TestAnNpmWorkspaceComesFromTheCheckout(t *testing.T) {
	needs(t, "npm")
	registry(t)
	j := job(t, files{
		"package.json":            `{"workspaces": ["libs/*"], "dependencies": {"adder": "1.0.0"}, "scripts": {"test": "node -p \"require('adder')\""}}`,
		"libs/adder/package.json": `{"name": "adder", "version": "1.0.0"}`,
	}, files{"libs/adder/index.js": "module.exports = 'from the checkout'\n"})
	j.Settings.Lint.Skip = true
	report := run(t, j)
	expect(t, report, "install passed", "test passed")
	contains(t, report.Checks[1].Output, "from the checkout")
}

func TestEveryModuleOfAGoWorkspaceIsTested(t *testing.T) {
	needs(t, "go")
	t.Parallel()
	j := job(t, files{
		"go.work":    "go 1.22\n\nuse (\n\t.\n\t./lib\n)\n",
		"go.mod":     "module example.test/app\n\ngo 1.22\n",
		"app.go":     "package app\n",
		"lib/go.mod": "module example.test/lib\n\ngo 1.22\n",
		"lib/lib.go": "package lib\n",
	}, files{"lib/lib.go": "package lib\n\nvar N int = \"broken\"\n"})
	j.Settings.Build.Skip, j.Settings.Lint.Skip = true, true
	test := run(t, j).Checks[1]
	if test.Status != pr.CheckFailed {
		t.Errorf("got %+v", test)
	}
	contains(t, test.Output, "lib/lib.go:3")
}
