package openai

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"delta/core/llm"
	"delta/core/llm/llmtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestContract(t *testing.T) {
	llmtest.Contract(t, llmtest.Subject{
		Serve: llmtest.NewServer,
		New: func(url, key string, patience llm.Patience) llm.Provider {
			return New(Config{URL: url, Key: key, Patience: patience})
		},
	})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheAddressAsPeopleTypeIt(t *testing.T) {
	server := llmtest.NewServer(t)
	server.Tokens = 2048
	for _, end := range []string{"", "/", "/v1", "/v1/", "/v1/chat/completions"} {
		server.Add(llmtest.Step{Text: "Hello."})
		provider := New(Config{URL: strings.TrimSuffix(server.URL, "/v1") + end})
		llmtest.Chat(t, provider, llmtest.Ask("hi"))
		if window := provider.Window(t.Context()); window != 2048 {
			t.Errorf("%q: the window is %d", end, window)
		}
	}
	llmtest.Fails(t, New(Config{URL: server.URL + "/wrong"}), llmtest.Ask("hi"), llm.Rejected, "ends in /v1")
	for _, address := range []string{"", "localhost:8080", "http://[", "8080"} {
		provider := New(Config{URL: address})
		llmtest.Fails(t, provider, llmtest.Ask("hi"), llm.Unreachable, "DELTA_MODEL_URL")
		if window := provider.Window(t.Context()); window != 0 {
			t.Errorf("%q: the window is %d", address, window)
		}
	}
}

func TestTheModelAskedFor(t *testing.T) {
	for set, want := range map[string]string{"": llmtest.ModelName, "mine": "mine"} {
		server := llmtest.NewServer(t, llmtest.Step{Text: "Hello."})
		provider := New(Config{URL: server.URL, Model: set})
		llmtest.Chat(t, provider, llmtest.Ask("hi"))
		if body := server.Bodies()[0]; !strings.Contains(body, `"model":"`+want+`"`) || provider.Name() != want {
			t.Errorf("want %s, got %s in %s", want, provider.Name(), body)
		}
	}
}

func TestWindowOfEachServer(t *testing.T) {
	const plain = `{"data":[{"id":"nomic-embed-text"},{"id":"big:120b-cloud"},{"id":"m"}]}`
	for _, row := range []struct {
		server, route, body string
		want                int
	}{
		{"llama-server", "/props?model=m", `{"default_generation_settings":{"n_ctx":8192}}`, 8192},
		{"vLLM", "/v1/models", `{"data":[{"id":"m","max_model_len":32768},{"id":"n","max_model_len":1}]}`, 32768},
		{"OpenRouter", "/v1/models", `{"data":[{"id":"m","context_length":200000}]}`, 200000},
		{"LM Studio", "/api/v0/models", `{"data":[{"id":"m","max_context_length":99999,"loaded_context_length":2048}]}`, 2048},
		{"Ollama", "/api/ps", `{"models":[{"name":"m:latest","context_length":16384}]}`, 16384},
		{"Ollama with nothing loaded", "/api/ps", `{"models":[]}`, 4096},
		{"one that does not say", "/v1/models", plain, 0},
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.RequestURI {
			case row.route:
				fmt.Fprint(w, row.body)
			case "/v1/models":
				fmt.Fprint(w, plain)
			default:
				http.NotFound(w, r)
			}
		})
		if got := New(Config{URL: url}).Window(t.Context()); got != row.want {
			t.Errorf("%s: got %d, want %d", row.server, got, row.want)
		}
	}
}

func TestRefusalsInEachShape(t *testing.T) {
	for _, row := range []struct {
		status int
		body   string
		fault  llm.Fault
		words  string
	}{
		{400, `{"error":{"code":400,"message":"x","type":"exceed_context_size_error","n_ctx":512}}`, llm.Overflow, "512 tokens"},
		{429, `{"error":{"message":"Pay up.","type":"insufficient_quota","code":null}}`, llm.Quota, "(Pay up)"},
		{404, `{"error":"model 'x' not found"}`, llm.Rejected, "(model 'x' not found)"},
		{400, `{"object":"error","message":"no tools here","code":400}`, llm.Rejected, "(no tools here)"},
		{422, `{"detail":"bad field"}`, llm.Rejected, "(bad field)"},
		{400, `plain words`, llm.Rejected, "(plain words)"},
		{200, `{"error":"Unexpected endpoint"}`, llm.BrokenOff, "(Unexpected endpoint)"},
		{200, "<!doctype html>\n<title>Router</title>", llm.Rejected, "DELTA_MODEL_URL"},
		{200, `error: {"code":400,"message":"the request exceeds the available context size"}`, llm.Overflow, "context window"},
		{200, `data: {"choices":[{"delta":{},"finish_reason":"content_filter"}]}`, llm.Blocked, "content filter"},
		{200, "data: {\"choices\":[{\"delta\":{\"content\":\"Hal\"}}]}\n\ndata: [DONE]\n", llm.BrokenOff, "broke off"},
	} {
		server := llmtest.NewServer(t, llmtest.Step{Status: row.status, Raw: row.body})
		llmtest.Fails(t, New(Config{URL: server.URL}), llmtest.Ask("hi"), row.fault, row.words)
	}
}

func TestALongRetryAfterIsReported(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if failure := llmtest.Fails(t, New(Config{URL: url}), llmtest.Ask("hi"), llm.Busy, "in 10 minutes"); failure.Wait != 10*time.Minute {
		t.Errorf("the wait is %v", failure.Wait)
	}
}

func TestWhetherAModelCallsTools(t *testing.T) {
	props := func(caps string) string {
		return `{"default_generation_settings":{"n_ctx":8192},"chat_template_caps":` + caps + `}`
	}
	for _, row := range []struct {
		routes map[string]string
		want   bool
	}{
		{map[string]string{"/props": props(`{"supports_tool_calls":false}`)}, false},
		{map[string]string{"/props": props(`{"supports_tool_calls":true}`)}, true},
		{map[string]string{"/props": props(`{}`)}, true},
		{map[string]string{"/api/ps": `{"models":[]}`, "/api/show": `{"capabilities":["completion"]}`}, false},
		{map[string]string{"/api/ps": `{"models":[]}`, "/api/show": `{"capabilities":["completion","tools"]}`}, true},
		{map[string]string{"/api/ps": `{"models":[]}`}, true},
		{nil, true},
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if body, ok := row.routes[r.URL.Path]; ok {
				fmt.Fprint(w, body)
			} else {
				http.NotFound(w, r)
			}
		})
		if got := New(Config{URL: url, Model: "m"}).CallsTools(t.Context()); got != row.want {
			t.Errorf("%v: got %v", row.routes, got)
		}
	}
}

func TestAKeptConnectionThatTheServerClosesIsNoFailure(t *testing.T) {
	var used sync.Map
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Hi."},"finish_reason":"stop"}]}`)
	})
	model := New(Config{URL: url, Model: "m"})
	for i := range 3 {
		if _, err := model.Chat(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hi"}}}, func(string) {}); err != nil {
			t.Fatalf("request %d: %v", i, err)
		}
	}
}
