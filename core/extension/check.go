package extension

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"delta/core/capability"
	"delta/core/sandbox/dialect"
)

// Ability says in plain words what a capability lets an extension do. It is empty for an unknown one.
func Ability(name string) string {
	return map[string]string{
		"fs.list":       "list folders",
		"fs.read":       "read files",
		"fs.write":      "create and change files",
		"fs.move":       "move and rename files",
		"fs.delete":     "move files to the Trash",
		"storage.read":  "recall its own notes",
		"storage.write": "keep notes of its own",
		"system.read":   "see disks and running programs",
	}[name]
}

// Abilities says in plain words all that the extension may do.
func (m Meta) Abilities() []string {
	abilities := []string{}
	for _, name := range m.Capabilities {
		abilities = append(abilities, Ability(name))
	}
	return abilities
}

func knownCapabilities() (names []string) {
	for _, f := range capability.Functions() {
		names = append(names, f.Needs...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// check holds the code against the language and its META. It is for a good message
// in good time: the session refuses an undeclared call however it is disguised.
func check(script *dialect.Script, meta Meta) (err error) {
	modules := map[string][]string{}
	functions := map[string]capability.Function{}
	var names []string
	for _, f := range capability.Functions() {
		module, name, _ := strings.Cut(f.Name, ".")
		modules[module], functions[f.Name], names = append(modules[module], name), f, append(names, module)
	}
	if err := script.Check(names); err != nil {
		return err
	}
	syntax.Walk(script.File, func(n syntax.Node) bool {
		dot, module := memberOfPredeclared(n)
		if err != nil || modules[module] == nil {
			return err == nil
		}
		f, known := functions[module+"."+dot.Name.Name]
		if !known {
			err = syntax.Error{Pos: dot.Dot, Msg: fmt.Sprintf("there is no %s.%s; %s has %s", module, dot.Name.Name, module, strings.Join(modules[module], ", "))}
		}
		for _, need := range f.Needs {
			if !slices.Contains(meta.Capabilities, need) {
				err = syntax.Error{Pos: dot.Dot, Msg: fmt.Sprintf(`%s needs %q in META["required_capabilities"]`, f.Name, need)}
			}
		}
		return true
	})
	if err != nil {
		return err
	}
	return checkRun(script.File)
}

// memberOfPredeclared picks out "module.name" where module is not a variable of the script's own.
func memberOfPredeclared(n syntax.Node) (*syntax.DotExpr, string) {
	if dot, ok := n.(*syntax.DotExpr); ok {
		if module, ok := dot.X.(*syntax.Ident); ok {
			if binding, ok := module.Binding.(*resolve.Binding); ok && binding.Scope == resolve.Predeclared {
				return dot, module.Name
			}
		}
	}
	return nil, ""
}

func checkRun(file *syntax.File) error {
	for _, statement := range file.Stmts {
		if def, ok := statement.(*syntax.DefStmt); ok && def.Name.Name == "run" {
			if len(def.Params) != 1 {
				return syntax.Error{Pos: def.Def, Msg: `run takes one dict: write def run(args), and read args["folder"]`}
			}
			return nil
		}
	}
	return errors.New("it needs def run(args)")
}
