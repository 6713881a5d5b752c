// Package models turns the settings into the model that a goal talks to: a server,
// Gemini or the local one, counted, and with a fallback only if the user chose one.
package models

import (
	"context"
	"net/http"
	"sync"
	"time"

	"delta/app/api"
	"delta/app/config"
	"delta/app/engine"
	"delta/core/llm"
	"delta/core/llm/gemini"
	"delta/core/llm/openai"
	"delta/core/store"
)

// Set keeps the models of the latest settings, with their connections and what
// they have learned. It is safe for concurrent use.
type Set struct {
	Folder config.Folder
	// Keeper is the path of the delta binary.
	Keeper string
	// DB is where calls are counted; Local does without.
	DB  *store.DB
	Now func() time.Time

	mu       sync.Mutex
	settings [4]string
	remote   map[string]llm.Provider
	engine   *engine.Server
}

// kinds returns the kind of the model in use, and of its fallback.
func kinds(s config.Settings) (first, second string) {
	// Whoever names Gemini as the fallback does not want it asked first.
	if s.Get(config.Fallback) == api.ModelGemini && s.Get(config.ModelURL) == "" && s.Get(config.LocalModel) != "" && s.Get(config.GeminiKey) != "" {
		return api.ModelLocal, api.ModelGemini
	}
	first, second = api.ModelNone, api.ModelNone
	for _, k := range [][2]string{{api.ModelServer, config.ModelURL}, {api.ModelGemini, config.GeminiKey}, {api.ModelLocal, config.LocalModel}} {
		switch kind := k[0]; {
		case s.Get(k[1]) == "":
		case first == api.ModelNone:
			first = kind
		case s.Get(config.Fallback) == kind:
			second = kind
		}
	}
	return first, second
}

// geminiName is DELTA_MODEL, unless that names a server's model.
func geminiName(s config.Settings) string {
	if s.Get(config.ModelURL) != "" {
		return ""
	}
	return s.Get(config.Model)
}

// Choose returns the model for one goal, or nil if none is set. It starts nothing.
func (m *Set) Choose(s config.Settings) llm.Provider {
	first, second := kinds(s)
	if first != api.ModelLocal && second != api.ModelLocal {
		m.Close()
	}
	switch {
	case first == api.ModelNone:
		return nil
	case second == api.ModelNone:
		return m.provider(first, s)
	}
	return &fallback{first: m.provider(first, s), second: m.provider(second, s), cloud: second == api.ModelGemini}
}

func (m *Set) provider(kind string, s config.Settings) llm.Provider {
	if kind == api.ModelLocal {
		return counted{m.Local(s), m.DB, m.Now}
	}
	url, name, key, geminiKey := s.Get(config.ModelURL), s.Get(config.Model), s.Get(config.ModelKey), s.Get(config.GeminiKey)
	m.mu.Lock()
	defer m.mu.Unlock()
	if now := [4]string{url, name, key, geminiKey}; now != m.settings {
		m.settings, m.remote = now, map[string]llm.Provider{
			api.ModelServer: openai.New(openai.Config{URL: url, Model: name, Key: key}),
			api.ModelGemini: gemini.New(gemini.Config{Key: geminiKey, Model: geminiName(s)}),
		}
	}
	return counted{m.remote[kind], m.DB, m.Now}
}

// server returns the engine for the settings, and gives up one for earlier settings.
func (m *Set) server(s config.Settings) (*engine.Server, error) {
	spec, err := engine.Resolve(s)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.engine == nil || m.engine.Spec() != spec {
		if m.engine != nil {
			m.engine.Close()
		}
		m.engine = engine.New(m.Folder, m.Keeper, spec, m.Now)
	}
	return m.engine, nil
}

// Close gives up the local model, which ends unless another process is using it.
func (m *Set) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.engine != nil {
		m.engine.Close()
		m.engine = nil
	}
}

// Mount adds the routes that describe and warm the model.
func (m *Set) Mount(mux *http.ServeMux) {
	mux.Handle("GET /v1/model", api.JSON(func(r *http.Request) (api.ModelStatus, error) {
		return status(r.Context(), m.Folder, m.DB, m.Now()), nil
	}))
	mux.Handle("POST /v1/warm", api.JSON(func(r *http.Request) (struct{}, error) { return struct{}{}, m.warm(r.Context()) }))
}

func (m *Set) warm(ctx context.Context) error {
	s, err := config.Load(m.Folder)
	if first, _ := kinds(s); err != nil || first != api.ModelLocal {
		return err
	}
	return m.Local(s).use(ctx, func(*engine.Server, string) error { return nil })
}
