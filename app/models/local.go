package models

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"delta/app/config"
	"delta/app/engine"
	"delta/core/llm"
	"delta/core/llm/openai"
)

// Local is the local model as an llm.Provider. It is loaded when it is first needed.
type Local struct {
	// Idle is how long it stays in memory after a request; zero means until the Set closes.
	Idle   time.Duration
	name   string
	server func() (*engine.Server, error)
}

// Local returns the local model that the settings name, uncounted.
func (m *Set) Local(s config.Settings) *Local {
	return &Local{
		Idle:   time.Duration(s.Int(config.IdleMinutes)) * time.Minute,
		name:   engine.ModelName(s.Path(config.LocalModel)),
		server: sync.OnceValues(func() (*engine.Server, error) { return m.server(s) }),
	}
}

// Name implements llm.Provider.
func (l *Local) Name() string { return l.name }

// Window implements llm.Provider, without loading the model.
func (l *Local) Window(context.Context) int {
	server, err := l.server()
	if err != nil {
		return 0
	}
	return server.Spec().Window
}

// CallsTools implements llm.Provider.
func (l *Local) CallsTools(ctx context.Context) bool {
	calls := true
	_ = l.use(ctx, func(server *engine.Server, key string) error { // Chat reports a failure
		calls = l.client(server, key).CallsTools(ctx)
		return nil
	})
	return calls
}

// Chat implements llm.Provider. If the server crashes before any text is out, it asks a new one.
func (l *Local) Chat(ctx context.Context, req llm.Request, onText func(string)) (reply llm.Reply, err error) {
	out := &watched{onText: onText}
	err = l.use(ctx, func(server *engine.Server, key string) error {
		for again := true; ; again = false {
			var err error
			if reply, err = l.client(server, key).Chat(ctx, req, out.text); err == nil {
				server.Answered()
			}
			failure, ok := errors.AsType[*llm.Error](err)
			if !ok {
				return err
			}
			failure.Sentence = strings.Replace(failure.Sentence, "the model server at "+localHost, "the local model", 1)
			if out.shown || (failure.Fault != llm.Unreachable && failure.Fault != llm.BrokenOff) {
				return failure
			}
			before := key
			if key, err = server.Ready(ctx); err != nil {
				return unreachable(ctx, err)
			} else if key == before || !again {
				return failure
			}
		}
	})
	return reply, err
}

// localHost stands for the engine's socket.
const localHost = "localhost"

func (l *Local) client(server *engine.Server, key string) *openai.Provider {
	return openai.New(openai.Config{URL: "http://" + localHost, Model: l.name, Key: key, Transport: server.Transport()})
}

// use keeps a ready server in memory while work runs.
func (l *Local) use(ctx context.Context, work func(server *engine.Server, key string) error) error {
	server, err := l.server()
	if err != nil {
		return unreachable(ctx, err)
	}
	defer server.Hold(l.Idle)()
	key, err := server.Ready(ctx)
	if err != nil {
		return unreachable(ctx, err)
	}
	return work(server, key)
}

func unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &llm.Error{Fault: llm.Unreachable, Sentence: err.Error(), Cause: err}
}

// watched passes an answer on, and notes whether any of it went out.
type watched struct {
	onText func(string)
	shown  bool
}

func (w *watched) text(piece string) {
	w.shown = w.shown || piece != ""
	if w.onText != nil {
		w.onText(piece)
	}
}
