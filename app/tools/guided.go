package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"delta/core/agent"
	"delta/core/extension"
	"delta/core/llm"
)

// GuidedPrompt takes the place of the system prompt for a model that can't call tools.
const GuidedPrompt = "You are Delta, an assistant on the user's computer. Answer briefly and plainly. When tools are listed, choose the one that does what the user asks."

const chooseOne = "Choose a tool."

// GuidedExamples show such a model both kinds of turn.
func GuidedExamples() (examples []llm.Message) {
	const (
		move    = "fs_move(path, to): move or rename one file or folder\n"
		copyOne = "fs_copy(path, to): copy one file or folder\n"
		trash   = "fs_delete(path): delete one file or folder\n"
	)
	for _, pair := range [][2]string{
		{"call old.md new.md instead\nTools:\n" + move + copyOne + trash + chooseOne, agent.Chosen("fs_move", `{"path": "~/old.md", "to": "~/new.md"}`)},
		{"What is two plus three?", "Two plus three is five."},
		{"make the songs in my music louder by 3\nTools:\nboost(folder, level): Raise the volume of a folder's songs\n" + move + trash + chooseOne,
			agent.Chosen("boost", `{"folder": "~/Music", "level": 3}`)},
		{"Which ocean is the largest?", "The Pacific is the largest ocean."},
	} {
		examples = append(examples, llm.Message{Role: llm.User, Text: pair[0]}, llm.Message{Role: llm.Assistant, Text: pair[1]})
	}
	return examples
}

// field is one argument of a choice.
type field struct {
	name, schema string
	optional     bool
}

const anyString = `{"type":"string"}`

// oneOf holds a path to those that the goal mentions, if it mentions any.
func oneOf(lists ...[]string) string {
	paths := slices.Concat(lists...)
	if len(paths) == 0 {
		return anyString
	}
	data, _ := json.Marshal(map[string]any{"enum": paths}) // strings can't fail
	return string(data)
}

type menu struct {
	choices []agent.Choice
	lines   []string
}

func (m *menu) offer(choice agent.Choice, does string, fields ...field) {
	var names, properties, required []string
	for _, f := range fields {
		names, properties = append(names, f.name), append(properties, fmt.Sprintf("%q:%s", f.name, f.schema))
		if !f.optional {
			required = append(required, fmt.Sprintf("%q", f.name))
		}
	}
	choice.Schema = `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(required, ",") + `],"additionalProperties":false}`
	m.choices, m.lines = append(m.choices, choice), append(m.lines, fmt.Sprintf("%s(%s): %s", choice.Name, strings.Join(names, ", "), does))
}

// Choices returns the calls that make sense for a goal, and the text that lists them. A
// file tool is offered only for paths that the goal mentions, so none can be made up.
func (k *Kit) Choices(ctx context.Context, goal string) (choices []agent.Choice, list string, err error) {
	k.weak = true
	var paths mentions
	if err := k.Session.As(ctx, "delta", func() error {
		paths = k.mentioned(ctx, goal)
		return nil
	}); err != nil {
		return nil, "", err
	}
	k.named = len(paths.files)
	likely, err := k.likely(ctx, goal)
	m := new(menu)
	for _, e := range likely {
		// Such a model takes whatever is offered, so small talk that shares a word must offer nothing.
		if shared, all := e.Overlap(goal); len(paths.files)+len(paths.folders) > 0 || (shared >= 2 && 2*shared > all) {
			m.offerExtension(e, paths)
		}
	}
	if m.offerFileTools(paths, strings.Contains(strings.ToLower(goal), "folder")); len(m.choices) == 0 {
		return nil, "", err
	}
	return m.choices, "Tools:\n" + strings.Join(m.lines, "\n") + "\nanswer(text): just reply, if no tool fits\n" + chooseOne, err
}

func (m *menu) offerExtension(e *extension.Extension, paths mentions) {
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		p := e.Params[name]
		f := field{name: name, optional: p.Default != nil, schema: map[string]string{"string": anyString, "int": `{"type":"integer"}`, "bool": `{"type":"boolean"}`}[p.Type]}
		if f.schema == "" && string(p.Default) == `""` {
			f.schema = oneOf(paths.folders, paths.fresh)
		} else if f.schema == "" {
			// Left to its default, it would act on another folder than the one that was named.
			f.schema, f.optional = oneOf(paths.folders, paths.files), f.optional && len(paths.folders)+len(paths.files) == 0
		}
		if p.Type == "paths" {
			f.schema = `{"type":"array","minItems":1,"maxItems":4,"items":` + f.schema + `}`
		}
		fields = append(fields, f)
	}
	m.offer(agent.Choice{Name: e.Name, Final: true, Call: func(args json.RawMessage) (string, string) {
		return "extension_run", fmt.Sprintf(`{"name": %q, "args": %s}`, e.Name, args)
	}}, e.Description, fields...)
}

func (m *menu) offerFileTools(paths mentions, mayMeanNewFolder bool) {
	final := func(name string) agent.Choice { return agent.Choice{Name: name, Final: true} }
	path := func(lists ...[]string) field { return field{name: "path", schema: oneOf(lists...)} }
	words := func(name string) field { return field{name: name, schema: anyString} }
	// When a file is named, its folder was named only to find it.
	subject, to := path(paths.files), field{name: "to", schema: oneOf(paths.fresh, paths.folders)}
	if len(paths.files) == 0 {
		subject = path(paths.folders)
	}
	if len(paths.files) > 0 || len(paths.folders) > 0 && len(paths.folders)+len(paths.fresh) > 1 {
		m.offer(final("fs_move"), "move or rename one file or folder", subject, to)
		m.offer(final("fs_copy"), "copy one file or folder", subject, to)
	}
	if len(paths.files) > 0 {
		m.offer(final("fs_delete"), "delete one file", subject)
		m.offer(final("fs_edit"), "replace some text in a file", subject, words("old"), words("new"))
		m.offer(agent.Choice{Name: "fs_read"}, "read a file", subject)
	} else if len(paths.folders) > 0 {
		m.offer(agent.Choice{Name: "fs_list"}, "see what is in a folder", subject)
	}
	if len(paths.fresh) > 0 {
		m.offer(final("fs_write"), "create a file with some text", path(paths.fresh), words("content"))
	}
	if mayMeanNewFolder && len(paths.files) == 0 {
		m.offer(final("fs_mkdir"), "make a new, empty folder", words("path"))
	}
}
