package extension

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/text"
)

// Meta is what an extension says of itself.
type Meta struct {
	Name         string           `json:"name"`
	Description  string           `json:"description"`
	Capabilities []string         `json:"required_capabilities"`
	Params       map[string]Param `json:"params,omitempty"`
	Phrases      []string         `json:"phrases,omitempty"`
	Hosts        []string         `json:"hosts,omitempty"`
}

// Param is one parameter. With no default, it is required.
type Param struct {
	Type        string          `json:"type"`
	Default     json.RawMessage `json:"default,omitempty"`
	Description string          `json:"description,omitempty"`
}

const metaExample = `META = {"name": "tidy_desktop", "description": "...", "required_capabilities": ["fs.list"], ` +
	`"params": {"folder": {"type": "path", "default": "~/Desktop"}}, "phrases": ["tidy {folder}"]}`

var (
	validName  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)
	validParam = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
)

// readMeta reads META as data, so that looking at an extension never runs it.
func readMeta(file *syntax.File) (meta Meta, err error) {
	var found *syntax.AssignStmt
	for _, statement := range file.Stmts {
		if assign, ok := statement.(*syntax.AssignStmt); ok {
			if name, ok := assign.LHS.(*syntax.Ident); ok && name.Name == "META" {
				if found != nil {
					return meta, syntax.Error{Pos: assign.OpPos, Msg: "META is set twice"}
				}
				found = assign
			}
		}
	}
	if found == nil {
		return meta, errors.New("it needs a META at the top, like " + metaExample)
	}
	data, err := literalJSON(found.RHS)
	if err == nil {
		err = decodeMeta(data, &meta)
	}
	if _, placed := errors.AsType[syntax.Error](err); err != nil && !placed {
		err = syntax.Error{Pos: found.OpPos, Msg: err.Error()}
	}
	return meta, err
}

func literalJSON(expr syntax.Expr) (data string, err error) {
	syntax.Walk(expr, func(n syntax.Node) bool {
		plain := true
		switch n := n.(type) {
		case nil, *syntax.Literal, *syntax.DictExpr, *syntax.DictEntry, *syntax.ListExpr, *syntax.TupleExpr, *syntax.ParenExpr, *syntax.UnaryExpr:
		case *syntax.Ident:
			plain = n.Name == "True" || n.Name == "False" || n.Name == "None"
		case *syntax.BinaryExpr:
			plain = n.Op == syntax.PLUS || (n.Op == syntax.STAR && isNumber(n.X) && isNumber(n.Y))
		default:
			plain = false
		}
		if !plain && err == nil {
			start, _ := n.Span()
			err = syntax.Error{Pos: start, Msg: "META must be written out in plain strings, numbers, lists and dicts, with no names or calls"}
		}
		return plain
	})
	if err != nil {
		return "", err
	}
	thread := new(starlark.Thread)
	value, err := starlark.EvalExprOptions(&syntax.FileOptions{}, thread, expr, nil)
	if err == nil {
		value, err = starlark.Call(thread, starjson.Module.Members["encode"], starlark.Tuple{value}, nil)
	}
	data, _ = starlark.AsString(value)
	return data, err
}

func isNumber(expr syntax.Expr) bool {
	if product, ok := expr.(*syntax.BinaryExpr); ok {
		return isNumber(product.X) && isNumber(product.Y)
	}
	literal, ok := expr.(*syntax.Literal)
	return ok && literal.Token == syntax.INT
}

func decodeMeta(data string, meta *Meta) error {
	if err := json.Unmarshal([]byte(data), meta); err != nil {
		part := "META"
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			part += `["` + strings.Split(wrong.Field, ".")[0] + `"]`
		}
		return fmt.Errorf("%s has the wrong form; write it like %s", part, metaExample)
	}
	meta.Description = strings.Join(strings.Fields(meta.Description), " ")
	switch {
	case !validName.MatchString(meta.Name):
		return errors.New(`META needs a "name" of letters, digits and underscores that starts with a letter, like "tidy_desktop"`)
	case meta.Description == "" || len(meta.Description) > 500:
		return errors.New(`META needs a "description" of one sentence`)
	}
	for _, declared := range meta.Capabilities {
		if Ability(declared) == "" {
			return fmt.Errorf("%q is not a capability; there are %s", declared, strings.Join(knownCapabilities(), ", "))
		}
	}
	meta.Description, meta.Capabilities = text.Line(meta.Description), slices.Compact(slices.Sorted(slices.Values(meta.Capabilities)))
	for name, p := range meta.Params {
		if err := p.check(name); err != nil {
			return err
		}
	}
	for _, phrase := range meta.Phrases {
		if err := meta.checkPhrase(phrase); err != nil {
			return err
		}
	}
	return nil
}

func (p Param) check(name string) error {
	if !validParam.MatchString(name) {
		return fmt.Errorf("%q can't be a parameter's name; use letters, digits and underscores", name)
	}
	if !slices.Contains([]string{"path", "paths", "string", "int", "bool"}, p.Type) {
		return fmt.Errorf(`the parameter %s needs a "type" of path, paths, string, int or bool`, name)
	}
	if value := p.fallback(); value != nil {
		if _, err := p.convert(value, func(path string) string { return path }); err != nil {
			return fmt.Errorf("the default of %s %w", name, err)
		}
	}
	return nil
}
