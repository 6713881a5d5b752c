// Package openai is a thin streaming client of any OpenAI-compatible server:
// llama-server, Ollama, LM Studio, vLLM or a hosted one. It sends only fields
// that they all know, and reads their many departures from the format.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"delta/core/llm"
	"delta/core/llm/internal/remote"
	"delta/core/text"
)

// Config says which server and model to use.
type Config struct {
	// URL is the API's base, such as http://127.0.0.1:8080/v1. With no path, /v1 is meant.
	URL string
	// Model is the model's name; empty means the first that the server lists.
	Model string
	// Key is sent as a bearer token, unless it is empty.
	Key string

	Patience llm.Patience
	// Transport, unless nil, carries the requests: over a Unix socket, for one.
	Transport http.RoundTripper
}

// Provider is a model on an OpenAI-compatible server.
type Provider struct {
	config Config
	base   *url.URL // nil if the URL is not one
	server remote.Server
	client *http.Client

	mu       sync.Mutex // guards what was learned from the server
	first    string
	window   int
	noTools  bool
	windowAt time.Time
}

// New does no I/O; a fault in config is reported by Chat.
func New(config Config) *Provider {
	p := &Provider{config: config, client: remote.Client(config.Transport), server: remote.Server{
		Who:        "the model server",
		KeySetting: "DELTA_MODEL_KEY",
		Reach:      "start it, or correct DELTA_MODEL_URL",
		Find:       "check DELTA_MODEL, and DELTA_MODEL_URL, which usually ends in /v1",
		Secrets:    []string{config.Key},
		Patience:   config.Patience,
	}}
	base, err := url.Parse(config.URL)
	if err != nil || base.Host == "" {
		return p
	}
	base.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/v1")
	password, _ := base.User.Password()
	p.base = base
	p.server.Who += " at " + text.Line(base.Host)
	p.server.Secrets = append(p.server.Secrets, password, base.RawQuery)
	return p
}

// Name implements llm.Provider.
func (p *Provider) Name() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return text.Line(cmp.Or(p.config.Model, p.first, p.server.Who))
}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	if p.base == nil {
		return llm.Reply{}, p.server.Fail(llm.Unreachable, "has no valid address", "",
			"set DELTA_MODEL_URL to one such as http://127.0.0.1:8080/v1")
	}
	return p.server.Chat(ctx, onText, func(ctx context.Context, onText func(string), alive func()) (llm.Reply, error) {
		reply, err := p.attempt(ctx, req, onText, alive)
		if err != nil {
			p.forget()
		}
		return reply, err
	})
}

func (p *Provider) attempt(ctx context.Context, req llm.Request, onText func(string), alive func()) (llm.Reply, error) {
	body, err := json.Marshal(p.encode(req, p.model(ctx)))
	if err != nil {
		return llm.Reply{}, p.server.Fail(llm.Rejected, "can't be sent a broken schema", err.Error(), "remove the tool that has it")
	}
	response, err := p.send(ctx, http.MethodPost, p.base.JoinPath("chat/completions"), body)
	if err != nil {
		return llm.Reply{}, p.server.Unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return llm.Reply{}, p.server.Refused(readRefusal(response))
	}
	return readStream(response.Body, p.server, req, onText, alive)
}

func (p *Provider) send(ctx context.Context, method string, address *url.URL, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	// This is not sent. It lets Go try again on a new connection when the server has
	// just closed a kept one, as llama-server does; a request changes nothing.
	request.Header["Idempotency-Key"] = nil
	if p.config.Key != "" {
		request.Header.Set("Authorization", "Bearer "+p.config.Key)
	}
	return p.client.Do(request)
}

// get reports whether the server answered with JSON that fits into.
func (p *Provider) get(ctx context.Context, address *url.URL, into any) bool {
	response, err := p.send(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(response.Body, longestLine)).Decode(into) == nil
}
