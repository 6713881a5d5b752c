package openai

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"

	"delta/core/llm"
	"delta/core/llm/internal/remote"
	"delta/core/llm/llmtest"
)

// deltas returns a whole stream of the given deltas.
func deltas(each ...string) string {
	var b strings.Builder
	for _, d := range each {
		b.WriteString(`data: {"choices":[{"delta":` + d + "}]}\n\n")
	}
	return b.String() + `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
}

func callDeltas(each ...string) string {
	for i := range each {
		each[i] = `{"tool_calls":[` + each[i] + `]}`
	}
	return deltas(each...)
}

func streams() map[string][2]string {
	hi := deltas(`{"content":"Hi"}`)
	return map[string][2]string{
		"CRLF, a BOM and no space": {"\ufeff" + strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(hi), "Hi"},
		"comments and events":      {": ping\n\nevent: message\nid: 1\ndata:\n\n" + hi, "Hi"},
		"no DONE":                  {strings.TrimSuffix(hi, "\n\ndata: [DONE]\n\n"), "Hi"},
		"nulls":                    {deltas(`null`, `{"content":null,"tool_calls":null}`, `{"content":"Hi","tool_calls":[{}]}`), "Hi"},
		"reasoning":                {deltas(`{"reasoning":"a"}`, `{"reasoning_content":"b","content":"Hi"}`), "Hi"},
		"content in parts":         {deltas(`{"content":[{"type":"thinking","text":"a"},{"type":"text","text":"Hi"}]}`), "Hi"},
		"no streaming":             {"{\n \"choices\": [{\"message\": {\"content\": \"Hi\"},\n \"finish_reason\": \"stop\"}]\n}", "Hi"},
		"a name in pieces": {callDeltas(
			`{"index":0,"id":"a","function":{"name":"fs_"}}`, `{"index":0,"function":{"name":"list"}}`,
			`{"index":0,"function":{"arguments":"{}"}}`), "fs_list{};"},
		"a name on every piece": {callDeltas(
			`{"index":0,"id":"a","function":{"name":"f","arguments":"{\"p\""}}`, `{"index":0,"id":"a","function":{"name":"f","arguments":":1}"}}`,
			`{"index":0,"id":"a","function":{"name":"f","arguments":""}}`), `f{"p":1};`},
		"interleaved": {callDeltas(
			`{"index":0,"function":{"name":"f","arguments":"{"}}`, `{"index":1,"function":{"name":"g","arguments":"{"}}`,
			`{"index":0,"function":{"arguments":"\"p\":1}"}}`, `{"index":1,"function":{"arguments":"}"}}`), `f{"p":1};g{};`},
		"one index for all": {callDeltas(
			`{"index":0,"function":{"name":"f","arguments":"{}"}}`, `{"index":0,"function":{"name":"f","arguments":"{\"p\":1}"}}`), `f{};f{"p":1};`},
		"no index": {callDeltas(
			`{"id":"a","function":{"name":"f","arguments":"{"}}`, `{"function":{"arguments":"}"}}`, `{"id":"b","function":{"name":"g"}}`), "f{};g{};"},
		"arguments as an object": {callDeltas(`{"id":7,"function":{"name":"f","arguments":{"p":1}}}`), `f{"p":1};`},
		"arguments quoted twice": {callDeltas(`{"function":{"name":"f","arguments":"\"{\\\"p\\\":1}\""}}`), `f{"p":1};`},
		"broken arguments":       {callDeltas(`{"function":{"name":"f","arguments":"{\"p\":"}}`), `f{"p":;`},
		"no name":                {callDeltas(`{"function":{"arguments":"{}"}}`), "unnamed{};"},
	}
}

// parse returns the text and then each call, and checks what must hold for any input.
func parse(t *testing.T, body io.Reader) (string, error) {
	t.Helper()
	var streamed strings.Builder
	reply, err := readStream(body, remote.Server{}, llmtest.Ask("hi"), func(piece string) { streamed.WriteString(piece) }, func() {})
	if err != nil {
		var failure *llm.Error
		if !errors.As(err, &failure) || strings.ContainsFunc(failure.Sentence, unicode.IsControl) {
			t.Errorf("a bad error: %q", err)
		}
		return "", err
	}
	result, ids := reply.Message.Text, map[string]bool{"": true}
	if streamed.String() != result {
		t.Errorf("streamed %q of %q", streamed.String(), result)
	}
	for _, call := range reply.Message.Calls {
		if ids[call.ID] || call.Name == "" {
			t.Errorf("a bad call: %+v", call)
		}
		ids[call.ID] = true
		result += call.Name + call.Arguments + ";"
	}
	return result, nil
}

func TestStreams(t *testing.T) {
	for name, row := range streams() {
		if got, err := parse(t, strings.NewReader(row[0])); got != row[1] || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, row[1])
		}
	}
}

func TestAStreamThatBreaksAnywhereIsWholeOrAnError(t *testing.T) {
	for name, row := range streams() {
		for i := range len(row[0]) {
			if got, err := parse(t, strings.NewReader(row[0][:i])); err == nil && got != row[1] {
				t.Errorf("%s, after %d bytes: %q passes for the answer", name, i, got)
			}
		}
	}
}

func FuzzStream(f *testing.F) {
	for _, row := range streams() {
		f.Add(row[0])
	}
	f.Add(`data: {"error":{"code":"x","message":"context size exceeded","n_ctx":5}}`)
	f.Add(deltas(`{"content":"<think>a</think>{\"name\":"}`, `{"content":"\"fs_list\"}"}`))
	f.Fuzz(func(t *testing.T, body string) {
		whole, wholeErr := parse(t, strings.NewReader(body))
		slow, slowErr := parse(t, iotest.OneByteReader(strings.NewReader(body)))
		if whole != slow || (wholeErr == nil) != (slowErr == nil) {
			t.Errorf("at once %q and %v, a byte at a time %q and %v", whole, wholeErr, slow, slowErr)
		}
	})
}
