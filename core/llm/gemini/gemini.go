// Package gemini is Google's Gemini as an llm.Provider, through its SDK.
//
// Gemini signs its replies and wants them back unchanged, so each reply's
// parts are kept in Message.Native and replayed from there.
package gemini

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/genai"

	"delta/core/llm"
	"delta/core/llm/internal/remote"
	"delta/core/text"
)

// DefaultModel is an alias, so it outlives the retirement of any one model.
const DefaultModel = "gemini-flash-latest"

// Config says which key and model to use.
type Config struct {
	Key string
	// Model is the model's name; empty means DefaultModel.
	Model string
	// BaseURL is the service's address; empty means GOOGLE_GEMINI_BASE_URL, or else Google's.
	BaseURL string

	Patience llm.Patience
}

// Provider is a Gemini model.
type Provider struct {
	model  string
	server remote.Server
	models func() (*genai.Models, error)
	window atomic.Int32
}

// New does no I/O; a fault in config is reported by Chat.
func New(config Config) *Provider {
	p := &Provider{model: strings.TrimPrefix(cmp.Or(config.Model, DefaultModel), "models/"), server: remote.Server{
		Who:        "Gemini",
		KeySetting: "GEMINI_API_KEY",
		Reach:      "check the network, and GOOGLE_GEMINI_BASE_URL if it is set",
		Find:       "set DELTA_MODEL to a current Gemini model, or unset it",
		Secrets:    []string{config.Key},
		Patience:   config.Patience,
	}}
	p.models = sync.OnceValues(func() (*genai.Models, error) {
		if config.Key == "" { // the SDK would take another from the environment
			return nil, p.server.Fail(llm.BadKey, "needs a key", "", "set GEMINI_API_KEY")
		}
		client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
			APIKey:     config.Key,
			Backend:    genai.BackendGeminiAPI, // whatever the environment says
			HTTPClient: remote.Client(quietTransport{}),
			// The aliases exist only in v1beta.
			HTTPOptions: genai.HTTPOptions{BaseURL: config.BaseURL, APIVersion: "v1beta"},
		})
		if err != nil {
			return nil, p.server.Unreachable(err)
		}
		return client.Models, nil
	})
	return p
}

// Name implements llm.Provider.
func (p *Provider) Name() string { return text.Line(p.model) }

// Window implements llm.Provider.
func (p *Provider) Window(ctx context.Context) int {
	if models, err := p.models(); err == nil && p.window.Load() == 0 {
		ctx, cancel := context.WithTimeout(ctx, remote.QuestionTime)
		defer cancel()
		model, err := guarded(func() (*genai.Model, error) { return models.Get(ctx, p.model, nil) })
		if err == nil {
			p.window.Store(model.InputTokenLimit)
		}
	}
	return int(p.window.Load())
}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	models, err := p.models()
	if err != nil {
		return llm.Reply{}, err
	}
	history := contents(req.Messages, p.model)
	return p.server.Chat(ctx, onText, func(ctx context.Context, onText func(string), alive func()) (llm.Reply, error) {
		next, stop := iter.Pull2(models.GenerateContentStream(ctx, p.model, history, settings(req)))
		defer stop()
		for reply := newReply(req, onText); ; {
			chunk, err := guarded(func() (*genai.GenerateContentResponse, error) {
				chunk, err, _ := next()
				return chunk, err
			})
			if err != nil {
				return llm.Reply{}, p.failure(err, reply.started)
			} else if chunk == nil {
				return p.finish(reply)
			}
			alive()
			reply.add(chunk)
		}
	})
}

// guarded calls the SDK, which panics on a response of the wrong shape.
func guarded[T any](call func() (*T, error)) (result *T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the SDK can't read the response: %v", cause)
		}
	}()
	return call()
}

// quietTransport ends a body that fails, since the SDK would print the failure
// over the user's terminal. The missing finish reason still tells of it.
type quietTransport struct{}

func (quietTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = quietBody{response.Body}
	}
	return response, err
}

type quietBody struct{ io.ReadCloser }

func (b quietBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

// CallsTools implements llm.Provider.
func (p *Provider) CallsTools(context.Context) bool { return true }
