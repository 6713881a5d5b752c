package answer

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"delta/core/llm"
)

const space = " \t\r\n"

// wrappers are what models put around a call that they write as text.
func wrappers() []string {
	return []string{"<tool_call>", "</tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "```json", "```"}
}

func skipWrappers(s string) string {
	for before := ""; s != before; {
		before = s
		s = strings.TrimLeft(s, space)
		for _, wrapper := range wrappers() {
			if rest, ok := strings.CutPrefix(s, wrapper); ok {
				s = rest
				break
			}
		}
	}
	return s
}

// opening says whether a reply that starts with s opens as a call does, and
// whether more text could change that.
func opening(s string) (call, sure bool) {
	rest := skipWrappers(s)
	// A fence has been skipped by the time that its language starts to arrive.
	if slices.ContainsFunc(append(wrappers(), "json"), func(w string) bool { return strings.HasPrefix(w, rest) }) {
		return false, false
	}
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "["), space)
	return strings.HasPrefix(rest, "{"), rest != ""
}

// textCalls returns the calls that make up the whole of a reply, or nil if any of it is something else.
func textCalls(reply string, tools []llm.Tool) []llm.Call {
	var calls []llm.Call
	for s := skipWrappers(reply); s != ""; s = skipWrappers(s) {
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(s))
		if err := decoder.Decode(&value); errors.Is(err, io.ErrUnexpectedEOF) {
			return appendUnfinished(calls, s, tools)
		} else if err != nil {
			return nil
		}
		found := callsIn(value, tools, 0)
		if found == nil {
			return nil
		}
		calls = append(calls, found...)
		s = s[decoder.InputOffset():]
	}
	return calls
}

var leadingName = regexp.MustCompile(`^[\[\s]*\{\s*"(?:name|tool|tool_name|function)"\s*:\s*"([^"]+)"`)

// appendUnfinished keeps all of a call that stops halfway as its arguments,
// which therefore never parse: nothing runs, and the model can be told.
func appendUnfinished(calls []llm.Call, s string, tools []llm.Tool) []llm.Call {
	if m := leadingName.FindStringSubmatch(s); m != nil && offered(m[1], tools) {
		return append(calls, llm.Call{Name: m[1], Arguments: s})
	}
	return nil
}

func offered(name string, tools []llm.Tool) bool {
	return slices.ContainsFunc(tools, func(t llm.Tool) bool { return t.Name == name })
}

// callsIn reads a call or a list of them, in the shapes that models are trained on.
func callsIn(value json.RawMessage, tools []llm.Tool, depth int) []llm.Call {
	const deepest = 4
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	if depth > deepest || (json.Unmarshal(value, &list) != nil && json.Unmarshal(value, &fields) != nil) {
		return nil
	}
	if fields != nil {
		return callsInObject(fields, tools, depth)
	}
	var calls []llm.Call
	for _, item := range list {
		found := callsIn(item, tools, depth+1)
		if found == nil {
			return nil
		}
		calls = append(calls, found...)
	}
	return calls
}

func callsInObject(fields map[string]json.RawMessage, tools []llm.Tool, depth int) []llm.Call {
	for _, key := range []string{"tool", "tool_name", "function", "name"} {
		var name string
		if json.Unmarshal(fields[key], &name) == nil && offered(name, tools) {
			delete(fields, key)
			return []llm.Call{{Name: name, Arguments: argumentsIn(fields)}}
		}
	}
	for _, key := range []string{"function", "tool_call", "tool_calls", "function_call"} {
		if inner, ok := fields[key]; ok {
			return callsIn(inner, tools, depth+1)
		}
	}
	for name, args := range fields {
		if len(fields) == 1 && offered(name, tools) && IsObject(string(args)) {
			return []llm.Call{{Name: name, Arguments: string(args)}}
		}
	}
	return nil
}

// argumentsIn finds the arguments among the fields that stand beside a call's name.
func argumentsIn(fields map[string]json.RawMessage) string {
	for _, key := range []string{"arguments", "parameters", "args", "input"} {
		if args, ok := fields[key]; ok && (key == "arguments" || IsObject(string(args))) {
			return string(args)
		}
	}
	flat, _ := json.Marshal(fields) // they were just parsed
	return string(flat)
}

// IsObject reports whether s is one whole JSON object.
func IsObject(s string) bool {
	return strings.HasPrefix(strings.TrimLeft(s, space), "{") && json.Valid([]byte(s))
}
