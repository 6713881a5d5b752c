package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"delta/core/llm"
	"delta/core/text"
)

const (
	// assumedWindow is for a server that does not say. Too large a guess would lose text in silence.
	assumedWindow = 8192
	bytesPerToken = 3
	maxResult     = 24 << 10
	dropped       = "… [cut to save room]"
	shortPart     = 200
)

func (a *Agent) window() int {
	if a.Window > 0 {
		return a.Window
	}
	return assumedWindow
}

// room is the part of the window that a request may fill; the rest is for the answer.
func (a *Agent) room() int { return a.window() - min(a.window()/5, 8192) }

// budget is how many bytes one tool's result may take.
func (a *Agent) budget() int { return min(a.window()/5*bytesPerToken, maxResult) }

// fit makes room in the order that loses least: long results and arguments of calls
// that have run, then the oldest turns whole, then the steps of the latest turn.
func fit(messages []llm.Message, room int) (fitted []llm.Message, fits bool) {
	messages = slices.Clone(messages)
	total := cost(messages...)
	for i := 0; i < len(messages)-1 && total > room; i++ {
		total -= cost(messages[i])
		messages[i] = shortened(messages[i])
		total += cost(messages[i])
	}
	for total > room {
		next := slices.IndexFunc(messages[1:], func(m llm.Message) bool { return m.Role == llm.User })
		if next < 0 {
			break
		}
		total, messages = total-cost(messages[:next+1]...), messages[next+1:]
	}
	// Then whole steps go, but never the user's message or the latest step.
	for total > room && len(messages) > 2 {
		next := slices.IndexFunc(messages[2:], func(m llm.Message) bool { return m.Role == llm.Assistant })
		if next < 0 {
			break
		}
		total -= cost(messages[1 : next+2]...)
		messages = slices.Delete(messages, 1, next+2)
	}
	// The latest result is cut short, as dropping it would only bring the same call again.
	for last := &messages[len(messages)-1]; total > room && last.Role == llm.ToolReply && len(last.Text) > 200; {
		total -= cost(*last)
		last.Text = text.Clip(last.Text, len(last.Text)*3/4) + "\n[Cut to fit.]"
		total += cost(*last)
	}
	return messages, total <= room
}

// shortened keeps the start of a result, and of each argument, which shows that the call ran.
func shortened(m llm.Message) llm.Message {
	short := func(s string) string {
		if len(s) <= shortPart+len(dropped) {
			return s
		}
		return text.Clip(s, shortPart) + dropped
	}
	if m.Role == llm.ToolReply {
		m.Text = short(m.Text)
	}
	m.Calls = slices.Clone(m.Calls)
	for i, call := range m.Calls {
		var args map[string]any
		if len(call.Arguments) > 2*shortPart && json.Unmarshal([]byte(call.Arguments), &args) == nil {
			for name, value := range args {
				if s, ok := value.(string); ok {
					args[name] = short(s)
				}
			}
			data, _ := json.Marshal(args) // it came from JSON
			m.Calls[i].Arguments = string(data)
		}
	}
	return m
}

// Heal makes a history that any server accepts: it starts with the user, each call is
// followed by its one result, and arguments are JSON objects.
func Heal(history []llm.Message) []llm.Message {
	var healed []llm.Message
	for i, m := range history {
		switch {
		case m.Role == llm.User:
			healed = append(healed, m)
		case m.Role == llm.Assistant && len(healed) > 0:
			healed = append(healed, withResults(m, history[i+1:])...)
		}
	}
	return healed
}

func withResults(m llm.Message, after []llm.Message) []llm.Message {
	if end := slices.IndexFunc(after, func(m llm.Message) bool { return m.Role != llm.ToolReply }); end >= 0 {
		after = after[:end]
	}
	after = slices.Clone(after)
	var calls []llm.Call
	var results []llm.Message
	for _, call := range m.Calls {
		at := slices.IndexFunc(after, func(result llm.Message) bool { return result.CallID == call.ID })
		if at < 0 {
			m.Native = nil
			continue
		}
		if !json.Valid([]byte(call.Arguments)) || !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") {
			call.Arguments = "{}"
		}
		calls, results = append(calls, call), append(results, after[at])
		after = slices.Delete(after, at, at+1)
	}
	if m.Calls = calls; m.Text == "" && calls == nil {
		return nil
	}
	return append([]llm.Message{m}, results...)
}
