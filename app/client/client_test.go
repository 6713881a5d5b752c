package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"delta/app/api"
	"delta/app/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fakeCore struct{ http.Handler }

func (fakeCore) Close() error { return nil }

// inProcess returns a client that finds no daemon, and so calls handler.
func inProcess(t *testing.T, handler http.HandlerFunc) *Client {
	opened := false
	return New(config.Folder(t.TempDir()), func() (Core, error) {
		if opened {
			t.Error("the core was opened twice")
		}
		opened = true
		return fakeCore{handler}, nil
	})
}

func TestEventsArriveWhileTheRunGoesOn(t *testing.T) {
	heard := make(chan string)
	c := inProcess(t, api.Streaming(func(_ *http.Request, goal Goal, emit func(Event)) Result {
		emit(Event{Type: EventToken, Text: goal.Goal})
		return Result{Success: true, Response: <-heard}
	}))
	for range 2 {
		result, err := c.Ask(t.Context(), Goal{Goal: "echo"}, func(e Event) { heard <- e.Text })
		if err != nil || result.Response != "echo" {
			t.Errorf("got %+v, %v", result, err)
		}
	}
}

func TestCancellingWaitsForTheRunToWindUp(t *testing.T) {
	c := inProcess(t, api.Streaming(func(r *http.Request, _ Goal, emit func(Event)) Result {
		emit(Event{Type: EventStarted})
		<-r.Context().Done()
		return Result{Response: "Stopped."}
	}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if result, err := c.Ask(ctx, Goal{}, func(Event) { cancel() }); err != nil || result.Response != "Stopped." {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestFailuresBecomeSentences(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"No such run.":               func(w http.ResponseWriter, _ *http.Request) { api.Fail(w, 422, errors.New("no such run")) },
		"run `delta restart`":        http.NotFound,
		"stopped before it answered": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"type":"token"}`+"\n"+`{"ty`) },
	} {
		if _, err := inProcess(t, handler).Undo(t.Context(), "", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnIDCannotChangeTheRoute(t *testing.T) {
	const id = "a/../b?c#d %"
	mux := http.NewServeMux()
	mux.Handle("GET /v1/approvals/{id}", api.JSON(func(r *http.Request) (Question, error) { return Question{ID: r.PathValue("id")}, nil }))
	if q, err := inProcess(t, mux.ServeHTTP).Approval(t.Context(), id); err != nil || q.ID != id {
		t.Errorf("got %q, %v", q.ID, err)
	}
}

func TestAPartOfAnExportIsAnError(t *testing.T) {
	for tail, want := range map[string]string{`{"error":"Entry 2 is damaged."}`: "Entry 2 is damaged.", `{"seq":`: "broke off"} {
		c := inProcess(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"seq":1}`+"\n"+tail) })
		count := 0
		err := c.Export(t.Context(), func(Entry) error { count++; return nil })
		if err == nil || !strings.Contains(err.Error(), want) || count != 1 {
			t.Errorf("got %d entries and %v, want %q", count, err, want)
		}
	}
}

func TestStatusAndStopLeaveNoTrace(t *testing.T) {
	dir := t.TempDir()
	c := New(config.Folder(dir), nil)
	status, err := c.Status(t.Context())
	was, errStop := c.Stop(t.Context())
	if files, _ := os.ReadDir(dir); status.Running || was.Running || errors.Join(err, errStop) != nil || len(files) > 0 {
		t.Errorf("got %+v, %v; %+v, %v; files %v", status, err, was, errStop, files)
	}
}
