package dependency

import (
	"context"
	"errors"
	"time"
)

// ErrDownloading means that a package is not in the cache yet.
var ErrDownloading = errors.New("it is still being downloaded")

// Downloads lets a download take longer than its caller can wait. The zero value is ready
// to use. Calls must not overlap.
type Downloads struct {
	going map[string]chan error
}

// Open is [Cache.Open], but returns ErrDownloading after a wait. The download goes
// on until ctx ends, and the next call for the package waits for the same one.
func (d *Downloads) Open(ctx context.Context, c Cache, p Pin, wait time.Duration) (*Package, error) {
	key := p.File + " " + p.String()
	if d.going[key] == nil {
		if d.going == nil {
			d.going = map[string]chan error{}
		}
		done := make(chan error, 1)
		d.going[key] = done
		go func() {
			source, err := c.Open(ctx, p)
			if err == nil {
				err = source.Close()
			}
			done <- err
		}()
	}
	select {
	case err := <-d.going[key]:
		delete(d.going, key)
		if err != nil {
			return nil, err
		}
		return c.Open(ctx, p)
	case <-time.After(wait):
		return nil, ErrDownloading
	}
}
