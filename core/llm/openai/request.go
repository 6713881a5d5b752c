package openai

import (
	"encoding/json"

	"delta/core/llm"
	"delta/core/llm/internal/answer"
)

// request keeps what changes from turn to turn at its end.
type request struct {
	Model               string          `json:"model,omitempty"`
	Stream              bool            `json:"stream"`
	StreamOptions       map[string]bool `json:"stream_options"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	Format              map[string]any  `json:"response_format,omitempty"`
	Tools               []function      `json:"tools,omitempty"`
	Messages            []message       `json:"messages"`
}

type message struct {
	Role    string     `json:"role"`
	Content string     `json:"content"`
	Calls   []function `json:"tool_calls,omitempty"`
	CallID  string     `json:"tool_call_id,omitempty"`
}

// function is a tool on offer, or a call of one.
type function struct {
	ID       string `json:"id,omitempty"`
	Type     string `json:"type"`
	Function detail `json:"function"`
}

type detail struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

func (p *Provider) encode(req llm.Request, model string) request {
	r := request{Model: model, Stream: true, StreamOptions: map[string]bool{"include_usage": true}, MaxTokens: req.MaxTokens}
	if p.base.Hostname() == "api.openai.com" { // its newer models refuse the older name, and a temperature
		r.MaxTokens, r.MaxCompletionTokens = 0, req.MaxTokens
	} else if req.Format != nil {
		r.Temperature = new(float64) // a choice should be the likeliest one
	}
	if req.Format != nil {
		r.Format = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "schema": req.Format}}
	}
	for _, tool := range req.Tools {
		r.Tools = append(r.Tools, function{Type: "function", Function: detail{
			Name: tool.Name, Description: tool.Description, Parameters: tool.Schema,
		}})
	}
	if req.System != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: req.System})
	}
	for _, m := range req.Messages {
		out := message{Role: string(m.Role), Content: m.Text, CallID: m.CallID}
		for _, call := range m.Calls {
			// Servers refuse a history with broken arguments. The call never
			// ran, and its result says why.
			if !answer.IsObject(call.Arguments) {
				call.Arguments = "{}"
			}
			out.Calls = append(out.Calls, function{ID: call.ID, Type: "function", Function: detail{
				Name: call.Name, Arguments: call.Arguments,
			}})
		}
		r.Messages = append(r.Messages, out)
	}
	return r
}
