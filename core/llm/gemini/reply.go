package gemini

import (
	"cmp"
	"encoding/json"
	"strings"

	"google.golang.org/genai"

	"delta/core/llm"
	"delta/core/llm/internal/answer"
	"delta/core/llm/internal/remote"
)

// reply is the state of one response.
type reply struct {
	answer  *answer.Builder
	started bool
	parts   []*genai.Part
	finish  genai.FinishReason
	blocked genai.BlockedReason
	usage   llm.Usage
}

func newReply(req llm.Request, onText func(string)) *reply {
	return &reply{answer: answer.New(req, onText)}
}

func (r *reply) add(chunk *genai.GenerateContentResponse) {
	r.started = true
	if u := chunk.UsageMetadata; u != nil {
		r.usage = llm.Usage{
			Prompt:     int(u.PromptTokenCount),
			Cached:     int(u.CachedContentTokenCount),
			Completion: int(u.CandidatesTokenCount + u.ThoughtsTokenCount),
		}
	}
	if chunk.PromptFeedback != nil {
		r.blocked = cmp.Or(chunk.PromptFeedback.BlockReason, r.blocked)
	}
	if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil {
		return
	}
	candidate := chunk.Candidates[0]
	r.finish = cmp.Or(candidate.FinishReason, r.finish)
	if candidate.Content == nil {
		return
	}
	for _, part := range candidate.Content.Parts {
		// A signature may come on a part that has nothing else.
		if part == nil || (part.FunctionCall == nil && len(part.ThoughtSignature) == 0 && (part.Text == "" || part.Thought)) {
			continue
		}
		r.parts = append(r.parts, part)
		if !part.Thought {
			r.answer.Write(part.Text)
		}
	}
}

func (p *Provider) finish(r *reply) (llm.Reply, error) {
	if r.blocked != "" {
		return llm.Reply{}, p.server.Blocked(plainly(string(r.blocked)))
	}
	cut := r.finish == genai.FinishReasonMaxTokens || r.finish == genai.FinishReasonContinuation
	if !cut && r.finish != genai.FinishReasonStop {
		return llm.Reply{}, p.unfinished(r.finish)
	}
	var calls []llm.Call
	for _, call := range callsOf(r.parts) {
		var arguments []byte
		if call.Args != nil {
			arguments, _ = json.Marshal(call.Args) // they came from JSON
		}
		calls = append(calls, llm.Call{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
	}
	message := r.answer.Finish(calls, cut)
	message.Native, _ = json.Marshal(native{Model: p.model, Parts: r.parts}) // so did these
	return llm.Reply{Message: message, Cut: cut, Usage: r.usage}, nil
}

func (p *Provider) unfinished(reason genai.FinishReason) *llm.Error {
	words := plainly(string(reason))
	switch reason {
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage, genai.FinishReasonBlocklist,
		genai.FinishReasonProhibitedContent, genai.FinishReasonSPII, genai.FinishReasonModelArmor:
		return p.server.Blocked(words)
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonMalformedResponse:
		failure := p.server.BrokeOff(words)
		failure.Cause = remote.ErrFluke
		return failure
	}
	return p.server.BrokeOff(words)
}

func plainly(constant string) string { return strings.ToLower(strings.ReplaceAll(constant, "_", " ")) }
