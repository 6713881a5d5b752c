package sandbox

import (
	"fmt"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"delta/core/capability"
)

type position struct{ line, column int32 }

// unheededCalls finds the calls that are whole statements, whose results nothing can see.
func unheededCalls(file *syntax.File) map[position]bool {
	found := map[position]bool{}
	syntax.Walk(file, func(n syntax.Node) bool {
		if statement, ok := n.(*syntax.ExprStmt); ok {
			if c, ok := statement.X.(*syntax.CallExpr); ok {
				found[position{c.Lparen.Line, c.Lparen.Col}] = true
			}
		}
		return true
	})
	return found
}

// modules builds fs and its like from the table of functions.
func (w *worker) modules(unheeded map[position]bool) starlark.StringDict {
	modules := starlark.StringDict{}
	for index, f := range capability.Functions() {
		module, name, _ := strings.Cut(f.Name, ".")
		if modules[module] == nil {
			modules[module] = &starlarkstruct.Module{Name: module, Members: starlark.StringDict{}}
		}
		unpack := unpacker(f)
		modules[module].(*starlarkstruct.Module).Members[name] = starlark.NewBuiltin(f.Name,
			func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
				texts, err := unpack(thread, args, kwargs)
				if err != nil {
					return nil, err
				}
				at := thread.CallFrame(1).Pos
				return valueOf(thread, w.send(call{Function: index, Args: texts, Line: int(at.Line),
					Unheeded: f.Stages && unheeded[position{at.Line, at.Col}]}))
			})
	}
	return modules
}

// unpacker returns what turns a call's arguments into the strings that travel.
func unpacker(f capability.Function) func(*starlark.Thread, starlark.Tuple, []starlark.Tuple) ([]string, error) {
	values, defaults := make([]starlark.Value, len(f.Params)), make([]starlark.Value, len(f.Params))
	var pairs []any
	for i, p := range f.Params {
		name := p.Name
		if p.Default != "" {
			name += "?"
			defaults[i], _ = starlark.EvalOptions(&syntax.FileOptions{}, new(starlark.Thread), "", p.Default, nil) // a literal in the table
		}
		pairs = append(pairs, name, &values[i])
	}
	return func(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) ([]string, error) {
		copy(values, defaults)
		if err := starlark.UnpackArgs(f.Name, args, kwargs, pairs...); err != nil {
			return nil, fmt.Errorf("%w; call it as %s", err, f.Signature())
		}
		texts := make([]string, len(values))
		for i, p := range f.Params {
			var err error
			if texts[i], err = textOf(thread, p.Type, values[i]); err != nil {
				return nil, fmt.Errorf("%s: %s %w", f.Name, p.Name, err)
			}
		}
		return texts, nil
	}
}

func textOf(thread *starlark.Thread, want capability.Type, value starlark.Value) (string, error) {
	switch want {
	case capability.Flag:
		if value.Truth() {
			return "true", nil
		}
		return "", nil
	case capability.Value:
		encoded, err := starlark.Call(thread, json.Module.Members["encode"], starlark.Tuple{value}, nil)
		if err != nil {
			return "", fmt.Errorf("must be a value that JSON can hold: %w", err)
		}
		return string(encoded.(starlark.String)), nil
	}
	switch v := value.(type) {
	case starlark.String:
		return string(v), nil
	case starlark.Bytes:
		return string(v), nil
	case *entry:
		if want != capability.Text {
			return v.Path, nil
		}
	case starlark.Iterable:
		if want == capability.Paths {
			return joinPaths(thread, v)
		}
	}
	return "", fmt.Errorf("must be a string, not %s", value.Type())
}

func joinPaths(thread *starlark.Thread, list starlark.Iterable) (string, error) {
	var paths []string
	for item := range starlark.Elements(list) {
		path, err := textOf(thread, capability.Path, item)
		if err != nil {
			return "", err
		}
		paths = append(paths, path)
	}
	return strings.Join(paths, "\x00"), nil
}
