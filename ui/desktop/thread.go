package desktop

import (
	"context"
	"sync"
	"time"

	"delta/app/client"
)

// thread joins Fyne's thread to the goroutines that wait for I/O in its place.
type thread struct {
	// ctx ends when the app does.
	ctx context.Context
	// post queues a function for Fyne's thread.
	post    func(func())
	workers sync.WaitGroup
}

// do runs f on Fyne's thread, unless the app is ending. It does not wait.
func (t *thread) do(f func()) {
	if t.ctx.Err() == nil {
		t.post(f)
	}
}

// after runs f on Fyne's thread once a time has passed.
func (t *thread) after(delay time.Duration, f func()) {
	t.workers.Go(func() {
		select {
		case <-time.After(delay):
			t.do(f)
		case <-t.ctx.Done():
		}
	})
}

// relay returns a function, for any goroutine, that passes events to show in
// batches. A fast model then costs one redraw for all that arrived during the last.
func (t *thread) relay(show func([]client.Event)) func(client.Event) {
	var mu sync.Mutex
	var waiting []client.Event
	flush := func() {
		mu.Lock()
		batch := waiting
		waiting = nil
		mu.Unlock()
		show(batch)
	}
	return func(e client.Event) {
		mu.Lock()
		waiting = append(waiting, e)
		first := len(waiting) == 1
		mu.Unlock()
		if first {
			t.do(flush)
		}
	}
}
