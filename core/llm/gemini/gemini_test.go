package gemini

import (
	"encoding/json"
	"log"
	"slices"
	"strings"
	"testing"
	"time"

	"delta/core/llm"
	"delta/core/llm/llmtest"
)

func TestContract(t *testing.T) {
	var printed strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&printed)
	t.Setenv("GOOGLE_API_KEY", "")
	llmtest.Contract(t, llmtest.Subject{
		Serve: llmtest.NewGeminiServer,
		New: func(url, key string, patience llm.Patience) llm.Provider {
			return New(Config{BaseURL: url, Key: key, Patience: patience})
		},
	})
	if printed.Len() > 0 {
		t.Errorf("the SDK printed: %s", &printed)
	}
}

func at(server *llmtest.Server, model string) *Provider {
	return New(Config{BaseURL: server.URL, Key: "test-key", Model: model, Patience: llm.Patience{Backoff: time.Millisecond}})
}

func TestOnlyTheAddressComesFromTheEnvironment(t *testing.T) {
	server := llmtest.NewGeminiServer(t, llmtest.Step{Text: "Hello."})
	server.Key = "mine"
	t.Setenv("GOOGLE_GEMINI_BASE_URL", server.URL)
	t.Setenv("GOOGLE_VERTEX_BASE_URL", server.URL+"/vertex")
	t.Setenv("GOOGLE_API_KEY", "another program's")
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	t.Setenv("GOOGLE_GENAI_API_VERSION", "v1")
	llmtest.Chat(t, New(Config{Key: "mine"}), llmtest.Ask("hi"))
	llmtest.Fails(t, New(Config{}), llmtest.Ask("hi"), llm.BadKey, "needs a key")
}

func TestSettingsSent(t *testing.T) {
	server := llmtest.NewGeminiServer(t, llmtest.Step{Text: "{}"})
	req := llm.Request{Messages: llmtest.Ask("hi").Messages, Format: json.RawMessage(`{"type":"object"}`)}
	llmtest.Chat(t, at(server, ""), req)
	const want = `"generationConfig":{"responseJsonSchema":{"type":"object"},"responseMimeType":"application/json","thinkingConfig":{"thinkingLevel":"LOW"}}`
	if body := server.Bodies()[0]; !strings.Contains(body, want) {
		t.Errorf("sent %s", body)
	}
}

// twoCalls returns a conversation in which the model made two calls, whose results came in reverse.
func twoCalls(t *testing.T) (*llmtest.Server, llm.Request) {
	calls := []llm.Call{llmtest.Call("fs_list", nil), llmtest.Call("fs_write", map[string]string{"path": "a"})}
	server := llmtest.NewGeminiServer(t, llmtest.Step{Text: "Let me see.", Calls: calls}, llmtest.Step{Text: "Done."})
	req := llmtest.Ask("go")
	req.Messages = append(req.Messages, llmtest.Chat(t, at(server, "one"), req).Message,
		llm.Message{Role: llm.ToolReply, CallID: calls[1].ID, Name: "fs_write", Text: "denied", Failed: true},
		llm.Message{Role: llm.ToolReply, CallID: calls[0].ID, Name: "fs_list", Text: "empty"})
	return server, req
}

func TestSignaturesGoBackOnlyToTheirModel(t *testing.T) {
	const skip = "skip/thought/signature/validator" // in the standard alphabet, which the SDK sends
	for model, skips := range map[string]bool{"one": false, "models/one": false, "two": true} {
		server, req := twoCalls(t)
		llmtest.Chat(t, at(server, model), req)
		if body := server.Bodies()[1]; strings.Contains(body, skip) != skips {
			t.Errorf("%s was sent %s", model, body)
		}
	}
}

func TestResultsGoInTheOrderOfTheCalls(t *testing.T) {
	server, req := twoCalls(t)
	llmtest.Chat(t, at(server, "one"), req)
	got := server.Requests()[1].Messages[2:]
	if len(got) != 2 || got[0].Text != "empty" || got[0].Failed || got[1].Text != "denied" || !got[1].Failed {
		t.Errorf("got %+v", got)
	}
}

