package llmtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"delta/core/llm"
)

// ModelName is what every scripted model is called.
const ModelName = "scripted"

// Server is a loopback model server that follows a script.
type Server struct {
	script
	URL string
	// Key, unless empty, is the only key accepted; a wrong one is echoed in
	// the refusal. Tokens is the context window. Set both before the first request.
	Key    string
	Tokens int

	bodies []string
}

// Bodies returns the chat requests so far, as they were sent.
func (s *Server) Bodies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func (s *Server) listen(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		// A hanging step ends only with its connection.
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func (s *Server) decode(r *http.Request, into any) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.bodies = append(s.bodies, string(body))
	s.mu.Unlock()
	return json.Unmarshal(body, into)
}

// object is a JSON object of a wire format.
type object = map[string]any

func sendJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(mustJSON(value))
}

func sendEvent(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\n", mustJSON(value))
	_ = http.NewResponseController(w).Flush()
}

// sendRefusal answers for a step that has no reply to stream, and says if it was one.
func sendRefusal(w http.ResponseWriter, step Step) bool {
	switch {
	case step.Raw != "":
		w.WriteHeader(max(step.Status, http.StatusOK))
		_, _ = io.WriteString(w, step.Raw)
	case step.Status != 0:
		sendError(w, step.Status, step.Text)
	default:
		return false
	}
	return true
}

func sendError(w http.ResponseWriter, status int, message string) {
	sendJSON(w, status, errorObject(status, message))
}

func errorObject(status int, message string) object {
	return object{"error": object{"code": status, "message": message}}
}

// sendMishap ends the stream of a step that does not finish, and says if it was one.
func sendMishap(w http.ResponseWriter, r *http.Request, step Step) bool {
	if step.Hang {
		<-r.Context().Done()
	} else if step.Err != nil {
		sendEvent(w, errorObject(http.StatusInternalServerError, step.Err.Error()))
	}
	return step.Hang || step.Err != nil || step.BreakOff
}

func halves(s string) []string {
	runes := []rune(s)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// NewServer starts an OpenAI-compatible server in llama-server's manner, which
// stops with the test. Its URL ends in /v1.
func NewServer(t testing.TB, steps ...Step) *Server {
	s := &Server{}
	s.Add(steps...)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.chatCompletions)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		sendJSON(w, http.StatusOK, object{"data": []object{{"id": ModelName}}})
	})
	mux.HandleFunc("GET /props", func(w http.ResponseWriter, _ *http.Request) {
		sendJSON(w, http.StatusOK, object{"default_generation_settings": object{"n_ctx": s.Tokens}})
	})
	s.URL = s.listen(t, mux) + "/v1"
	return s
}

func (s *Server) chatCompletions(w http.ResponseWriter, r *http.Request) {
	if key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); s.Key != "" && key != s.Key {
		sendError(w, http.StatusUnauthorized, "Incorrect API key provided: "+key)
		return
	}
	step, err := s.acceptChat(r)
	if err != nil {
		sendError(w, http.StatusBadRequest, err.Error())
		return
	}
	if sendRefusal(w, step) {
		return
	}
	send := func(delta object, finish any) {
		sendEvent(w, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	send(object{"role": "assistant", "content": nil}, nil)
	if step.Reasoning != "" {
		send(object{"reasoning_content": step.Reasoning}, nil)
	}
	for _, piece := range step.pieces() {
		send(object{"content": piece}, nil)
	}
	finish := "stop"
	for i, call := range step.Calls {
		finish = "tool_calls"
		args := halves(call.Arguments)
		first := object{"name": call.Name, "arguments": args[0]}
		send(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": first}}}, nil)
		send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": args[1]}}}}, nil)
	}
	if sendMishap(w, r, step) {
		return
	}
	if step.Cut {
		finish = "length"
	}
	send(object{}, finish)
	sendEvent(w, object{"choices": []object{}, "usage": object{
		"prompt_tokens":         step.Usage.Prompt,
		"completion_tokens":     step.Usage.Completion,
		"prompt_tokens_details": object{"cached_tokens": step.Usage.Cached},
	}})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

type chatRequest struct {
	MaxTokens int `json:"max_tokens"`
	Tools     []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	Messages []struct {
		Role, Content string
		CallID        string `json:"tool_call_id"`
		Calls         []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
}

// acceptChat refuses the histories that real servers refuse, and takes the next step.
func (s *Server) acceptChat(r *http.Request) (Step, error) {
	var wire chatRequest
	if err := s.decode(r, &wire); err != nil {
		return Step{}, err
	}
	req := llm.Request{MaxTokens: wire.MaxTokens}
	for _, tool := range wire.Tools {
		f := tool.Function
		req.Tools = append(req.Tools, llm.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters})
	}
	unanswered := map[string]string{}
	for i, m := range wire.Messages {
		if m.Role == "system" && i == 0 {
			req.System = m.Content
			continue
		}
		message := llm.Message{Role: llm.Role(m.Role), Text: m.Content, CallID: m.CallID, Name: unanswered[m.CallID]}
		if _, awaited := unanswered[m.CallID]; !awaited && (message.Role == llm.ToolReply || len(unanswered) > 0) {
			return Step{}, fmt.Errorf("message %d parts a call from its result", i)
		}
		delete(unanswered, m.CallID)
		for _, call := range m.Calls {
			if !json.Valid([]byte(call.Function.Arguments)) {
				return Step{}, fmt.Errorf("failed to parse tool call arguments as JSON in message %d", i)
			}
			unanswered[call.ID] = call.Function.Name
			message.Calls = append(message.Calls, llm.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		req.Messages = append(req.Messages, message)
	}
	if len(unanswered) > 0 {
		return Step{}, fmt.Errorf("%d calls have no result", len(unanswered))
	}
	return s.next(req)
}
