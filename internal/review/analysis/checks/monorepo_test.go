package checks

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/mergelens/mergelens/internal/snapshot"
)

func TestBuildsOfTouchedProjects(t *testing.T) {
	type files = map[string]string
	const typescript = `{"devDependencies": {"typescript": "5"}}`
	for _, tc := range []struct {
		files files
		want  []string // for a change to a/b/file
	}{
		{files{"go.mod": "", "a/go.mod": "", "c/go.mod": ""}, []string{"go vet -buildtag ./...", "cd ./a && go vet -buildtag ./..."}},
		{files{"go.work": "", "a/go.mod": ""}, []string{"go vet -buildtag $(go list -m -f '{{.Dir}}/...')"}},
		{files{"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, []string{"cargo check --workspace --all-targets --message-format=short"}},
		{files{"package.json": typescript}, nil},
		{files{"package.json": typescript, "tsconfig.json": `{"references": []}`}, []string{"node_modules/.bin/tsc --build --pretty false"}},
		{
			files{"a/package.json": typescript, "a/tsconfig.json": "", "a/b/package.json": `{"type": "module"}`},
			[]string{"cd ./a && node_modules/.bin/tsc --noEmit --pretty false"},
		},
		{
			files{"package.json": typescript, "pnpm-workspace.yaml": "", "tsconfig.json": "", "a/b/package.json": "{}", "a/b/tsconfig.json": ""},
			[]string{"cd ./a/b && tsc --noEmit --pretty false"},
		},
		{files{"pyproject.toml": "[project]\ndependencies = ['mypy']"}, nil},
		{files{"mypy.ini": "\uFEFF[mypy]\r\n\r\nfiles = src\r\n"}, []string{"python3 -m mypy --no-pretty"}},
		{files{"a/pyproject.toml": "[tool.mypy]\n[tool.setuptools]\npackages = []"}, []string{"cd ./a && python3 -m mypy --no-pretty ."}},
		{files{"pyproject.toml": "[project]\n[tool.pyright]", "a/pyproject.toml": "[tool.mypy]"}, []string{"python3 -m pyright"}},
	} {
		fsys := fstest.MapFS{}
		for name, text := range tc.files {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
		s := source{fsys, func(string) bool { return false }}
		folders, _ := touchedProjects(s, []*snapshot.File{{Path: "a/b/file"}})
		var got []string
		for _, f := range folders {
			if build := f.detect(s).build; build != "" {
				got = append(got, build)
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%q: got %q, want %q", tc.files, got, tc.want)
		}
	}
}
