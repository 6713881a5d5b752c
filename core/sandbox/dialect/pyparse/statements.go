package pyparse

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

func (p *parser) statement() []syntax.Stmt {
	defer p.restore(p.depth)
	p.deeper()
	switch p.peek().kind {
	case "def":
		return []syntax.Stmt{p.def()}
	case "if":
		return p.conditional()
	case "for", "while":
		loop := p.loop()
		if p.at("else") {
			refuse(p.peek().pos, "a loop can't have an else: set found = True before the break, and test it after the loop")
		}
		return []syntax.Stmt{loop}
	}
	return p.line()
}

func (p *parser) block() (body []syntax.Stmt) {
	if p.expect(":"); !p.accept(newline) {
		return p.line()
	}
	for p.expect(indent); !p.accept(outdent); {
		body = append(body, p.statement()...)
	}
	return body
}

func (p *parser) def() syntax.Stmt {
	def := &syntax.DefStmt{Def: p.next().pos}
	t := p.expect(name)
	if p.declared[t.text] {
		refuse(t.pos, "%s is declared global, so give this function another name", t.text)
	}
	def.Name, def.Lparen = ident(t.pos, t.text), p.expect("(").pos
	def.Params, def.Rparen = p.parameters(")"), p.expect(")").pos
	if p.accept("->") {
		p.expression()
	}
	outer := p.declared
	p.declared = map[string]bool{}
	def.Body, p.declared = p.block(), outer
	return def
}

func (p *parser) parameters(until string) (params []syntax.Expr) {
	for more := true; more && !p.at(until); more = p.accept(",") {
		if p.accept("/") {
			continue
		}
		var star *syntax.UnaryExpr
		if t := p.peek(); p.accept("*") || p.accept("**") {
			star = &syntax.UnaryExpr{OpPos: t.pos, Op: operator(t.kind)}
			if params = append(params, star); t.kind == "*" && p.at(",") {
				continue
			}
		}
		t := p.expect(name)
		if p.bound[t.text] = true; until == ")" && p.accept(":") {
			p.expression()
		}
		switch id := ident(t.pos, t.text); {
		case star != nil:
			star.X = id
		case p.accept("="):
			params = append(params, binary(t.pos, id, syntax.EQ, p.expression()))
		default:
			params = append(params, id)
		}
	}
	return params
}

// condition lifts out a := that comes first in it, since that is always evaluated.
func (p *parser) condition() (first []syntax.Stmt, test syntax.Expr) {
	for p.walrus = p.index; p.tokens[p.walrus].kind == "(" || p.tokens[p.walrus].kind == "not"; {
		p.walrus++
	}
	test = p.expression()
	first, p.hoisted = p.hoisted, nil
	return first, test
}

func (p *parser) conditional() []syntax.Stmt {
	p.deeper()
	pos := p.next().pos
	first, test := p.condition()
	statement := &syntax.IfStmt{If: pos, Cond: test, True: p.block()}
	if statement.ElsePos = p.peek().pos; p.at("elif") {
		statement.False = p.conditional()
	} else if p.accept("else") {
		statement.False = p.block()
	}
	return append(first, statement)
}

func unless(pos syntax.Position, test syntax.Expr, then syntax.Stmt) syntax.Stmt {
	return &syntax.IfStmt{If: pos, Cond: &syntax.UnaryExpr{OpPos: pos, Op: syntax.NOT, X: test}, True: []syntax.Stmt{then}}
}

func (p *parser) loop() syntax.Stmt {
	t := p.next()
	if t.kind == "for" {
		vars := p.loopVariables()
		items := call(t.pos, Iterable, p.expressions())
		if !hasStar(vars) {
			return &syntax.ForStmt{For: t.pos, Vars: p.target(vars, p.declared), X: items, Body: p.block()}
		}
		first := p.store(t.pos, vars, ident(t.pos, "$item"))
		return &syntax.ForStmt{For: t.pos, Vars: ident(t.pos, "$item"), X: items, Body: append([]syntax.Stmt{first}, p.block()...)}
	}
	first, test := p.condition()
	if first != nil {
		first, test = append(first, unless(t.pos, test, &syntax.BranchStmt{Token: syntax.BREAK, TokenPos: t.pos})), integer(t.pos, 1)
	}
	return &syntax.WhileStmt{While: t.pos, Cond: test, Body: append(first, p.block()...)}
}

