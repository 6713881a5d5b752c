package event

import (
	"sync"
	"testing"
)

func TestListenersGetWhatFollowsInOrder(t *testing.T) {
	var bus Bus[int]
	if n := bus.Publish(0); n != 0 {
		t.Errorf("%d listeners got an event before any listened", n)
	}
	first, stopFirst := bus.Listen()
	second, stopSecond := bus.Listen()
	defer stopSecond()
	bus.Publish(1)
	stopFirst()
	stopFirst()
	if n := bus.Publish(2); n != 1 {
		t.Errorf("%d listeners got the event, want 1", n)
	}
	if a, b := <-second, <-second; a != 1 || b != 2 {
		t.Errorf("got %d and %d", a, b)
	}
	if e := <-first; e != 1 {
		t.Errorf("got %d", e)
	}
	if e, open := <-first; open {
		t.Errorf("got %d after stop", e)
	}
}

func TestSlowListenerIsDroppedAlone(t *testing.T) {
	var bus Bus[int]
	slow, stopSlow := bus.Listen()
	defer stopSlow()
	quick, stopQuick := bus.Listen()
	defer stopQuick()
	for i := range 2 * backlog {
		bus.Publish(i)
		if e := <-quick; e != i {
			t.Fatalf("got %d, want %d", e, i)
		}
	}
	count := 0
	for range slow {
		count++
	}
	if count != backlog {
		t.Errorf("the slow listener got %d events, want %d", count, backlog)
	}
}

func TestListenAndPublishAtOnce(t *testing.T) {
	var bus Bus[int]
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			events, stop := bus.Listen()
			bus.Publish(i)
			stop()
			for e := range events {
				if e == i {
					return
				}
			}
			t.Errorf("listener %d missed its own event", i)
		})
	}
	all.Wait()
}
