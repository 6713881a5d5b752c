// Package dialect is the language of extensions: Starlark, brought as close to
// Python as it goes, with the modules that need no capability. Nothing in it does I/O.
// Package pyparse builds the tree, and this one supplies the helpers that the tree calls.
package dialect

import (
	"maps"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyparse"
	"delta/core/sandbox/dialect/stdlib"
)

// Script is parsed source. Its lines are those of the source.
type Script struct {
	File             *syntax.File
	globals, imports map[string]bool
}

// Parse reads a script without running any of it.
func Parse(source string) (*Script, error) {
	methods := pythonMethods()
	module, err := pyparse.Parse(source, methods.has)
	if err != nil {
		return &Script{}, err
	}
	return &Script{module.File, module.Globals, module.Imports}, nil
}

// Globals returns the modules and functions that every script has.
func Globals() starlark.StringDict {
	globals := stdlib.Modules()
	for name, f := range builtins() {
		globals[name] = f.Builtin(name)
	}
	globals["__name__"] = starlark.String("extension")
	return globals
}

func predeclared() starlark.StringDict {
	names := Globals()
	for _, name := range []string{"list", "tuple", "set", "dict", "iter", "fail"} {
		names[pyparse.Builtin+name] = names[name]
	}
	for name, f := range helpers() {
		names[name] = f.Builtin(name)
	}
	names[pyparse.Variables] = variables{Value: starlark.None, names: names}
	return names
}

// Check finds what is wrong with a script short of running it. modules names
// the ones that it has besides Globals. A Script is either checked or run, once.
func (s *Script) Check(modules []string) error {
	_, err := s.compile(predeclared(), modules)
	return err
}

// Exec runs the top level of a script, with modules added to Globals, and returns what it defined.
func (s *Script) Exec(thread *starlark.Thread, modules starlark.StringDict) (starlark.StringDict, error) {
	names := predeclared()
	maps.Copy(names, modules)
	program, err := s.compile(names, nil)
	if err != nil {
		return nil, err
	}
	return program.Init(thread, names)
}

// compile looks for undefined names itself, because the resolver's search for a like spelling is quadratic.
func (s *Script) compile(names starlark.StringDict, modules []string) (*starlark.Program, error) {
	known := func(name string) bool { return names.Has(name) || s.globals[name] || slices.Contains(modules, name) }
	program, err := starlark.FileProgram(s.File, func(name string) bool { return known(name) || !starlark.Universe.Has(name) })
	if err != nil {
		return nil, err
	}
	syntax.Walk(s.File, func(n syntax.Node) bool {
		if err != nil {
			return false
		}
		if name := predeclaredName(n); name != "" && !known(name) {
			err = syntax.Error{Pos: syntax.Start(n), Msg: undefined(name, s.imports[name])}
		} else if dot, ok := n.(*syntax.DotExpr); ok && !s.globals[predeclaredName(dot.X)] {
			err = checkMember(names[predeclaredName(dot.X)], dot)
		}
		return true
	})
	return program, err
}

func predeclaredName(n syntax.Node) string {
	if id, ok := n.(*syntax.Ident); ok {
		if binding, ok := id.Binding.(*resolve.Binding); ok && binding.Scope == resolve.Predeclared {
			return id.Name
		}
	}
	return ""
}

// Reference is the part of the model's guide that covers the language and the modules of Globals.
func Reference() string {
	return `The language is Python without try, with, class, yield, open, os, shutil, pathlib or datetime. No imports are needed. fail("why") stops and applies nothing. len counts bytes. Built in: sum, round, format(value, spec).
path.join(a, b), path.dirname, path.basename, path.splitext, path.relpath(p, start), path.safe_name(text)
re.search, re.match, re.fullmatch, re.findall, re.finditer, re.sub, re.split, re.compile, re.escape, re.I (no lookarounds or backreferences)
json.loads, json.dumps, csv.reader(text), csv.DictReader(text), csv.dumps(rows), math.floor, math.ceil, math.log
Times are Unix seconds: time.now(), time.DAY, time.format(t, "%Y-%m-%d"), time.parse(text, pattern) (None if it doesn't fit)
`
}
