package daemon

import (
	"sync"

	"delta/app/config"
	"delta/core/llm"
	"delta/core/llm/gemini"
	"delta/core/llm/openai"
)

// models keeps the provider of the latest settings, with its connections and what it has learned.
type models struct {
	mu       sync.Mutex
	settings [4]string
	provider llm.Provider
}

// choose returns the model that the settings name, or nil.
func (m *models) choose(s config.Settings) llm.Provider {
	url, name, key, geminiKey := s.Get(config.ModelURL), s.Get(config.Model), s.Get(config.ModelKey), s.Get(config.GeminiKey)
	m.mu.Lock()
	defer m.mu.Unlock()
	if now := [4]string{url, name, key, geminiKey}; now != m.settings {
		m.settings, m.provider = now, nil
		if url != "" {
			m.provider = openai.New(openai.Config{URL: url, Model: name, Key: key})
		} else if geminiKey != "" {
			m.provider = gemini.New(gemini.Config{Key: geminiKey, Model: name})
		}
	}
	return m.provider
}
