package providers

import "sync"

// A Memo keeps, for each key, the first value that was read without an error.
type Memo[K comparable, V any] struct {
	cells sync.Map // of *cell[V], by K
}

type cell[V any] struct {
	mu    sync.Mutex
	value V
	known bool
}

// Get returns the value of a key, and calls read only if there is none yet.
func (m *Memo[K, V]) Get(key K, read func() (V, error)) (value V, err error) {
	stored, _ := m.cells.LoadOrStore(key, new(cell[V]))
	c := stored.(*cell[V])
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.known {
		c.value, err = read()
		c.known = err == nil
	}
	return c.value, err
}