func (p *parser) loopVariables() syntax.Expr {
	vars := p.sequence(func() syntax.Expr { return p.starred(p.postfix) })
	p.expect("in")
	return vars
}

func (p *parser) line() (statements []syntax.Stmt) {
	for more := true; more && (statements == nil || !p.at(newline)); more = p.accept(";") {
		statements = append(statements, p.simple()...)
	}
	p.expect(newline)
	return statements
}

func (p *parser) simple() []syntax.Stmt {
	t := p.peek()
	var statement syntax.Stmt = &syntax.BranchStmt{Token: syntax.PASS, TokenPos: t.pos}
	switch {
	case p.accept("pass") || p.accept("break") || p.accept("continue"):
		statement = &syntax.BranchStmt{Token: operator(t.kind), TokenPos: t.pos}
	case p.accept("return"):
		result := &syntax.ReturnStmt{Return: t.pos}
		if statement = result; !p.at(newline, ";") {
			result.Result = p.expressions()
		}
	case p.accept("raise"):
		statement = p.raise(t.pos)
	case p.accept("assert"):
		test, why := p.expression(), str(t.pos, "an assert failed")
		if p.accept(",") {
			why = p.expression()
		}
		statement = unless(t.pos, test, &syntax.ExprStmt{X: call(t.pos, Builtin+"fail", why)})
	case p.accept("global"):
		for more := true; more; more = p.accept(",") {
			p.declared[p.expect(name).text] = true
		}
	case p.accept("del"):
		return p.del()
	case p.at("import", "from"):
		return append(p.imports(), statement)
	default:
		return p.assignment()
	}
	return []syntax.Stmt{statement}
}

// raise is fail, since nothing can catch it.
func (p *parser) raise(pos syntax.Position) syntax.Stmt {
	kind := p.peek().text
	if !p.accept(name) || !p.at("(", newline) || (!strings.HasSuffix(kind, "Error") && kind != "Exception") {
		refuse(pos, `to stop with an error, write fail("why"); to stop without one, return`)
	}
	why := []syntax.Expr{str(pos, kind)}
	if p.at("(") {
		if args := p.arguments(ident(pos, kind)).Args; args != nil {
			why = args
		}
	}
	return &syntax.ExprStmt{X: call(pos, Builtin+"fail", why...)}
}

func (p *parser) del() (statements []syntax.Stmt) {
	for more := true; more; more = p.accept(",") {
		pos := p.peek().pos
		switch x := p.postfix().(type) {
		case *syntax.IndexExpr:
			statements = append(statements, &syntax.ExprStmt{X: call(pos, Delete, x.X, x.Y)})
		case *syntax.Ident:
			statements = append(statements, p.store(pos, x, ident(pos, "None")))
		default:
			refuse(pos, "del takes a name or x[key]; to drop a slice, write x = x[:i] + x[j:]")
		}
	}
	return statements
}

func (p *parser) assignment() []syntax.Stmt {
	start, left := p.peek(), p.sequence(p.element)
	if start.text == "match" && p.at(name) {
		refuse(start.pos, "there is no match statement: use if and elif")
	}
	if p.accept(":") {
		if p.expression(); !p.at("=") {
			return []syntax.Stmt{&syntax.BranchStmt{Token: syntax.PASS, TokenPos: start.pos}}
		}
	}
	pos := p.peek().pos
	if p.at("+=", "-=", "*=", "/=", "//=", "%=", "&=", "|=", "^=", "<<=", ">>=", "**=") {
		return []syntax.Stmt{p.augmented(left)}
	}
	sides := []syntax.Expr{left}
	for p.accept("=") {
		sides = append(sides, p.sequence(p.element))
	}
	value := spread(sides[len(sides)-1])
	switch len(sides) {
	case 1:
		return []syntax.Stmt{&syntax.ExprStmt{X: value}}
	case 2:
		return []syntax.Stmt{p.store(pos, left, value)}
	}
	statements := []syntax.Stmt{assign(pos, ident(pos, "$value"), value)}
	for _, target := range sides[:len(sides)-1] {
		pos := syntax.Start(target)
		statements = append(statements, p.store(pos, target, ident(pos, "$value")))
	}
	return statements
}