func TestADamagedHistoryIsStillAccepted(t *testing.T) {
	server, req := twoCalls(t)
	req.Messages[1].Calls = req.Messages[1].Calls[:1]
	llmtest.Chat(t, at(server, "one"), req)

	server, req = twoCalls(t)
	req.Messages = req.Messages[:3]
	llmtest.Chat(t, at(server, "one"), req)
}

// The other tests prove something only if the server does refuse.
func TestTheServerRefusesAlteredParts(t *testing.T) {
	for _, row := range [][3]string{
		{`"thoughtSignature"`, `"dropped"`, "missing a thought_signature"},
		{`"Let "},{"text":"me "`, `"Let me "`, "not valid for these parts"},
	} {
		server, req := twoCalls(t)
		req.Messages[1].Native = json.RawMessage(strings.Replace(string(req.Messages[1].Native), row[0], row[1], 1))
		llmtest.Fails(t, at(server, "one"), req, llm.Rejected, row[2])
	}
}

func TestFailures(t *testing.T) {
	ends := func(reason string) llmtest.Step {
		return llmtest.Step{Raw: `data: {"candidates":[{"content":{"parts":[{"functionCall":{"name":"fs_list"}}]},"finishReason":"` + reason + `"}]}`}
	}
	quota := func(message, id, delay string) llmtest.Step {
		return llmtest.Step{Status: 429, Raw: `{"error":{"code":429,"message":"` + message + `","status":"RESOURCE_EXHAUSTED","details":[
			{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"` + id + `"}]},
			{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"` + delay + `"}]}}`}
	}
	for name, row := range map[string]struct {
		step     llmtest.Step
		fault    llm.Fault
		words    string
		requests int
	}{
		"safety":           {ends("SAFETY"), llm.Blocked, "(safety)", 1},
		"recitation":       {ends("RECITATION"), llm.Blocked, "(recitation)", 1},
		"a malformed call": {ends("MALFORMED_FUNCTION_CALL"), llm.BrokenOff, "malformed function call", 2},
		"a new reason":     {ends("SOMETHING_NEW"), llm.BrokenOff, "something new", 1},
		"a blocked prompt": {llmtest.Step{Raw: `data: {"promptFeedback":{"blockReason":"BLOCKLIST"}}`}, llm.Blocked, "(blocklist)", 1},
		"an empty stop":    {llmtest.Step{Raw: `data: {"candidates":[{"finishReason":"STOP"}]}`}, llm.BrokenOff, "empty answer", 1},
		"the day's quota":  {quota("limit: 20", "GenerateRequestsPerDayPerProjectPerModel", "0.001s"), llm.Quota, "midnight Pacific", 1},
		"no quota":         {quota("limit: 0, model: x", "GenerateRequestsPerMinute", "0.001s"), llm.Quota, "no quota", 1},
		"a short limit":    {quota("limit: 10", "GenerateRequestsPerMinute", "0.001s"), llm.Busy, "too many requests", 4},
		"a long limit":     {quota("limit: 10", "GenerateRequestsPerMinute", "90s"), llm.Busy, "in 90 seconds", 1},
		"a bad key": {
			llmtest.Step{Status: 400, Raw: `{"error":{"code":400,"message":"No.","details":[{"reason":"API_KEY_INVALID"}]}}`},
			llm.BadKey, "GEMINI_API_KEY", 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := llmtest.NewGeminiServer(t, slices.Repeat([]llmtest.Step{row.step}, 5)...)
			llmtest.Fails(t, at(server, ""), llmtest.Ask("hi"), row.fault, row.words)
			if got := len(server.Requests()); got != row.requests {
				t.Errorf("made %d requests, want %d", got, row.requests)
			}
		})
	}
}

func TestAStreamOfTheWrongShapeIsAnError(t *testing.T) {
	for _, chunk := range []string{`null`, `[]`, `{"candidates":7}`, `{"candidates":[null]}`, `{"candidates":[7]}`, `{"candidates":[{"content":{"parts":[null,7]}}]}`} {
		server := llmtest.NewGeminiServer(t, llmtest.Step{Raw: "data: " + chunk})
		llmtest.Fails(t, at(server, ""), llmtest.Ask("hi"), llm.BrokenOff, "broke off")
	}
}
