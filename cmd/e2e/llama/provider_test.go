package llama

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"delta/cmd/e2e/parts"
	"delta/core/llm"
	"delta/core/llm/llmtest"
	"delta/core/llm/openai"
)

const question = "What is the capital of France?"

func say(words string) llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: words}}, MaxTokens: 100}
}

func TestProvider(t *testing.T) {
	const key = "the-right-key"
	url := parts.StartLlama(t, parts.ChatModel(t), "--api-key", key, "--ctx-size", "1024")
	provider := openai.New(openai.Config{URL: url, Key: key})

	t.Run("window and name", func(t *testing.T) {
		if window := provider.Window(t.Context()); window != 1024 || !strings.Contains(provider.Name(), "SmolLM2") {
			t.Errorf("%s has the window %d", provider.Name(), window)
		}
	})
	t.Run("a second turn reuses the first", func(t *testing.T) {
		req := say(question)
		first := llmtest.Chat(t, provider, req)
		if !strings.Contains(first.Message.Text, "Paris") || first.Cut || first.Usage.Prompt == 0 || first.Usage.Completion == 0 {
			t.Errorf("got %+v", first)
		}
		req.Messages = append(req.Messages, first.Message, llm.Message{Role: llm.User, Text: "And of Italy?"})
		second := llmtest.Chat(t, provider, req)
		if !strings.Contains(second.Message.Text, "Rome") || second.Usage.Cached < first.Usage.Prompt {
			t.Errorf("got %+v after a prompt of %d", second, first.Usage.Prompt)
		}
	})
	t.Run("a cut answer", func(t *testing.T) {
		req := say("Tell a long story.")
		req.MaxTokens = 5
		if reply := llmtest.Chat(t, provider, req); !reply.Cut || reply.Usage.Completion != 5 {
			t.Errorf("got %+v", reply)
		}
	})
	t.Run("a format", func(t *testing.T) {
		req := say(question)
		req.Format = json.RawMessage(`{"type":"object","properties":{"pick":{"enum":["x1","x2"]}},"required":["pick"],"additionalProperties":false}`)
		var got struct{ Pick string }
		reply := llmtest.Chat(t, provider, req)
		if json.Unmarshal([]byte(reply.Message.Text), &got) != nil || (got.Pick != "x1" && got.Pick != "x2") {
			t.Errorf("got %+v", reply)
		}
	})
	t.Run("a history with a broken call is accepted", func(t *testing.T) {
		req := llmtest.Ask("Write a note.")
		req.MaxTokens = 5
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "a", Name: "fs_write", Arguments: `{"path":"no`}}},
			llm.Message{Role: llm.ToolReply, CallID: "a", Name: "fs_write", Text: "The arguments stop halfway.", Failed: true},
			llm.Message{Role: llm.User, Text: question})
		llmtest.Chat(t, provider, req)
	})
	t.Run("cancelling", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := provider.Chat(ctx, say("Tell a long story."), func(string) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("overflow", func(t *testing.T) {
		if failure := llmtest.Fails(t, provider, say(strings.Repeat("word ", 2000)), llm.Overflow, "1,024 tokens"); failure.Window != 1024 {
			t.Errorf("the window is %d", failure.Window)
		}
	})
	t.Run("a bad key", func(t *testing.T) {
		llmtest.Fails(t, openai.New(openai.Config{URL: url, Key: "wrong"}), say(question), llm.BadKey, "DELTA_MODEL_KEY")
	})
	t.Run("a wrong path", func(t *testing.T) {
		llmtest.Fails(t, openai.New(openai.Config{URL: url + "/v2", Key: key}), say(question), llm.Rejected, "DELTA_MODEL_URL")
	})
}
