// Package answer turns what a model wrote into what it meant: it drops the
// reasoning, reads calls that were written as text, and gives each call an id.
//
// Text is held back only while it could be a tag or a call, and what was
// passed on is never taken back. Unfinished JSON is never completed.
package answer

import (
	"encoding/json"
	"slices"
	"strings"

	"delta/core/llm"
)

// Builder gathers one reply.
type Builder struct {
	req    llm.Request
	onText func(string)
	think  thinkFilter
	// held is the start of the reply, for as long as it may be a call.
	held        strings.Builder
	prose, call bool // which of the two the reply opens as, once that is known
	text        strings.Builder
}

// New starts the reply to req. onText may be nil.
func New(req llm.Request, onText func(string)) *Builder {
	return &Builder{req: req, onText: onText, prose: len(req.Tools) == 0}
}

// Write takes the next piece of the model's text.
func (b *Builder) Write(piece string) { b.route(b.think.write(piece)) }

func (b *Builder) route(piece string) {
	if b.prose {
		b.show(piece)
		return
	}
	b.held.WriteString(piece)
	if b.call {
		return
	}
	// Past this much of wrappers and space, waiting for the end is cheaper than looking again.
	const longestOpening = 256
	call, sure := opening(b.held.String())
	b.call = call || (!sure && b.held.Len() > longestOpening)
	if sure && !call {
		b.prose = true
		b.show(b.held.String())
		b.held.Reset()
	}
}

func (b *Builder) show(piece string) {
	b.text.WriteString(piece)
	if piece != "" && b.onText != nil {
		b.onText(piece)
	}
}

// Finish ends the reply, given the calls that the server parsed and whether the model ran out of room.
func (b *Builder) Finish(calls []llm.Call, cut bool) llm.Message {
	b.route(b.think.close(cut))
	var written []llm.Call
	if call, _ := opening(b.held.String()); call {
		written = textCalls(b.held.String(), b.req.Tools)
	}
	if written == nil {
		b.show(b.held.String())
	}
	// A server that parsed the calls may have left their text in too; they count once.
	if len(calls) == 0 {
		calls = written
	}
	return llm.Message{Role: llm.Assistant, Text: b.text.String(), Calls: b.tidy(calls, cut)}
}

func (b *Builder) tidy(calls []llm.Call, cut bool) []llm.Call {
	used := map[string]bool{"": true}
	for _, message := range b.req.Messages {
		for _, call := range message.Calls {
			used[call.ID] = true
		}
	}
	calls = slices.Clone(calls)
	for i := range calls {
		call := &calls[i]
		if used[call.ID] {
			call.ID = llm.NewCallID()
		}
		used[call.ID] = true
		// A cut call with no arguments may have been about to get some.
		if !cut || i < len(calls)-1 {
			call.Arguments = plainArguments(call.Arguments)
		}
	}
	return calls
}

// plainArguments reads the ways to write "none", and an object sent as a string.
func plainArguments(args string) string {
	var inner string
	if json.Unmarshal([]byte(args), &inner) == nil && (inner == "" || IsObject(inner)) {
		args = inner
	}
	if strings.TrimSpace(args) == "" {
		return "{}"
	}
	return args
}
