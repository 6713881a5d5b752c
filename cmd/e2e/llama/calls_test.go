package llama

import (
	"encoding/json"
	"testing"

	"delta/cmd/e2e/parts"
	"delta/core/llm"
	"delta/core/llm/llmtest"
	"delta/core/llm/openai"
)

// The model was not trained to call tools, but it follows examples. That is
// enough to see calls as the real server parses and streams them.
func TestCalls(t *testing.T) {
	provider := openai.New(openai.Config{URL: parts.StartLlama(t, parts.ChatModel(t), "--chat-template-file", "testdata/tools.jinja")})
	req := llm.Request{MaxTokens: 100, Tools: llmtest.Ask("").Tools[:1]}
	for _, folder := range []string{"/music", "/photos", "/videos"} {
		call := llmtest.Call("fs_list", map[string]string{"path": folder})
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.User, Text: "List " + folder},
			llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}},
			llm.Message{Role: llm.ToolReply, CallID: call.ID, Name: call.Name, Text: "empty"})
	}
	req.Messages = append(req.Messages, llm.Message{Role: llm.User, Text: "List /home/anna/letters"})

	whole := llmtest.Chat(t, provider, req)
	var args struct{ Path string }
	if calls := whole.Message.Calls; len(calls) != 1 || calls[0].Name != "fs_list" || whole.Cut || whole.Message.Text != "" ||
		json.Unmarshal([]byte(calls[0].Arguments), &args) != nil || args.Path != "/home/anna/letters" {
		t.Fatalf("got %+v", whole)
	}

	// Wherever the reply is cut, a call has either the whole arguments or ones that don't parse.
	halves := 0
	for req.MaxTokens = whole.Usage.Completion - 2; req.MaxTokens > 0; req.MaxTokens -= 4 {
		reply := llmtest.Chat(t, provider, req)
		if !reply.Cut {
			t.Errorf("not cut at %d tokens: %+v", req.MaxTokens, reply)
		}
		for _, call := range reply.Message.Calls {
			if !json.Valid([]byte(call.Arguments)) {
				halves++
			} else if call.Arguments != whole.Message.Calls[0].Arguments {
				t.Errorf("at %d tokens the arguments became %s", req.MaxTokens, call.Arguments)
			}
		}
	}
	if halves == 0 {
		t.Error("no cut fell inside the arguments")
	}
}
