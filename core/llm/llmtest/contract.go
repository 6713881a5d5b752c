package llmtest

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"delta/core/llm"
)

// Subject is a provider under test, and the server that speaks its format.
type Subject struct {
	Serve func(t testing.TB, steps ...Step) *Server
	New   func(url, key string, patience llm.Patience) llm.Provider
}

// Contract checks what the agent relies on in every provider.
func Contract(t *testing.T, s Subject) {
	for name, test := range map[string]func(*testing.T){
		"the request arrives":          s.requestArrives,
		"text streams":                 s.textStreams,
		"calls and results":            s.callsAndResults,
		"call ids":                     s.callIDs,
		"another provider's history":   s.foreignHistory,
		"cut arguments":                s.cutArguments,
		"replies":                      s.replies,
		"concurrent use":               s.concurrentUse,
		"refusals":                     s.refusals,
		"a bad key":                    s.badKey,
		"an unreachable server":        s.unreachable,
		"a redirect":                   s.redirect,
		"a busy server is asked again": s.retries,
		"a stall":                      s.stall,
		"a dropped connection":         s.dropped,
		"cancelling during a back-off": s.cancelBackoff,
	} {
		t.Run(name, test)
	}
}

const testKey = "sk-test-0123456789"

func (s Subject) start(t *testing.T, steps ...Step) (*Server, llm.Provider) {
	server := s.Serve(t, steps...)
	server.Key = testKey
	return server, s.at(server.URL)
}

func (s Subject) at(url string) llm.Provider {
	return s.New(url, testKey, llm.Patience{Backoff: time.Millisecond})
}

// Ask returns a request with one user message, which offers fs_list and fs_write.
func Ask(goal string) llm.Request {
	schema := json.RawMessage(`{"properties":{"path":{"type":"string"}},"type":"object"}`)
	return llm.Request{
		Messages: []llm.Message{{Role: llm.User, Text: goal}},
		Tools: []llm.Tool{
			{Name: "fs_list", Description: "List a folder", Schema: schema},
			{Name: "fs_write", Description: "Write a file", Schema: schema},
		},
	}
}