func (p *parser) augmented(left syntax.Expr) syntax.Stmt {
	t, value := p.next(), p.expressions()
	id, named := left.(*syntax.Ident)
	if helper := map[string]string{"%=": Modulo, "**=": Power}[t.kind]; helper != "" && named {
		return p.store(t.pos, left, call(t.pos, helper, ident(t.pos, id.Name), value))
	} else if t.kind == "**=" {
		refuse(t.pos, "write x[i] = x[i] ** y")
	}
	return &syntax.AssignStmt{OpPos: t.pos, Op: operator(t.kind), LHS: p.target(left, p.declared), RHS: value}
}

func (p *parser) store(pos syntax.Position, target, value syntax.Expr) syntax.Stmt {
	if hasStar(target) {
		items := target.(*syntax.TupleExpr).List
		at := slices.IndexFunc(items, isStar)
		items[at] = items[at].(*syntax.UnaryExpr).X
		value = call(pos, Spread, value, integer(pos, at), integer(pos, len(items)-at-1))
	}
	return assign(pos, p.target(target, p.declared), value)
}

// target checks what is assigned to, and sends the names in global to Variables.
func (p *parser) target(x syntax.Expr, global map[string]bool) syntax.Expr {
	var items []syntax.Expr
	switch x := x.(type) {
	case *syntax.Ident:
		if x.Name == "None" || x.Name == "True" || x.Name == "False" {
			refuse(x.NamePos, "%s can't be assigned to", x.Name)
		}
		if p.bound[x.Name] = true; global[x.Name] {
			return &syntax.IndexExpr{X: ident(x.NamePos, Variables), Lbrack: x.NamePos, Y: str(x.NamePos, x.Name), Rbrack: x.NamePos}
		}
	case *syntax.TupleExpr:
		items = x.List
	case *syntax.ListExpr:
		items = x.List
	case *syntax.IndexExpr, *syntax.DotExpr:
	default:
		refuse(syntax.Start(x), "only a name or x[key] can be assigned to here; for a slice, write x = x[:i] + new + x[j:]")
	}
	for i := range items {
		items[i] = p.target(items[i], global)
	}
	return x
}

func (p *parser) dottedName() string {
	parts := []string{p.expect(name).text}
	for p.accept(".") {
		parts = append(parts, p.expect(name).text)
	}
	return strings.Join(parts, ".")
}

func (p *parser) imports() (statements []syntax.Stmt) {
	pos, from := p.peek().pos, ""
	if p.accept("from") {
		from = p.dottedName() + "."
	}
	p.expect("import")
	bracketed := p.accept("(")
	for more := true; more && !p.at(")"); more = p.accept(",") {
		if p.at("*") {
			refuse(pos, "import * is not supported: write the module's name, as in re.sub")
		}
		local := p.dottedName()
		full := from + local
		if p.accept("as") {
			local = p.expect(name).text
		}
		if !strings.Contains(local, ".") && strings.HasPrefix(full+".", "os.path.") {
			full = strings.TrimPrefix(full, "os.")
		}
		statements = append(statements, p.bind(pos, local, full)...)
	}
	if bracketed {
		p.expect(")")
	}
	return statements
}

func (p *parser) bind(pos syntax.Position, local, full string) []syntax.Stmt {
	module, member, _ := strings.Cut(full, ".")
	if module == "typing" || module == "__future__" {
		return nil
	} else if advice := Instead(module); advice != "" {
		refuse(pos, "there is no module %s: %s", module, advice)
	}
	p.Imports[module] = true
	var value syntax.Expr = ident(pos, module)
	if member != "" {
		value = &syntax.DotExpr{X: value, Dot: pos, NamePos: pos, Name: ident(pos, member)}
	}
	if local == full {
		return []syntax.Stmt{&syntax.ExprStmt{X: value}} // so that a module that doesn't exist is noticed
	}
	return []syntax.Stmt{p.store(pos, ident(pos, local), value)}
}
