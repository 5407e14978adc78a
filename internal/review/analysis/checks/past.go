package checks

import (
	"context"
	"time"
)

// pastEnvironment returns the variables that keep the project's later releases out of the
// install step of a past change. A dependency, such as a plugin, can depend on the project.
//
// npm and uv can resolve versions as of a date. pip cannot on every index, but pipReplace
// removes the release that it has installed, and without a cache it leaves no other copy.
func (j Job) pastEnvironment(ctx context.Context) ([]string, error) {
	if !j.Past {
		return nil, nil
	}
	committed, err := j.Snapshot.CommitTime(ctx)
	date := committed.UTC().Format(time.RFC3339)
	return []string{"npm_config_before=" + date, "UV_EXCLUDE_NEWER=" + date, "PIP_NO_CACHE_DIR=1"}, err
}
