// Package agent is the loop in which a model works towards a goal by calling tools.
//
// It knows no feature: the caller hands it tools and prompt text. Every run is
// bounded, and a call is stored only together with its result.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"delta/core/llm"
	"delta/core/text"
)

const (
	// MaxSteps bounds the model calls of one goal.
	MaxSteps = 25
	// maxRepeats is how often one call may fail before the goal does.
	maxRepeats = 3
	maxCalls   = 200
)

// Agent runs one goal.
type Agent struct {
	Model llm.Provider
	// Window is the context size in tokens; zero asks the model.
	Window int
	// System and Tools must be the same on every turn, so that servers can cache them.
	System string
	Tools  []Tool
	// Guide is set for a model that can't call Tools by itself.
	Guide *Guide
	// Summary stands for the part of the conversation that is no longer sent.
	Summary string

	// OnText gets the answer as it arrives, OnStep a line for each tool call, and
	// OnWarning what the user should know. None may be nil.
	OnText, OnStep, OnWarning func(string)
	// Keep stores messages as they become final.
	Keep func(context.Context, ...llm.Message) error

	// Calls counts the requests made to the model.
	Calls int

	failures map[string]int
}

// Run takes a conversation on from the user's message to the model's answer. There
// is none if a guided model's Final choice ended it.
func (a *Agent) Run(ctx context.Context, history []llm.Message, message string) (string, error) {
	a.findWindow(ctx)
	a.failures = map[string]int{}
	// The user's message is kept with the first reply, so that a model that is down leaves no trace.
	unkept := []llm.Message{{Role: llm.User, Text: message}}
	messages := append(Heal(history), unkept...)
	for range MaxSteps {
		reply, final, err := a.next(ctx, messages)
		if err != nil {
			return "", err
		}
		if len(reply.Message.Calls) == 0 {
			return a.conclude(ctx, reply, unkept)
		}
		step, halt := a.callTools(ctx, reply)
		if final = final && !step[len(step)-1].Failed; final {
			step = append(step, llm.Message{Role: llm.Assistant, Text: "Done."})
		}
		if err := a.Keep(context.WithoutCancel(ctx), append(unkept, step...)...); err != nil {
			return "", err
		} else if halt != nil || final {
			return "", halt
		}
		messages, unkept = append(messages, step...), nil
	}
	return "", fmt.Errorf("the model took %d steps and did not finish; try a smaller goal", MaxSteps)
}

func (a *Agent) conclude(ctx context.Context, reply llm.Reply, unkept []llm.Message) (string, error) {
	switch {
	case reply.Cut:
		return "", errors.New("the model's answer was cut off, as it ran out of room; ask for less, or give it a larger context window")
	case strings.TrimSpace(reply.Message.Text) == "":
		return "", errors.New("the model gave an empty answer; try again in other words")
	}
	return reply.Message.Text, a.Keep(ctx, append(unkept, reply.Message)...)
}

func (a *Agent) findWindow(ctx context.Context) {
	if a.Window == 0 {
		a.Window = a.Model.Window(ctx)
	}
}

// head is the part of every request that never changes.
func (a *Agent) head() llm.Request {
	if a.Guide != nil {
		return llm.Request{System: a.System, Messages: a.Guide.Examples, MaxTokens: a.window() - a.room()}
	}
	req := llm.Request{System: a.System}
	for _, tool := range a.Tools {
		req.Tools = append(req.Tools, tool.describe())
	}
	return req
}

// next gets the model's next move.
func (a *Agent) next(ctx context.Context, messages []llm.Message) (reply llm.Reply, final bool, err error) {
	req := a.head()
	if a.Guide == nil || len(a.Guide.Choices) == 0 {
		reply, err = a.chat(ctx, req, messages, a.OnText)
		return reply, false, err
	}
	req.Format, req.MaxTokens = a.Guide.format(), guidedTokens
	if reply, err = a.chat(ctx, req, messages, func(string) {}); err == nil {
		reply, final, err = a.Guide.read(reply)
	}
	if err == nil && !reply.Cut && reply.Message.Text != "" {
		a.OnText(reply.Message.Text)
	}
	return reply, final, err
}

