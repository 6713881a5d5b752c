package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"delta/core/text"
)

const maxBody = 1 << 20

// Problem is the body of every answer that is not a success.
type Problem struct {
	Error string `json:"error"`
}

// JSON serves a function's value, or its error as a Problem.
func JSON[T any](serve func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := serve(r)
		if err != nil {
			Fail(w, http.StatusUnprocessableEntity, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // fails only if the caller has left
	}
}

// Fail answers with err as one sentence.
func Fail(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Problem{Error: Sentence(err)})
}

// Sentence words an error for people.
func Sentence(err error) string { return text.Sentence(text.Block(err.Error())) }

// Decode reads a request's JSON body. An empty body is the zero value.
func Decode[T any](r *http.Request) (T, error) {
	var value T
	err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxBody)).Decode(&value)
	if err != nil && !errors.Is(err, io.EOF) {
		return value, fmt.Errorf("the request must be JSON of at most 1 MiB: %w", err)
	}
	return value, nil
}

// Streaming serves a long action as JSON Lines of events, the last of which is its result.
func Streaming[T any](serve func(r *http.Request, body T, emit func(Event)) Result) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := Decode[T](r)
		if err != nil {
			Fail(w, http.StatusBadRequest, err)
			return
		}
		emit := Stream(w)
		result := serve(r, body, emit)
		emit(Event{Type: EventResult, RunID: result.RunID, Result: &result})
	}
}

// Stream starts a JSON Lines answer. The function that it returns is safe for concurrent use.
func Stream(w http.ResponseWriter) func(Event) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	control := http.NewResponseController(w)
	_ = control.Flush()
	encoder := json.NewEncoder(w)
	var mu sync.Mutex
	return func(e Event) {
		mu.Lock()
		defer mu.Unlock()
		// A caller that has left also cancels the request, which ends the action.
		_ = encoder.Encode(e)
		_ = control.Flush()
	}
}
