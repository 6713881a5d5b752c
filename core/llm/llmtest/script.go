// Package llmtest holds scripted models and the contract suite that every
// provider passes. Only tests may import it: a scripted model never ships.
package llmtest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"delta/core/llm"
)

// Step is what a scripted model does with one request.
type Step struct {
	// Text is streamed a word at a time, unless Pieces gives the chunks instead.
	Text   string
	Pieces []string
	Calls  []llm.Call
	// Reasoning is sent first by a server, in the field that its format has for it.
	Reasoning string
	// Cut ends the reply as if the model had run out of room.
	Cut   bool
	Usage llm.Usage

	// Err fails the request once the text is out. A server sends its message
	// as an error in mid-stream.
	Err error
	// Hang blocks, once the text is out, until the request is cancelled.
	Hang bool
	// BreakOff ends the stream, once the text is out, with no finish reason.
	BreakOff bool

	// Status makes a server refuse the request with this HTTP status, and with
	// Text as the error's message.
	Status int
	// Raw is sent by a server as the whole body, in place of all the above but Status.
	Raw string
}

func (s Step) pieces() []string {
	if s.Pieces != nil || s.Text == "" {
		return s.Pieces
	}
	return strings.SplitAfter(s.Text, " ")
}

// Call makes a call with a new id. It panics if args can't be written as JSON.
func Call(name string, args any) llm.Call {
	if args == nil {
		args = struct{}{}
	}
	return llm.Call{ID: llm.NewCallID(), Name: name, Arguments: string(mustJSON(args))}
}

func mustJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// script hands out steps in order, and remembers what was asked.
type script struct {
	mu       sync.Mutex
	steps    []Step
	requests []llm.Request
}

// Add appends steps to the script.
func (s *script) Add(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Requests returns the chat requests so far, oldest first.
func (s *script) Requests() []llm.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *script) next(req llm.Request) (Step, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req.Messages = slices.Clone(req.Messages)
	s.requests = append(s.requests, req)
	if len(s.steps) == 0 {
		return Step{}, fmt.Errorf("the script has no step for request %d", len(s.requests))
	}
	step := s.steps[0]
	s.steps = s.steps[1:]
	return step, nil
}

// Model is an in-memory llm.Provider that follows a script.
type Model struct {
	script
	// Tokens is the context window; set it before the model is used.
	Tokens int
	// NoTools makes it a model that was not trained to call them.
	NoTools bool
}

// Script returns a model that takes one step per request, and fails after the last.
func Script(steps ...Step) *Model {
	m := &Model{}
	m.Add(steps...)
	return m
}

// Name implements llm.Provider.
func (m *Model) Name() string { return ModelName }

// Window implements llm.Provider.
func (m *Model) Window(context.Context) int { return m.Tokens }

// CallsTools implements llm.Provider.
func (m *Model) CallsTools(context.Context) bool { return !m.NoTools }

// Chat implements llm.Provider.
func (m *Model) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	step, err := m.next(req)
	if err != nil {
		return llm.Reply{}, &llm.Error{Fault: llm.Rejected, Sentence: err.Error()}
	}
	for _, piece := range step.pieces() {
		if onText != nil {
			onText(piece)
		}
	}
	switch {
	case step.Hang:
		<-ctx.Done()
		return llm.Reply{}, ctx.Err()
	case step.Err != nil:
		return llm.Reply{}, step.Err
	case step.BreakOff:
		return llm.Reply{}, &llm.Error{Fault: llm.BrokenOff, Sentence: "the scripted answer broke off"}
	case step.Status != 0 || step.Raw != "":
		return llm.Reply{}, &llm.Error{Fault: llm.Rejected, Sentence: "Status and Raw need a scripted server"}
	}
	message := llm.Message{Role: llm.Assistant, Text: strings.Join(step.pieces(), ""), Calls: slices.Clone(step.Calls)}
	return llm.Reply{Message: message, Cut: step.Cut, Usage: step.Usage}, nil
}
