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
	dropped       = "[This result was dropped to save room. Call the tool again if it is needed.]"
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

// fit drops the oldest turns whole, and then the oldest results of the latest turn.
func fit(messages []llm.Message, room int) (fitted []llm.Message, fits bool) {
	total := cost(messages...)
	for total > room {
		next := slices.IndexFunc(messages[1:], func(m llm.Message) bool { return m.Role == llm.User })
		if next < 0 {
			break
		}
		total, messages = total-cost(messages[:next+1]...), messages[next+1:]
	}
	messages = slices.Clone(messages)
	for i := 0; i < len(messages)-1 && total > room; i++ {
		if m := &messages[i]; m.Role == llm.ToolReply && len(m.Text) > len(dropped) {
			total -= cost(*m)
			m.Text = dropped
			total += cost(*m)
		}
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
