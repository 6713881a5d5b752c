package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"delta/core/llm"
	"delta/core/text"
)

const summaryPrompt = "You keep notes on a conversation between a user and an assistant. Rewrite the notes so that they cover the new part too. " +
	"Keep names, paths, numbers, decisions and open requests. Write only the notes, in a few short lines."

// Resume returns the part of a conversation that is sent whole, and sets Summary to
// the rest. The window slides in large steps, since each one costs a model call and
// the server's cache.
func (a *Agent) Resume(ctx context.Context, c *Conversation) ([]llm.Message, error) {
	history, ids, err := c.recent(ctx)
	a.findWindow(ctx)
	if a.Summary = a.clipSummary(c.Summary); err != nil || len(history) == 0 {
		return nil, err
	}
	free := a.room() - estimate(a.head()) - a.summaryTokens()
	if cost(history...) <= free*2/3 {
		return history, nil
	}
	// The latest turn stays if it can at all, and as many before it as fill a quarter.
	cut, kept := len(history), 0
	for i, m := range slices.Backward(history) {
		if kept += cost(m); m.Role == llm.User && (kept <= free/4 || (cut == len(history) && kept <= free/2)) {
			cut = i
		}
	}
	var final bool
	if a.Summary, final, err = a.summarise(ctx, history[:cut]); err != nil || !final {
		return history[cut:], err
	}
	return history[cut:], c.fold(ctx, a.Summary, ids[cut-1])
}

func (a *Agent) summaryTokens() int { return min(a.window()/12, 800) }

// summarise makes do with the user's own words if the model fails. That is not final, so the next turn tries again.
func (a *Agent) summarise(ctx context.Context, messages []llm.Message) (summary string, final bool, err error) {
	var lines, asked []string
	room := a.room() - Tokens(summaryPrompt+a.Summary) - 50
	for _, m := range slices.Backward(messages) {
		line := string(m.Role) + ": " + text.Clip(m.Text, 800)
		for _, call := range m.Calls {
			line += " " + call.Name + text.Clip(call.Arguments, 200)
		}
		if room -= Tokens(line) + 1; room < 0 {
			break
		}
		if lines = append(lines, line); m.Role == llm.User {
			goal, _, _ := strings.Cut(m.Text, "\n\n")
			asked = append(asked, "The user said: "+text.Clip(goal, 200))
		}
	}
	slices.Reverse(lines)
	slices.Reverse(asked)
	a.OnStep("Summing up the conversation so far")
	a.Calls++
	reply, err := a.Model.Chat(ctx, llm.Request{System: summaryPrompt, MaxTokens: a.summaryTokens(), Messages: []llm.Message{
		{Role: llm.User, Text: "Notes:\n" + a.Summary + "\n\nNew part:\n" + strings.Join(lines, "\n")}}}, func(string) {})
	if failure, ok := errors.AsType[*llm.Error](err); err != nil && (!ok || failure.Fault == llm.Unreachable || failure.Fault == llm.BadKey) {
		return "", false, err
	}
	summary = strings.TrimSpace(reply.Message.Text)
	if err != nil || summary == "" {
		summary = strings.TrimSpace(a.Summary + "\n" + strings.Join(asked, "\n"))
	}
	return a.clipSummary(summary), err == nil, nil
}

func (a *Agent) clipSummary(summary string) string {
	for Tokens(summary) > a.summaryTokens()*3/2 {
		summary = text.Clip(summary, len(summary)*9/10)
	}
	return summary
}

// withSummary puts the summary before the oldest message that is sent.
func (a *Agent) withSummary(messages []llm.Message) []llm.Message {
	if a.Summary != "" {
		messages[0].Text = "[Notes on the conversation so far:\n" + a.Summary + "]\n\n" + messages[0].Text
	}
	return messages
}
