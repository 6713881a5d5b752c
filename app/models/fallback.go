package models

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"delta/core/llm"
	"delta/core/text"
)

// fallback is the two models of one goal. The second hears nothing until the first
// has failed, and then keeps the goal, so that no later step waits for the first again.
type fallback struct {
	first, second llm.Provider
	// cloud says that the second is Gemini.
	cloud bool
	// cause is the first model's failure.
	cause atomic.Pointer[llm.Error]
}

func (f *fallback) current() llm.Provider {
	if f.cause.Load() != nil {
		return f.second
	}
	return f.first
}

func (f *fallback) Name() string { return f.current().Name() }

func (f *fallback) Window(ctx context.Context) int { return f.current().Window(ctx) }

func (f *fallback) CallsTools(ctx context.Context) bool { return f.current().CallsTools(ctx) }

func (f *fallback) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	if f.cause.Load() == nil {
		out := &watched{onText: onText}
		reply, err := f.first.Chat(ctx, req, out.text)
		failure, ok := errors.AsType[*llm.Error](err)
		if !ok || out.shown || (failure.Fault != llm.Unreachable && failure.Fault != llm.Busy && failure.Fault != llm.Quota) {
			return reply, err
		}
		f.cause.Store(failure)
		slog.Warn("falling back", "model", f.second.Name(), "fault", failure.Fault)
	}
	who := "the local model " + f.second.Name()
	if f.cloud {
		who = "Google's " + f.second.Name()
	}
	notice := fmt.Sprintf("%s As DELTA_FALLBACK allows, the conversation went to %s instead.", text.Sentence(f.cause.Load().Sentence), who)
	reply, err := f.second.Chat(ctx, req, onText)
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		both := *failure // its fault and window stand, so that an overflow is still trimmed and sent again
		both.Sentence = notice + " " + text.Sentence(failure.Sentence)
		return reply, &both
	}
	if err == nil && len(req.Tools) > 0 && !f.second.CallsTools(ctx) {
		notice += " That model can't call tools."
	}
	reply.Notice = notice
	return reply, err
}