// Chat makes a request that must succeed, and checks that the streamed pieces add up to the text.
func Chat(t testing.TB, provider llm.Provider, req llm.Request) llm.Reply {
	t.Helper()
	var streamed strings.Builder
	reply, err := provider.Chat(t.Context(), req, func(piece string) { streamed.WriteString(piece) })
	if err != nil {
		t.Fatal(err)
	}
	if reply.Message.Role != llm.Assistant || streamed.String() != reply.Message.Text {
		t.Errorf("streamed %q for the message %+v", streamed.String(), reply.Message)
	}
	return reply
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// answered returns req with a reply, as it would come back from storage, and a result for each of its calls.
func answered(t *testing.T, req llm.Request, reply llm.Reply) llm.Request {
	var stored llm.Message
	if err := json.Unmarshal(mustJSON(reply.Message), &stored); err != nil {
		t.Fatal(err)
	}
	req.Messages = append(req.Messages, stored)
	for _, call := range stored.Calls {
		req.Messages = append(req.Messages, llm.Message{Role: llm.ToolReply, CallID: call.ID, Name: call.Name, Text: "ran " + call.Arguments})
	}
	return req
}

func (s Subject) requestArrives(t *testing.T) {
	usage := llm.Usage{Prompt: 30, Cached: 20, Completion: 4}
	server, provider := s.start(t, Step{Text: "Hello.", Usage: usage})
	server.Tokens = 4096
	req := Ask("héllo <b>\n\"世界\"")
	req.System, req.MaxTokens = "Be brief.", 77
	equal(t, "usage", Chat(t, provider, req).Usage, usage)
	equal(t, "requests", server.Requests(), []llm.Request{req})
	equal(t, "window", provider.Window(t.Context()), 4096)
	if name := provider.Name(); name == "" || strings.Contains(name, testKey) {
		t.Errorf("the name is %q", name)
	}
}

// The server never finishes, so only text that is passed on at once can end this test.
func (s Subject) textStreams(t *testing.T) {
	_, provider := s.start(t, Step{Text: "One two three", Hang: true})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var pieces []string
	_, err := provider.Chat(ctx, Ask("count"), func(piece string) {
		if pieces = append(pieces, piece); piece == "three" {
			cancel()
		}
	})
	equal(t, "pieces", pieces, []string{"One ", "two ", "three"})
	wantCancelled(t, err)
}

func wantCancelled(t *testing.T, err error) {
	t.Helper()
	var failure *llm.Error
	if !errors.Is(err, context.Canceled) || errors.As(err, &failure) {
		t.Errorf("want the context's own error, got %v", err)
	}
}

func (s Subject) callsAndResults(t *testing.T) {
	calls := []llm.Call{Call("fs_list", object{"path": "~/é"}), Call("fs_write", object{"path": "b"}), Call("fs_list", nil)}
	server, provider := s.start(t, Step{Reasoning: "Hm.", Text: "Let me look.", Calls: calls}, Step{Text: "All done."}, Step{Text: "Welcome."})
	req := Ask("look")
	reply := Chat(t, provider, req)
	equal(t, "calls", reply.Message.Calls, calls)
	req = answered(t, req, reply)
	req = answered(t, req, Chat(t, provider, req))
	req.Messages = append(req.Messages, llm.Message{Role: llm.User, Text: "thanks"})
	Chat(t, provider, req)
	for i := range req.Messages {
		req.Messages[i].Native = nil
	}
	equal(t, "history", server.Requests()[2].Messages, req.Messages)
}

func (s Subject) callIDs(t *testing.T) {
	call := func(id, path string) llm.Call {
		return llm.Call{ID: id, Name: "fs_list", Arguments: `{"path":"` + path + `"}`}
	}
	step := Step{Calls: []llm.Call{call("", "a"), call("", "b"), call("call_0", "c"), call("call_0", "d")}}
	_, provider := s.start(t, step, step, Step{Text: "Done."})
	req, seen := Ask("look"), map[string]bool{"": true}
	for range 3 {
		reply := Chat(t, provider, req)
		for _, call := range reply.Message.Calls {
			seen[call.ID] = true
		}
		req = answered(t, req, reply)
	}
	equal(t, "distinct ids", len(seen)-1, 8)
}

func (s Subject) foreignHistory(t *testing.T) {
	server, provider := s.start(t, Step{Text: "Sorry."})
	calls := []llm.Call{Call("fs_list", object{"path": "a"}), {ID: "broken", Name: "fs_write", Arguments: `{"path":"b`}}
	foreign := llm.Message{Role: llm.Assistant, Text: "Looking.", Calls: calls, Native: json.RawMessage(`{"other":[1]}`)}
	Chat(t, provider, answered(t, Ask("look"), llm.Reply{Message: foreign}))
	calls[1].Arguments = "{}"
	equal(t, "calls", server.Requests()[0].Messages[1].Calls, calls)
}

// A format may have no way to send half a call. If it has, the half must arrive as it is.
func (s Subject) cutArguments(t *testing.T) {
	for _, half := range []string{`{"path":"a","content":"hal`, `{"path":"a"`, ""} {
		_, provider := s.start(t, Step{Calls: []llm.Call{{ID: "w", Name: "fs_write", Arguments: half}}, Cut: true})
		reply := Chat(t, provider, Ask("write"))
		equal(t, "cut", reply.Cut, true)
		for _, call := range reply.Message.Calls {
			equal(t, "arguments", call.Arguments, half)
		}
	}
}

func (s Subject) replies(t *testing.T) {
	const list = `{"name":"fs_list","arguments":{"path":"~"}}`
	const half = `{"name":"fs_write","arguments":{"path":"a"}`
	for _, row := range []struct {
		step        Step
		text, calls string
	}{
		{step: Step{Text: list}, calls: `fs_list{"path":"~"}`},
		{step: Step{Text: "<think>Hm.</think>\n```json\n" + list + "\n```"}, calls: `fs_list{"path":"~"}`},
		{step: Step{Text: half, Cut: true}, calls: "fs_write" + half},
		{step: Step{Text: "Send " + list + " to list."}, text: "Send " + list + " to list."},
		{step: Step{Text: list + " would list it."}, text: list + " would list it."},
		{step: Step{Text: `{"name":"rm","arguments":{}}`}, text: `{"name":"rm","arguments":{}}`},
		{step: Step{Text: "<think>\nsecret\n</think>\n\nFour."}, text: "Four."},
		{step: Step{Text: "<think>" + list + "</think>No."}, text: "No."},
		{step: Step{Text: "<think>secret", Cut: true}},
		{step: Step{Reasoning: "secret", Text: "Four."}, text: "Four."},
		{step: Step{Text: "It was a dark and", Cut: true}, text: "It was a dark and"},
	} {
		byLetter := row.step
		byLetter.Pieces = strings.Split(row.step.Text, "")
		for _, step := range []Step{row.step, byLetter} {
			_, provider := s.start(t, step, Step{Text: "Fine."})
			reply := Chat(t, provider, Ask("go"))
			calls := ""
			for _, call := range reply.Message.Calls {
				calls += call.Name + call.Arguments
			}
			equal(t, step.Text, []any{reply.Message.Text, calls, reply.Cut}, []any{row.text, row.calls, step.Cut})
			// Whatever the reply was, the conversation can go on.
			next := answered(t, Ask("go"), reply)
			next.Messages = append(next.Messages, llm.Message{Role: llm.User, Text: "and?"})
			Chat(t, provider, next)
		}
	}
}

func (s Subject) concurrentUse(t *testing.T) {
	server, provider := s.start(t)
	var group sync.WaitGroup
	for range 8 {
		server.Add(Step{Text: "One and the same."})
		group.Go(func() {
			provider.Window(t.Context())
			reply, err := provider.Chat(t.Context(), Ask(provider.Name()), nil)
			equal(t, "reply", []any{reply.Message.Text, err}, []any{"One and the same.", nil})
		})
	}
	group.Wait()
}
