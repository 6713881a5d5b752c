// Package llm is what Delta needs from a chat model, whoever serves it.
//
// Providers live in sub-packages and pass one contract suite (llmtest). A
// provider hands back only the answer: reasoning never reaches Text or the
// stream, and a reply that broke off is an error or is marked Cut.
package llm

import (
	"context"
	"encoding/json"
)

// Role says who a message is from.
type Role string

// The roles of a conversation. The system prompt is a field of Request.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	ToolReply Role = "tool"
)

// Message is one entry of a conversation. Its JSON form is stored.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`

	// Calls are the tools that an Assistant message asks for.
	Calls []Call `json:"calls,omitempty"`

	// CallID and Name tie a ToolReply to its call; Failed marks Text as an error.
	CallID string `json:"callId,omitempty"`
	Name   string `json:"name,omitempty"`
	Failed bool   `json:"failed,omitempty"`

	// Native is the provider's own form of an Assistant message, which that
	// provider replays unchanged and others ignore.
	Native json.RawMessage `json:"native,omitempty"`
}

// Call is the model's request to run a tool.
type Call struct {
	// ID is never empty, and is unique within a conversation.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model wrote, which may not be valid JSON.
	Arguments string `json:"arguments"`
}

// Tool describes a function that the model may call.
type Tool struct {
	Name        string
	Description string
	// Schema is a JSON Schema whose root is an object.
	Schema json.RawMessage
}

// Request is one call to a model.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// MaxTokens bounds the reply; zero leaves it to the server.
	MaxTokens int
	// Format, if set, is a JSON Schema that the server holds the reply's text to,
	// where it can. The model does not see it, and it does not go with Tools.
	Format json.RawMessage
}

// Usage is the server's own count of tokens; zero means it gave none.
type Usage struct {
	Prompt int
	// Cached is the part of Prompt that the server did not compute again.
	Cached     int
	Completion int
}

// Reply is a model's whole answer to a Request.
type Reply struct {
	Message Message
	// Cut says that the model ran out of room, so its text or its last call is incomplete.
	Cut   bool
	Usage Usage
	// Notice is for the user, such as that another model had to answer.
	Notice string
}

// Provider is a chat model. It is safe for concurrent use.
type Provider interface {
	// Name names the model for people, and holds no key.
	Name() string
	// Window is the context size in tokens, or zero if the server does not say.
	Window(ctx context.Context) int
	// CallsTools is false if the server says that the model can't.
	CallsTools(ctx context.Context) bool
	// Chat passes the answer's text to onText as it arrives; the pieces add up to
	// Reply.Message.Text. Failures other than ctx's own are an *Error.
	Chat(ctx context.Context, req Request, onText func(string)) (Reply, error)
}
