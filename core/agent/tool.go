package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"delta/core/llm"
)

// Tool is something that the model may call.
type Tool struct {
	Name, Description string
	Params            []Param
	// Changes marks a tool that must run just once, and never with an argument that it would ignore.
	Changes bool
	// Step says in a line what a call is about to do.
	Step func(Args) string
	// Run gives the result for the model, in about budget bytes. An error goes to the
	// model too, unless it is a Halt.
	Run func(ctx context.Context, args Args, budget int) (string, error)
}

// Param is one argument of a Tool.
type Param struct {
	// Type is "string", "integer", "boolean" or "object".
	Name, Type, Description string
	Optional                bool
}

// Halt is an error that ends the goal, where any other would go back to the model.
type Halt struct{ Cause error }

func (h Halt) Error() string { return h.Cause.Error() }

func (h Halt) Unwrap() error { return h.Cause }

// Halts lets packages below this one tell a Halt from other errors.
func (Halt) Halts() {}

// Advice is an error with more to say to the model than people need to hear.
type Advice struct {
	Cause error
	More  string
}

func (a Advice) Error() string { return a.Cause.Error() }

func (a Advice) Unwrap() error { return a.Cause }

// Args are a call's arguments, each of its Param's type. One that was left out reads as zero.
type Args map[string]any

func (a Args) String(name string) string {
	s, _ := a[name].(string)
	return s
}

func (a Args) Int(name string) int {
	n, _ := a[name].(int)
	return n
}

func (a Args) Bool(name string) bool { return a[name] == true }

func (a Args) Object(name string) map[string]any {
	object, _ := a[name].(map[string]any)
	return object
}

func (t Tool) describe() llm.Tool {
	// Written out by hand, since models fill arguments in the order in which they read them.
	var properties, required []string
	for _, p := range t.Params {
		property := fmt.Sprintf(`%q:{"type":%q`, p.Name, p.Type)
		if p.Description != "" {
			property += fmt.Sprintf(`,"description":%q`, p.Description)
		}
		if properties = append(properties, property+"}"); !p.Optional {
			required = append(required, strconv.Quote(p.Name))
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(required, ",") + `]}`
	return llm.Tool{Name: t.Name, Description: t.Description, Schema: json.RawMessage(schema)}
}

var errBrokenArguments = errors.New("the arguments are not one whole JSON object, so nothing was run; send the call again, shorter if it was cut off")

// parse reads a call's arguments. Broken JSON is never patched.
func (t Tool) parse(arguments string) (Args, error) {
	var given map[string]any
	if strings.TrimSpace(arguments) != "" && json.Unmarshal([]byte(arguments), &given) != nil {
		return nil, errBrokenArguments
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if t.Changes && given[name] != nil && !slices.ContainsFunc(t.Params, func(p Param) bool { return p.Name == name }) {
			return nil, fmt.Errorf("%s has no argument %q, so nothing was run; it takes %s", t.Name, name, t.describe().Schema)
		}
	}
	args := Args{}
	for _, p := range t.Params {
		value := given[p.Name]
		if value == nil && p.Optional {
			continue
		} else if value == nil {
			return nil, fmt.Errorf("%s needs the argument %q", t.Name, p.Name)
		}
		var ok bool
		if args[p.Name], ok = coerce(value, p.Type); !ok {
			return nil, fmt.Errorf("the argument %q must be of type %s", p.Name, p.Type)
		}
	}
	return args, nil
}

// coerce accepts a value of the wrong type where only one thing can be meant, such as "5" for 5.
func coerce(value any, want string) (any, bool) {
	if quoted, ok := value.(string); ok && want != "string" {
		if json.Unmarshal([]byte(quoted), &value) != nil && json.Unmarshal([]byte(strings.ToLower(quoted)), &value) != nil {
			return nil, false
		}
	}
	switch v := value.(type) {
	case string:
		return v, want == "string"
	case float64:
		if want == "string" {
			return strconv.FormatFloat(v, 'f', -1, 64), true
		}
		return int(v), want == "integer" && v == math.Trunc(v) && math.Abs(v) < 1<<53
	case []any:
		var lines []string
		for _, item := range v {
			line, ok := item.(string)
			if !ok {
				return nil, false
			}
			lines = append(lines, line)
		}
		return strings.Join(lines, "\n"), want == "string"
	case bool:
		return v, want == "boolean"
	case map[string]any:
		return v, want == "object"
	}
	return nil, false
}
