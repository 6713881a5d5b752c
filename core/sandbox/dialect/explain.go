package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyparse"
)

// Explain words an error from this package or from running a script. line is zero if
// it is unknown, and meant says that the script called fail.
func Explain(err error) (line int, message string, meant bool) {
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return int(e.Pos.Line), e.Msg, false
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		return int(list[0].Pos.Line), list[0].Msg, false
	}
	if e, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range e.CallStack {
			if frame.Pos.Line > 0 {
				line = int(frame.Pos.Line)
			}
		}
	}
	if message, meant = strings.CutPrefix(err.Error(), "fail: "); !meant {
		message = advise(message)
	}
	return line, message, meant
}

// advise adds the way out to the interpreter's own messages.
func advise(message string) string {
	for _, rule := range [][2]string{
		{`^dict has no \.(\w+) field or method.*`, `a dict has no .$1; read a key as args["$1"]`},
		{`^string has no \.(name|stem|suffix|parent|exists|is_dir|is_file|iterdir|ext|path) field.*`, `a string has no .$1; fs.stat(p) gives an entry, and path.dirname(p) its folder`},
		{`^string has no \.(encode|decode) field.*`, `a string has no .$1; it already holds UTF-8 bytes, so use it as it is`},
		{`^got string in sequence assignment`, `$0; write a, b = list(text)`},
		{`^(?:int|float) has no \.(strftime|year|month|day|date|isoformat|timestamp) field.*`, `a time is Unix seconds and has no .$1; use time.format(t, "%Y-%m-%d")`},
		{`^local variable (path|time|json|csv|re|fs) referenced before assignment`, `the variable $1 hides the module $1 in this function; give it another name`},
		{`^local variable (\w+) referenced before assignment`, `$0; to change one from the top level, declare global $1`},
		{`^internal error: predeclared variable (\w+) is uninitialized`, `global variable $1 referenced before assignment`},
		{`^.* during iteration$`, `$0; loop over a copy, as in for x in list(items)`},
		{`^unknown binary op: string / string`, `$0; join paths with path.join(a, b)`},
		{`^unknown binary op: (bool . \w+|\w+ . bool)`, `$0; make a bool a number with int(x)`},
		{`^unknown binary op: (list [-&|^] \w+|\w+ [-&|^] list)`, `$0; make a list a set with set(x)`},
		{`^unknown binary op: .* in iterator`, `$0; make it a list with list(x)`},
		{`^invalid call of non-function \(bool\)`, `$0; is_dir and is_link are fields, so write f.is_dir`},
	} {
		if pattern := regexp.MustCompile(rule[0]); pattern.MatchString(message) {
			return pattern.ReplaceAllString(message, rule[1])
		}
	}
	return message
}

func undefined(name string, imported bool) string {
	advice := cmp.Or(pyparse.Instead(name), map[string]string{
		"open":  "use text = fs.read(path) and fs.write(path, text)",
		"input": `declare a parameter in META["params"] and read args["name"]`,
		"exit":  `return from run, or stop with fail("why")`,
		"true":  "write True", "false": "write False", "null": "write None",
		"load":      "the modules are there without it",
		"frozenset": "use set, or a tuple for a key",
	}[name])
	switch {
	case imported:
		return "there is no module " + name + "; besides the capabilities such as fs, there are path, re, json, csv, math and time"
	case advice != "":
		return "undefined: " + name + "; " + advice
	}
	return "undefined: " + name
}

func checkMember(v starlark.Value, dot *syntax.DotExpr) error {
	module, ok := v.(*starlarkstruct.Module)
	if !ok || module.Members.Has(dot.Name.Name) {
		return nil
	}
	advice := module.Name + " has " + strings.Join(module.AttrNames(), ", ")
	switch module.Name + "." + dot.Name.Name {
	case "path.exists", "path.isfile", "path.isdir", "path.getsize", "path.getmtime":
		advice = "use fs.exists(p), or fs.stat(p), which has .is_dir, .size and .modified"
	case "path.expanduser", "path.abspath":
		advice = `a parameter of type "path" arrives absolute`
	case "time.strftime", "time.strptime", "time.localtime", "time.mktime":
		advice = pyparse.Instead("datetime")
	case "json.load", "json.dump":
		advice = "use json.loads(fs.read(p)) and fs.write(p, json.dumps(value))"
	case "csv.writer", "csv.DictWriter":
		advice = "use fs.write(p, csv.dumps(rows)), where rows are lists or dicts"
	}
	return syntax.Error{Pos: dot.Dot, Msg: fmt.Sprintf("there is no %s.%s; %s", module.Name, dot.Name.Name, advice)}
}
