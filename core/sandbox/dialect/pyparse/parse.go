// Package pyparse reads Python and builds the Starlark syntax tree that means the same,
// with the source's positions. What Starlark lacks becomes a call of a helper, or an
// error that says what to write. It runs nothing, and its time is linear in the source.
// A node that it adds takes a position near its neighbours': the compiler's line table
// grows with the distance from each position to the next.
package pyparse

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// The helpers that a tree may call. No script can spell their names.
const (
	Concat    = "$concat"    // ([strings])
	Field     = "$field"     // (value, conversion, [the spec's strings])
	Modulo    = "$modulo"    // (x, y)
	Power     = "$power"     // (x, y)
	Iterable  = "$iterable"  // (x): a string as its characters
	Methods   = "$methods"   // (x): x with Python's methods
	ByChars   = "$bychars"   // (x): a string that is cut by characters
	ByBytes   = "$bybytes"   // (x): a string that is cut by bytes, but between characters
	Generator = "$generator" // (items, function from an item to a list)
	Delete    = "$delete"    // (container, key)
	Spread    = "$spread"    // (items, how many come before the star, and after)
	Variables = "$variables" // a mapping onto the names declared global
	// Builtin goes before list, tuple, set, dict, iter or fail, to reach it even where the script hides it.
	Builtin = "$"
)

const (
	maxSource   = 256 << 10
	maxBrackets = 100
	maxDepth    = 1000
	tooDeep     = "this is nested too deeply or chained too long; break it into steps"
)

// Module is a parsed script.
type Module struct {
	File *syntax.File
	// Globals are the names in global statements. They are predeclared, and set through Variables.
	Globals map[string]bool
	Imports map[string]bool
}

type parser struct {
	Module
	tokens   []token
	index    int
	depth    int
	declared map[string]bool   // the names that are global here
	bound    map[string]bool   // every name that the script gives a value
	methods  []*syntax.DotExpr // the uses of Python's methods
	isMethod func(string) bool
	walrus   int // the index of the one name that := may follow
	hoisted  []syntax.Stmt
}

// Parse reads source. isMethod says which attributes must be looked up through Methods.
func Parse(source string, isMethod func(string) bool) (_ *Module, err error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("the script is over %d KiB; keep its data in a file", maxSource>>10)
	}
	defer func() {
		if thrown := recover(); thrown != nil {
			refusal, ok := thrown.(syntax.Error)
			if !ok {
				panic(thrown)
			}
			err = refusal
		}
	}()
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\ufeff"))
	p := &parser{tokens: scan(strings.TrimSuffix(source, "\n") + "\n"), bound: map[string]bool{"str": true}, isMethod: isMethod, walrus: -1}
	p.Globals, p.Imports = globalNames(p.tokens), map[string]bool{}
	p.declared = p.Globals
	p.File = &syntax.File{Path: "extension", Options: &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}}
	for !p.at(end) {
		p.File.Stmts = append(p.File.Stmts, p.statement()...)
	}
	for _, dot := range p.methods {
		if id, ok := dot.X.(*syntax.Ident); !ok || p.bound[id.Name] { // or else it is a module, as in fs.copy
			dot.X = call(dot.Dot, Methods, dot.X)
		}
	}
	return &p.Module, nil
}

func globalNames(tokens []token) map[string]bool {
	names, within := map[string]bool{}, false
	for _, t := range tokens {
		if within = t.kind == "global" || (within && (t.kind == name || t.kind == ",")); within && t.kind == name {
			names[t.text] = true
		}
	}
	return names
}

// refuse ends the parse.
func refuse(pos syntax.Position, format string, args ...any) {
	panic(syntax.Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
}

func (p *parser) peek() token { return p.tokens[p.index] }

func (p *parser) after() string { return p.tokens[min(p.index+1, len(p.tokens)-1)].kind }

func (p *parser) at(kinds ...string) bool { return slices.Contains(kinds, p.tokens[p.index].kind) }

func (p *parser) next() token {
	t := p.peek()
	p.index = min(p.index+1, len(p.tokens)-1)
	return t
}

func (p *parser) accept(kind string) bool {
	found := p.at(kind)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(kind string) token {
	if !p.at(kind) {
		p.unexpected(kind)
	}
	return p.next()
}

func (p *parser) unexpected(want string) {
	t := p.peek()
	if advice := unsupported(t.kind); advice != "" {
		refuse(t.pos, "%s", advice)
	}
	if t.kind == name {
		t.kind = t.text
	}
	refuse(t.pos, "syntax error: got %s, want %s", t.kind, want)
}

// deeper counts one level of the tree, since what reads the tree recurses.
func (p *parser) deeper() {
	if p.depth++; p.depth > maxDepth {
		refuse(p.peek().pos, tooDeep)
	}
}

func (p *parser) restore(depth int) { p.depth = depth }

func ident(pos syntax.Position, name string) *syntax.Ident {
	return &syntax.Ident{NamePos: pos, Name: name}
}

func str(pos syntax.Position, s string) syntax.Expr {
	return &syntax.Literal{Token: syntax.STRING, TokenPos: pos, Value: s}
}

func integer(pos syntax.Position, n int) syntax.Expr {
	return &syntax.Literal{Token: syntax.INT, TokenPos: pos, Value: int64(n)}
}

func list(pos syntax.Position, items ...syntax.Expr) *syntax.ListExpr {
	return &syntax.ListExpr{Lbrack: pos, List: items, Rbrack: pos}
}

func call(pos syntax.Position, helper string, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: ident(pos, helper), Lparen: pos, Args: args, Rparen: pos}
}

func binary(pos syntax.Position, x syntax.Expr, op syntax.Token, y syntax.Expr) syntax.Expr {
	return &syntax.BinaryExpr{X: x, OpPos: pos, Op: op, Y: y}
}

func assign(pos syntax.Position, target, value syntax.Expr) syntax.Stmt {
	return &syntax.AssignStmt{OpPos: pos, Op: syntax.EQ, LHS: target, RHS: value}
}

// operator is Starlark's token of that spelling.
func operator(spelling string) syntax.Token {
	for t := syntax.PLUS; t <= syntax.WHILE; t++ {
		if t.String() == spelling {
			return t
		}
	}
	return syntax.ILLEGAL
}
