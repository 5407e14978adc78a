package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestWhatTheLastReleaseStoredOpensWhole(t *testing.T) {
	dir := filepath.Join("testdata", "released")
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, "USERPROFILE="+env.WorkDir)
			return os.CopyFS(env.WorkDir, os.DirFS(dir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "keeps": keeps},
	})
}

// keeps FILE checks that the JSON on stdout has every value of a file. It may have more fields.
func keeps(ts *testscript.TestScript, _ bool, args []string) {
	values := func(file string) map[string]any {
		var doc any
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &doc))
		byPath := map[string]any{}
		flatten(byPath, "", doc)
		return byPath
	}
	got := values("stdout")
	for path, want := range values(args[0]) {
		if got[path] != want && path != ".format_version" {
			ts.Fatalf("%s is %v, want %v", path, got[path], want)
		}
	}
}

func flatten(into map[string]any, path string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			flatten(into, path+"."+key, field)
		}
	case []any:
		for i, element := range v {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), element)
		}
	case string:
		if at, err := time.Parse(time.RFC3339Nano, v); err == nil { // it may be printed in the local zone
			v = at.UTC().Format(time.RFC3339Nano)
		}
		into[path] = v
	default:
		into[path] = value
	}
}
