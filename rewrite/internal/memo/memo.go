// Package memo remembers a function of a text, for as long as the process runs and within a limit.
package memo

import (
	"cmp"
	"strings"
	"sync"
)

// usualLimit bounds the bytes of text that a memo holds.
const usualLimit = 4 << 20

// A Memo holds the results for some texts. It forgets all of them when it is full.
type Memo[T any] struct {
	Limit int // of the bytes of text that it holds; 0 is usualLimit

	lock    sync.Mutex
	results map[string]T
	size    int
}

// Of returns what compute gives for a text.
func (m *Memo[T]) Of(text string, compute func() T) T {
	m.lock.Lock()
	result, known := m.results[text]
	m.lock.Unlock()
	if known {
		return result
	}
	result = compute()
	m.lock.Lock()
	defer m.lock.Unlock()
	const overhead = 100
	if m.size += len(text) + overhead; m.results == nil || m.size > cmp.Or(m.Limit, usualLimit) {
		m.results, m.size = map[string]T{}, len(text)
	}
	m.results[strings.Clone(text)] = result // The text may be a part of a much longer one.
	return result
}