// chat fits the messages into the window, and learns a smaller one from a refusal.
func (a *Agent) chat(ctx context.Context, req llm.Request, messages []llm.Message, onText func(string)) (llm.Reply, error) {
	fixed := estimate(req) + Tokens(a.Summary) + 2*framing
	for attempt := 0; ; attempt++ {
		fitted, fits := fit(messages, a.room()-fixed)
		if !fits {
			return llm.Reply{}, fmt.Errorf("this does not fit the model's window of %s; shorten it, or give the model a larger window", text.Count(a.window(), "token"))
		}
		if req.Messages = a.withSummary(fitted); a.Guide != nil {
			req.Messages = a.Guide.flatten(req.Messages)
		}
		a.Calls++
		reply, err := a.Model.Chat(ctx, req, onText)
		if reply.Notice != "" {
			a.OnWarning(reply.Notice)
		}
		failure, _ := errors.AsType[*llm.Error](err)
		if failure == nil || failure.Fault != llm.Overflow || attempt == 2 {
			if err == nil && lostPart(req, reply.Usage) {
				a.OnWarning("The model's server seems to drop part of each request; set DELTA_CONTEXT_TOKENS to its real window.")
			}
			return reply, err
		}
		if failure.Window > 0 && failure.Window < a.window() {
			a.Window = failure.Window
		} else {
			a.Window = min(a.window(), estimate(req)) * 3 / 4
		}
	}
}

// callTools returns the model's message and a result for each of its calls.
func (a *Agent) callTools(ctx context.Context, reply llm.Reply) (step []llm.Message, halt error) {
	calls := reply.Message.Calls
	step = []llm.Message{reply.Message}
	for i, call := range calls {
		var result string
		var err error
		switch {
		case halt != nil:
			err = errors.New("not run, as the goal was stopped")
		case i >= maxCalls:
			err = fmt.Errorf("not run, as %d calls at once is the most", maxCalls)
		case reply.Cut && i == len(calls)-1:
			err = errBrokenArguments
		default:
			result, err = a.call(ctx, call)
		}
		if err != nil {
			result = "Error: " + text.Clip(err.Error(), a.budget())
		}
		if advice, ok := errors.AsType[Advice](err); ok {
			result += advice.More
		}
		if halt == nil {
			halt = a.haltFor(ctx, call, err)
		}
		step = append(step, llm.Message{Role: llm.ToolReply, CallID: call.ID, Name: call.Name, Text: result, Failed: err != nil})
	}
	return Heal(append([]llm.Message{{Role: llm.User}}, step...))[1:], halt
}

func (a *Agent) haltFor(ctx context.Context, call llm.Call, err error) error {
	if halt, ok := errors.AsType[Halt](err); ok {
		return halt.Cause
	} else if ctx.Err() != nil || err == nil {
		return ctx.Err()
	}
	key := call.Name + " " + call.Arguments
	if a.failures[key]++; a.failures[key] >= maxRepeats {
		return fmt.Errorf("the model tried %s %d times, and each failed: %w", text.Name(call.Name), maxRepeats, err)
	}
	return nil
}

func (a *Agent) call(ctx context.Context, call llm.Call) (string, error) {
	at := slices.IndexFunc(a.Tools, func(t Tool) bool { return t.Name == call.Name })
	if at < 0 {
		var names []string
		for _, tool := range a.Tools {
			names = append(names, tool.Name)
		}
		return "", fmt.Errorf("there is no tool %s; there are %s", text.Name(call.Name), strings.Join(names, ", "))
	}
	args, err := a.Tools[at].parse(call.Arguments)
	if err != nil {
		return "", err
	}
	a.OnStep(a.Tools[at].Step(args))
	result, err := a.Tools[at].Run(ctx, args, a.budget())
	// Figures take far more tokens than prose. Only a tool that changes nothing can be asked for less.
	if tokens, most := Tokens(result), a.budget()/bytesPerToken; err == nil && !a.Tools[at].Changes && tokens > most*5/4 {
		return a.Tools[at].Run(ctx, args, len(result)*most/tokens)
	}
	return result, err
}
