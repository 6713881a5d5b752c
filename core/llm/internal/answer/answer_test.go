package answer

import (
	"encoding/json"
	"strings"
	"testing"

	"delta/core/llm"
)

func offering() llm.Request { return llm.Request{Tools: []llm.Tool{{Name: "ls"}, {Name: "put"}}} }

// read returns the text and then each call, and checks what was streamed.
func read(t *testing.T, req llm.Request, cut bool, pieces ...string) string {
	t.Helper()
	var streamed strings.Builder
	b := New(req, func(piece string) { streamed.WriteString(piece) })
	for _, piece := range pieces {
		b.Write(piece)
	}
	message := b.Finish(nil, cut)
	if streamed.String() != message.Text {
		t.Errorf("streamed %q of %q", streamed.String(), message.Text)
	}
	result := message.Text
	for _, call := range message.Calls {
		if call.ID == "" || !offered(call.Name, req.Tools) || message.Text != "" {
			t.Errorf("the call %+v came with the text %q", call, message.Text)
		}
		result += "«" + call.Name + " " + call.Arguments + "»"
	}
	return result
}

const same = "(unchanged)"

func rows() [][2]string {
	return [][2]string{
		{"Plain words.", same},
		{"\n\n Indented\n  code ", "Indented\n  code "},
		{"a < b, <b>bold</b>, <thi", same},
		{"<think>a</think>\n\nb", "b"},
		{"<think>a </thin k> `</think>b", "b"},
		{"<thinking>a</thinking>b[THINK]c[/THINK]d", "bd"},
		{"One. <think>a</think>Two.", "One. Two."},
		{"\n</think>\n\nb", "b"},
		{"<think>never closed", ""},
		{"One.\n<think>never closed", "One.\n"},
		{"The <think> tag opens it.", same},
		{"Write `<think>x</think>` or\n```\n<think>y</think>\n```", same},

		{`{"name":"ls","arguments":{"p":1}}`, `«ls {"p":1}»`},
		{` { "arguments": {"p":1}, "name": "ls" } `, `«ls {"p":1}»`},
		{`{"name":"ls","parameters":{"p":1}}`, `«ls {"p":1}»`},
		{`{"name":"ls","arguments":"{\"p\":1}"}`, `«ls {"p":1}»`},
		{`{"name":"ls","arguments":[1]}`, `«ls [1]»`},
		{`{"name":"ls","arguments":null}`, `«ls {}»`},
		{`{"name":"ls"}`, `«ls {}»`},
		{`{"tool":"put","name":"ls"}`, `«put {"name":"ls"}»`},
		{`{"ls":{"p":1}}`, `«ls {"p":1}»`},
		{`{"tool_calls":[{"type":"function","function":{"name":"ls","arguments":"{}"}}]}`, `«ls {}»`},
		{`[TOOL_CALLS][{"name":"ls"},{"name":"put"}]`, `«ls {}»«put {}»`},
		{"<tool_call>\n{\"name\":\"ls\"}\n</tool_call>\n<tool_call>{\"name\":\"put\"}</tool_call>", `«ls {}»«put {}»`},
		{"```json\n{\"name\":\"ls\"}\n```", `«ls {}»`},
		{"```\n{\"name\":\"put\",\"args\":{\"t\":\"```\"}}\n```", "«put {\"t\":\"```\"}»"},
		{`{"name":"put","arguments":{"t":"<think>x</think>"}}`, `«put {"t":"<think>x</think>"}»`},
		{`{"name":"put","arguments":{"t":"hal`, `«put {"name":"put","arguments":{"t":"hal»`},
		{`{"name":"put","arguments":{}`, `«put {"name":"put","arguments":{}»`},

		{`Try {"name":"ls"}`, same},
		{`{"name":"ls"} lists it`, same},
		{`{"name":"Ada","job":"ls"}`, same},
		{`{"name":"rm","arguments":{`, same},
		{`[{"name":"ls"},{"name":"rm"}]`, same},
		{`{"ls":"lists files"}`, same},
		{"```json\n{\"name\":\"ls\"}\n```\nThat is the form.", same},
		{"[a link](x)", same},
		{"{}", same},
		{"[]", same},
		{"```", same},
	}
}

func TestRepliesReadTheSameHoweverTheyAreSplit(t *testing.T) {
	for _, row := range rows() {
		reply, want := row[0], strings.Replace(row[1], same, row[0], 1)
		splits := [][]string{strings.Split(reply, "")}
		for i := range len(reply) {
			splits = append(splits, []string{reply[:i], reply[i:]})
		}
		for _, pieces := range splits {
			if got := read(t, offering(), false, pieces...); got != want {
				t.Errorf("%q\n got %q\nwant %q", pieces, got, want)
				break
			}
		}
	}
}

func TestReasoningThatIsCutStaysHidden(t *testing.T) {
	if got := read(t, offering(), true, "Well, <think>the user"); got != "Well, " {
		t.Errorf("got %q", got)
	}
}

func TestWhatCanNotBeACallIsNotHeldBack(t *testing.T) {
	for start, req := range map[string]llm.Request{"H": offering(), "```py": offering(), "[1": offering(), `{"name"`: {}} {
		var shown string
		New(req, func(piece string) { shown += piece }).Write(start)
		if shown != start {
			t.Errorf("%q shows as %q", start, shown)
		}
	}
}

func TestACallSentBothWaysCountsOnce(t *testing.T) {
	b := New(offering(), nil)
	b.Write(`{"name":"ls"}`)
	if m := b.Finish([]llm.Call{{ID: "a", Name: "ls"}}, false); m.Text != "" || len(m.Calls) != 1 || m.Calls[0].ID != "a" {
		t.Errorf("got %+v", m)
	}
}

func TestNoPrefixOfACallCanRun(t *testing.T) {
	const whole = `{"name":"put","arguments":{"path":"a","more":{"t":"x}"}}}`
	for i := range len(whole) {
		b := New(offering(), nil)
		b.Write(whole[:i])
		for _, call := range b.Finish(nil, true).Calls {
			if json.Valid([]byte(call.Arguments)) {
				t.Errorf("%s became %+v", whole[:i], call)
			}
		}
	}
}

func FuzzSplits(f *testing.F) {
	for _, row := range rows() {
		f.Add(row[0], uint8(2), false)
	}
	f.Fuzz(func(t *testing.T, reply string, size uint8, cut bool) {
		var pieces []string
		for i, n := 0, int(size)+1; i < len(reply); i += n {
			pieces = append(pieces, reply[i:min(i+n, len(reply))])
		}
		if whole, split := read(t, offering(), cut, reply), read(t, offering(), cut, pieces...); whole != split {
			t.Errorf("whole %q, split %q", whole, split)
		}
	})
}
