// Package event carries what happens in the core to every face that listens.
//
// Publishing never waits. A listener that falls too far behind is dropped, and
// sees its channel close, so that it knows to read the state afresh.
package event

import "sync"

const backlog = 1024

// Bus fans events out to listeners. The zero value is ready to use.
type Bus[T any] struct {
	mu        sync.Mutex
	listeners map[chan T]struct{}
}

// Listen returns the events published from now on, until stop is called.
func (b *Bus[T]) Listen() (events <-chan T, stop func()) {
	ch := make(chan T, backlog)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[chan T]struct{}{}
	}
	b.listeners[ch] = struct{}{}
	return ch, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.drop(ch)
	}
}

// Publish sends e to every listener, and returns how many got it.
func (b *Bus[T]) Publish(e T) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ch := range b.listeners {
		select {
		case ch <- e:
		default:
			b.drop(ch)
		}
	}
	return len(b.listeners)
}

func (b *Bus[T]) drop(ch chan T) {
	if _, ok := b.listeners[ch]; ok {
		delete(b.listeners, ch)
		close(ch)
	}
}
