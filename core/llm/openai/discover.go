package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"delta/core/llm/internal/remote"
)

// listing is a server's list of models, with each server's name for the context window.
type listing struct {
	Data []struct {
		ID       string `json:"id"`
		VLLM     int    `json:"max_model_len"`
		Router   int    `json:"context_length"`
		Groq     int    `json:"context_window"`
		LMStudio int    `json:"loaded_context_length"`
	} `json:"data"`
}

// Eligible says whether a listed model may be used without being named. Servers list
// embedding models too, and Ollama lists those that it runs in its cloud.
func Eligible(id string) bool {
	id = strings.ToLower(id)
	return !strings.Contains(id, "embed") && !strings.HasSuffix(id, "cloud")
}

// model returns the name to ask for. If the server lists none, the request
// goes without, and its answer says what is wrong.
func (p *Provider) model(ctx context.Context) string {
	p.mu.Lock()
	name := cmp.Or(p.config.Model, p.first)
	p.mu.Unlock()
	if name != "" {
		return name
	}
	ctx, cancel := context.WithTimeout(ctx, remote.QuestionTime)
	defer cancel()
	var models listing
	if !p.get(ctx, p.base.JoinPath("models"), &models) {
		return ""
	}
	for _, m := range models.Data {
		if Eligible(m.ID) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.first = m.ID
			return m.ID
		}
	}
	return ""
}

// forget drops what was learned: a server that failed may come back as another.
func (p *Provider) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.first, p.windowAt = "", time.Time{}
}

// Window implements llm.Provider. It asks the server at most once a minute, unless a request failed.
func (p *Provider) Window(ctx context.Context) int {
	p.mu.Lock()
	window, fresh := p.window, time.Since(p.windowAt) < time.Minute
	p.mu.Unlock()
	if fresh || p.base == nil {
		return window
	}
	limited, cancel := context.WithTimeout(ctx, remote.QuestionTime)
	defer cancel()
	window, noTools := p.askAbout(limited, p.model(limited))
	window = max(0, window)
	if ctx.Err() == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.window, p.noTools, p.windowAt = window, noTools, time.Now()
	}
	return window
}

// CallsTools implements llm.Provider. llama-server and Ollama say; with others it is taken on trust.
func (p *Provider) CallsTools(ctx context.Context) bool {
	p.Window(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.noTools
}

func (p *Provider) askAbout(ctx context.Context, model string) (window int, noTools bool) {
	var props struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Template struct {
			Calls *bool `json:"supports_tool_calls"`
		} `json:"chat_template_caps"`
	}
	address := p.beside("props")
	query := address.Query()
	query.Set("model", model) // for llama-server as a router
	address.RawQuery = query.Encode()
	if p.get(ctx, address, &props) && props.Settings.Window > 0 {
		return props.Settings.Window, props.Template.Calls != nil && !*props.Template.Calls
	}
	for _, address := range []*url.URL{p.base.JoinPath("models"), p.beside("api/v0/models")} {
		var models listing
		p.get(ctx, address, &models)
		for _, m := range models.Data {
			if window := cmp.Or(m.LMStudio, m.VLLM, m.Router, m.Groq); m.ID == model && window > 0 {
				return window, false
			}
		}
	}
	window = p.ollamaWindow(ctx, model)
	return window, window > 0 && p.ollamaLacksTools(ctx, model)
}

func (p *Provider) ollamaLacksTools(ctx context.Context, model string) bool {
	question, _ := json.Marshal(map[string]string{"model": model}) // strings can't fail
	response, err := p.send(ctx, http.MethodPost, p.beside("api/show"), question)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var shown struct{ Capabilities []string }
	err = json.NewDecoder(io.LimitReader(response.Body, 8<<20)).Decode(&shown)
	return err == nil && len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, "tools")
}

func (p *Provider) ollamaWindow(ctx context.Context, model string) int {
	// Ollama tells only of a loaded model, and drops what overflows without a
	// word, so until it tells, count on its smallest default.
	const smallest = 4096
	var loaded struct {
		Models []struct {
			Name   string `json:"name"`
			Window int    `json:"context_length"`
		} `json:"models"`
	}
	if !p.get(ctx, p.beside("api/ps"), &loaded) || loaded.Models == nil {
		return 0
	}
	for _, m := range loaded.Models {
		if m.Name == model || m.Name == model+":latest" {
			return cmp.Or(m.Window, smallest)
		}
	}
	return smallest
}

// beside returns the address of a route that stands next to /v1.
func (p *Provider) beside(route string) *url.URL {
	address := *p.base
	address.Path = path.Join("/", strings.TrimSuffix(address.Path, "/v1"), route)
	return &address
}
