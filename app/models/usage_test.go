package models

import (
	"errors"
	"testing"
	"time"

	"delta/app/api"
	"delta/app/config"
	"delta/core/llm"
	"delta/core/llm/llmtest"
	"delta/core/store/storetest"
)

func TestCallsAreCountedByTheLocalDay(t *testing.T) {
	answer := llmtest.Step{Text: "a", Usage: llm.Usage{Prompt: 10, Cached: 3, Completion: 2}}
	evening := time.Date(2026, 3, 1, 23, 59, 0, 0, time.FixedZone("", 8*3600))
	now, db := evening, storetest.Open(t)
	script := llmtest.Script(answer, answer, llmtest.Step{Err: errors.New("refused")}, llmtest.Step{Text: "half", BreakOff: true}, answer)
	model := counted{script, db, func() time.Time { return now }}
	for i := range 5 {
		if i == 4 {
			now = evening.Add(2 * time.Minute)
		}
		if _, err := model.Chat(t.Context(), llm.Request{}, nil); (err != nil) != (i == 2 || i == 3) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	for date, want := range map[time.Time]api.Usage{
		evening: {Calls: 3, PromptTokens: 20, CachedTokens: 6, ReplyTokens: 4},
		now:     {Calls: 1, PromptTokens: 10, CachedTokens: 3, ReplyTokens: 2},
	} {
		if day, err := usageOn(t.Context(), db, date); err != nil || day.Usage != want {
			t.Errorf("%v: got %+v, %v", date, day, err)
		}
	}
}

func TestAGoalStaysWithItsFallbackAndHearsOfBothFailures(t *testing.T) {
	first := llmtest.Script(llmtest.Step{Err: &llm.Error{Fault: llm.Quota, Sentence: "no quota"}})
	second := llmtest.Script(llmtest.Step{Err: &llm.Error{Fault: llm.Overflow, Sentence: "too long", Window: 512}}, llmtest.Step{Text: "a"})
	second.NoTools = true
	model := &fallback{first: first, second: second}
	if !model.CallsTools(t.Context()) {
		t.Error("the second model spoke for the first")
	}
	const notice = "No quota. As DELTA_FALLBACK allows, the conversation went to the local model scripted instead."
	_, err := model.Chat(t.Context(), llm.Request{}, nil)
	if failure, ok := errors.AsType[*llm.Error](err); !ok || *failure != (llm.Error{Fault: llm.Overflow, Window: 512, Sentence: notice + " Too long."}) {
		t.Errorf("got %#v", err)
	}
	reply, err := model.Chat(t.Context(), llm.Request{}, nil)
	if err != nil || reply.Notice != notice || len(first.Requests()) != 1 || model.CallsTools(t.Context()) {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestNamingGeminiAsTheFallbackPutsTheLocalModelFirst(t *testing.T) {
	for name, value := range map[string]string{config.ModelURL: "", config.GeminiKey: "key", config.LocalModel: "/model.gguf", config.Fallback: "gemini"} {
		t.Setenv(name, value)
	}
	settings, err := config.Load(config.Folder(t.TempDir()))
	if first, second := kinds(settings); err != nil || first != api.ModelLocal || second != api.ModelGemini {
		t.Errorf("got %s, then %s (%v)", first, second, err)
	}
}
