package gemini

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"

	"google.golang.org/genai"

	"delta/core/llm"
)

// native is the form of Message.Native.
type native struct {
	// Model made the signatures, which hold for no other.
	Model string        `json:"gemini"`
	Parts []*genai.Part `json:"parts"`
}

func settings(req llm.Request) *genai.GenerateContentConfig {
	config := &genai.GenerateContentConfig{
		MaxOutputTokens: int32(min(req.MaxTokens, math.MaxInt32)),
		ThinkingConfig:  &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevelLow},
		// Each continuation is billed, and nothing bounds their number.
		AutomaticContinuation: new(false),
	}
	if req.System != "" {
		config.SystemInstruction = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	if req.Format != nil {
		config.ResponseMIMEType, config.ResponseJsonSchema = "application/json", req.Format
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range req.Tools {
		function := &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description}
		if tool.Schema != nil {
			function.ParametersJsonSchema = tool.Schema
		}
		functions = append(functions, function)
	}
	if functions != nil {
		config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	return config
}

// contents puts a conversation in Gemini's form, where one message holds the
// results of all the calls before it, in the calls' order.
func contents(messages []llm.Message, model string) []*genai.Content {
	var history []*genai.Content
	add := func(role string, parts []*genai.Part) {
		if len(parts) > 0 {
			history = append(history, &genai.Content{Role: role, Parts: parts})
		}
	}
	for i, message := range messages {
		switch message.Role {
		case llm.User:
			add(genai.RoleUser, textParts(message.Text))
		case llm.Assistant:
			parts := modelParts(message, model)
			add(genai.RoleModel, parts)
			add(genai.RoleUser, resultParts(message.Calls, callsOf(parts), messages[i+1:]))
		}
	}
	return history
}

func textParts(s string) []*genai.Part {
	if s == "" {
		return nil
	}
	return []*genai.Part{{Text: s}}
}

func callsOf(parts []*genai.Part) []*genai.FunctionCall {
	var calls []*genai.FunctionCall
	for _, part := range parts {
		if part != nil && part.FunctionCall != nil {
			calls = append(calls, part.FunctionCall)
		}
	}
	return calls
}

// modelParts replays the model's own parts, if they still stand for the
// message. Otherwise it writes them anew, as another model's.
func modelParts(message llm.Message, model string) []*genai.Part {
	var own native
	sameName := func(a *genai.FunctionCall, b llm.Call) bool { return a.Name == b.Name }
	if json.Unmarshal(message.Native, &own) == nil && own.Model == model && slices.EqualFunc(callsOf(own.Parts), message.Calls, sameName) {
		return own.Parts
	}
	parts := textParts(message.Text)
	for i, call := range message.Calls {
		part := &genai.Part{FunctionCall: &genai.FunctionCall{ID: call.ID, Name: call.Name}}
		// Broken arguments are left out. The call never ran, and its result says why.
		_ = json.Unmarshal([]byte(call.Arguments), &part.FunctionCall.Args)
		if i == 0 {
			// The field is sent in base64, and these words are what must arrive.
			part.ThoughtSignature, _ = base64.RawURLEncoding.DecodeString("skip_thought_signature_validator")
		}
		parts = append(parts, part)
	}
	return parts
}

// resultParts answers each call under the id that Gemini knows it by, which may be none.
func resultParts(calls []llm.Call, sent []*genai.FunctionCall, later []llm.Message) []*genai.Part {
	results := map[string]llm.Message{}
	for _, message := range later {
		if message.Role != llm.ToolReply {
			break
		}
		results[message.CallID] = message
	}
	var parts []*genai.Part
	for i, call := range calls {
		result, ok := results[call.ID]
		response := map[string]any{"output": result.Text}
		if !ok {
			response = map[string]any{"error": "this call has no result"}
		} else if result.Failed {
			response = map[string]any{"error": result.Text}
		}
		parts = append(parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: sent[i].ID, Name: call.Name, Response: response}})
	}
	return parts
}
