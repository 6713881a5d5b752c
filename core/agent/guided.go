package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"delta/core/llm"
)

// Guide drives a model that was not trained to call tools. The server holds its reply
// to a schema of the calls that make sense for this goal, so it only has to choose.
// What is stored is an ordinary conversation, which any other model can take up.
type Guide struct {
	// Examples open every request, and are the same on every turn.
	Examples []llm.Message
	// Choices are what it may do now. With none, it just answers.
	Choices []Choice
}

// Choice is one call that a guided model may make, once.
type Choice struct {
	Name string
	// Schema is the JSON Schema of its arguments.
	Schema string
	// Call makes the real tool's call from them.
	Call func(arguments json.RawMessage) (tool, realArguments string)
	// Final ends the goal once it has worked, as such a model would go on for ever.
	Final bool
}

const (
	answerChoice = "answer"
	guidedTokens = 512
)

// Chosen writes a choice as a guided model does.
func Chosen(name, arguments string) string {
	return fmt.Sprintf(`{"tool": %q, "args": %s}`, name, arguments)
}

func (g *Guide) format() json.RawMessage {
	var options []string
	answer := Choice{Name: answerChoice, Schema: `{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`}
	for _, c := range append(slices.Clone(g.Choices), answer) {
		options = append(options, fmt.Sprintf(`{"type":"object","properties":{"tool":{"const":%q},"args":%s},"required":["tool","args"]}`, c.Name, c.Schema))
	}
	return json.RawMessage(`{"anyOf":[` + strings.Join(options, ",") + `]}`)
}

// flatten writes calls and results as plain turns, which every chat template takes.
func (g *Guide) flatten(messages []llm.Message) []llm.Message {
	flat := slices.Clone(g.Examples)
	for _, m := range messages {
		said := llm.Message{Role: m.Role, Text: m.Text}
		for _, call := range m.Calls {
			said.Text += Chosen(call.Name, call.Arguments)
		}
		if m.Role == llm.ToolReply {
			said = llm.Message{Role: llm.User, Text: "Result:\n" + m.Text}
		}
		if last := len(flat) - 1; last >= len(g.Examples) && flat[last].Role == said.Role {
			flat[last].Text += "\n" + said.Text
		} else {
			flat = append(flat, said)
		}
	}
	return flat
}

// read turns the model's choice into a call or an answer, and takes that choice off the list.
func (g *Guide) read(reply llm.Reply) (_ llm.Reply, final bool, err error) {
	var chosen struct {
		Tool string
		Args json.RawMessage
	}
	// From a server that knows no schemas, prose is just the answer.
	if isChoice := json.Unmarshal([]byte(strings.TrimPrefix(strings.Trim(reply.Message.Text, "` \n"), "json")), &chosen) == nil && chosen.Tool != ""; reply.Cut || !isChoice {
		return reply, false, nil
	}
	if chosen.Tool == answerChoice {
		var answer struct{ Text string }
		_ = json.Unmarshal(chosen.Args, &answer) // an empty answer is an error later
		reply.Message = llm.Message{Role: llm.Assistant, Text: answer.Text}
		return reply, false, nil
	}
	at := slices.IndexFunc(g.Choices, func(c Choice) bool { return c.Name == chosen.Tool })
	if at < 0 {
		return reply, false, errors.New("the model chose something that was not on offer; try again in other words, or use a larger model")
	}
	choice, call := g.Choices[at], llm.Call{ID: llm.NewCallID(), Name: chosen.Tool, Arguments: string(chosen.Args)}
	if g.Choices = slices.Delete(slices.Clone(g.Choices), at, at+1); choice.Call != nil {
		call.Name, call.Arguments = choice.Call(chosen.Args)
	}
	reply.Message = llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}}
	return reply, choice.Final, nil
}
