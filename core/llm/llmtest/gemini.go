package llmtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"delta/core/llm"
)

// NewGeminiServer starts a server in Gemini's manner, which stops with the
// test. It signs what it says, and refuses the histories that Gemini does.
// Its URL is a value for GOOGLE_GEMINI_BASE_URL.
func NewGeminiServer(t testing.TB, steps ...Step) *Server {
	g := &geminiServer{Server: &Server{}, signed: map[string]signedReply{}}
	g.Add(steps...)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1beta/models/{method}", g.generate)
	mux.HandleFunc("GET /v1beta/models/{model}", func(w http.ResponseWriter, _ *http.Request) {
		sendJSON(w, http.StatusOK, object{"inputTokenLimit": g.Tokens})
	})
	g.URL = g.listen(t, mux)
	return g.Server
}

type geminiServer struct {
	*Server
	signed map[string]signedReply // by signature, under mu
}

type signedReply struct {
	model string
	parts []geminiPart
}

type geminiPart struct {
	Text      string          `json:"text,omitempty"`
	Thought   bool            `json:"thought,omitempty"`
	Signature []byte          `json:"thoughtSignature,omitempty"`
	Call      *geminiFunction `json:"functionCall,omitempty"`
	Result    *geminiFunction `json:"functionResponse,omitempty"`
}

type geminiFunction struct {
	ID       string            `json:"id,omitempty"`
	Name     string            `json:"name"`
	Args     object            `json:"args,omitempty"`
	Response map[string]string `json:"response,omitempty"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiRequest struct {
	SystemInstruction geminiContent
	Contents          []geminiContent
	GenerationConfig  struct{ MaxOutputTokens int }
	Tools             []struct {
		FunctionDeclarations []struct {
			Name, Description    string
			ParametersJSONSchema json.RawMessage
		}
	}
}

func (g *geminiServer) generate(w http.ResponseWriter, r *http.Request) {
	model, ok := strings.CutSuffix(r.PathValue("method"), ":streamGenerateContent")
	if !ok || r.FormValue("alt") != "sse" {
		http.NotFound(w, r)
		return
	}
	if key := r.Header.Get("x-goog-api-key"); key == "" || (g.Key != "" && key != g.Key) {
		sendError(w, http.StatusBadRequest, "API key not valid: "+key)
		return
	}
	step, err := g.accept(r, model)
	if err != nil {
		sendError(w, http.StatusBadRequest, err.Error())
		return
	}
	if sendRefusal(w, step) {
		return
	}
	if step.Reasoning != "" {
		sendParts(w, geminiPart{Text: step.Reasoning, Thought: true})
	}
	for _, part := range g.sign(step, model) {
		sendParts(w, part)
	}
	if sendMishap(w, r, step) {
		return
	}
	finish := "STOP"
	if step.Cut {
		finish = "MAX_TOKENS"
	}
	sendEvent(w, object{"candidates": []object{{"finishReason": finish}}, "usageMetadata": object{
		"promptTokenCount":        step.Usage.Prompt,
		"cachedContentTokenCount": step.Usage.Cached,
		"candidatesTokenCount":    step.Usage.Completion,
	}})
}

func sendParts(w http.ResponseWriter, parts ...geminiPart) {
	sendEvent(w, object{"candidates": []object{{"content": geminiContent{Role: "model", Parts: parts}}}})
}

// sign returns a step's parts, with a signature on the first call, or else on an empty last part.
func (g *geminiServer) sign(step Step, model string) []geminiPart {
	var parts []geminiPart
	for _, piece := range step.pieces() {
		if piece != "" {
			parts = append(parts, geminiPart{Text: piece})
		}
	}
	bearer := len(parts)
	for _, call := range step.Calls {
		function := &geminiFunction{ID: call.ID, Name: call.Name}
		if json.Unmarshal([]byte(call.Arguments), &function.Args) == nil { // Gemini sends only whole calls
			parts = append(parts, geminiPart{Call: function})
		}
	}
	if bearer == len(parts) {
		parts = append(parts, geminiPart{})
	}
	signature := "\xff\xfe" + llm.NewCallID() // not text, like the real ones
	parts[bearer].Signature = []byte(signature)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.signed[signature] = signedReply{model, parts}
	return parts
}

var geminiName = regexp.MustCompile(`^[A-Za-z_][\w.:-]{0,127}$`)

func (g *geminiServer) accept(r *http.Request, model string) (Step, error) {
	var wire geminiRequest
	if err := g.decode(r, &wire); err != nil {
		return Step{}, err
	}
	req := llm.Request{System: flatten(wire.SystemInstruction)[0].Text, MaxTokens: wire.GenerationConfig.MaxOutputTokens}
	for _, tool := range wire.Tools {
		for _, f := range tool.FunctionDeclarations {
			if !geminiName.MatchString(f.Name) {
				return Step{}, fmt.Errorf("invalid function name %q", f.Name)
			}
			req.Tools = append(req.Tools, llm.Tool{Name: f.Name, Description: f.Description, Schema: f.ParametersJSONSchema})
		}
	}
	var awaited []geminiFunction
	for i, content := range wire.Contents {
		var calls, results []geminiFunction
		for _, part := range content.Parts {
			if f := part.Call; f != nil {
				calls = append(calls, geminiFunction{ID: f.ID, Name: f.Name})
			}
			if f := part.Result; f != nil {
				results = append(results, geminiFunction{ID: f.ID, Name: f.Name})
			}
		}
		if len(content.Parts) == 0 || !reflect.DeepEqual(results, awaited) {
			return Step{}, fmt.Errorf("content %d is empty, or does not answer each call before it in order", i)
		}
		if err := g.checkSignatures(content.Parts, model); err != nil {
			return Step{}, fmt.Errorf("content %d: %w", i, err)
		}
		awaited = calls
		req.Messages = append(req.Messages, flatten(content)...)
	}
	if len(awaited) > 0 || len(wire.Contents) == 0 {
		return Step{}, errors.New("the contents are empty, or end in calls with no result")
	}
	return g.next(req)
}

func (g *geminiServer) checkSignatures(parts []geminiPart, model string) error {
	if i := slices.IndexFunc(parts, func(p geminiPart) bool { return p.Call != nil }); i >= 0 && parts[i].Signature == nil {
		return errors.New("function call is missing a thought_signature")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, part := range parts {
		if part.Signature == nil || base64.URLEncoding.EncodeToString(part.Signature) == "skip_thought_signature_validator" {
			continue
		}
		if was := g.signed[string(part.Signature)]; was.model != model || string(mustJSON(was.parts)) != string(mustJSON(parts)) {
			return errors.New("the thought signature is not valid for these parts")
		}
	}
	return nil
}

// flatten returns the messages that one content stands for, which are at least one.
func flatten(content geminiContent) []llm.Message {
	message := llm.Message{Role: llm.User}
	if content.Role == "model" {
		message.Role = llm.Assistant
	}
	var results []llm.Message
	for _, part := range content.Parts {
		message.Text += part.Text
		if f := part.Call; f != nil {
			args := "{}"
			if f.Args != nil {
				args = string(mustJSON(f.Args))
			}
			message.Calls = append(message.Calls, llm.Call{ID: f.ID, Name: f.Name, Arguments: args})
		}
		if f := part.Result; f != nil {
			problem, failed := f.Response["error"]
			results = append(results, llm.Message{
				Role: llm.ToolReply, CallID: f.ID, Name: f.Name, Text: cmp.Or(problem, f.Response["output"]), Failed: failed,
			})
		}
	}
	if results != nil {
		return results
	}
	return []llm.Message{message}
}
