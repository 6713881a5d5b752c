package pyparse

import (
	"slices"

	"go.starlark.net/syntax"
)

func (p *parser) postfix() syntax.Expr {
	defer p.restore(p.depth)
	for x := p.operand(); ; p.deeper() {
		switch pos := p.peek().pos; {
		case p.at("("):
			x = p.arguments(x)
		case p.accept("["):
			x = p.subscript(pos, x)
		case p.accept("."):
			t := p.expect(name)
			dot := &syntax.DotExpr{X: x, Dot: pos, NamePos: t.pos, Name: ident(t.pos, t.text)}
			if x = dot; p.isMethod(t.text) {
				p.methods = append(p.methods, dot)
			}
		default:
			return x
		}
	}
}

func (p *parser) arguments(function syntax.Expr) *syntax.CallExpr {
	c := &syntax.CallExpr{Fn: function, Lparen: p.next().pos}
	for more := true; more && !p.at(")"); more = p.accept(",") {
		var arg syntax.Expr
		switch t := p.peek(); {
		case p.accept("*") || p.accept("**"):
			arg = &syntax.UnaryExpr{OpPos: t.pos, Op: operator(t.kind), X: p.expression()}
		case t.kind == name && p.after() == "=":
			p.index += 2
			arg = binary(t.pos, ident(t.pos, t.text), syntax.EQ, p.expression())
		default:
			if arg = p.expression(); p.at("for") {
				arg = generator(p.comprehension(t.pos, arg))
			}
		}
		c.Args = append(c.Args, arg)
	}
	if c.Rparen = p.expect(")").pos; c.Args != nil && (calls(c, "any") || calls(c, "all") || calls(c, "next")) {
		c.Args[0] = lazy(c.Args[0])
	}
	return c
}

func generator(c *syntax.Comprehension) syntax.Expr { return call(c.Lbrack, Builtin+"iter", c) }

// lazy makes a generator expression wait for each item, for a caller that may stop early.
func lazy(x syntax.Expr) syntax.Expr {
	if !calls(x, Builtin+"iter") {
		return x
	}
	c := x.(*syntax.CallExpr).Args[0].(*syntax.Comprehension)
	outer, pos := c.Clauses[0].(*syntax.ForClause), c.Lbrack
	items := outer.X
	outer.X = list(pos, ident(pos, "$item"))
	return call(pos, Generator, items, &syntax.LambdaExpr{Lambda: pos, Params: []syntax.Expr{ident(pos, "$item")}, Body: c})
}

// subscript counts characters where the numbers are written out. Others may come from len, which counts bytes.
func (p *parser) subscript(pos syntax.Position, x syntax.Expr) syntax.Expr {
	var bounds [3]syntax.Expr
	if !p.at(":") {
		if bounds[0] = p.expressions(); !p.at(":") {
			if !computed(bounds[0]) {
				x = call(pos, ByChars, x)
			}
			return &syntax.IndexExpr{X: x, Lbrack: pos, Y: bounds[0], Rbrack: p.expect("]").pos}
		}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.at(":", "]") {
			bounds[i] = p.expression()
		}
	}
	helper := ByChars
	if slices.ContainsFunc(bounds[:2], computed) {
		helper = ByBytes
	}
	return &syntax.SliceExpr{X: call(pos, helper, x), Lbrack: pos, Lo: bounds[0], Hi: bounds[1], Step: bounds[2], Rbrack: p.expect("]").pos}
}

func computed(x syntax.Expr) bool {
	if signed, ok := x.(*syntax.UnaryExpr); ok {
		x = signed.X
	}
	number, ok := x.(*syntax.Literal)
	return x != nil && (!ok || number.Token != syntax.INT)
}

func (p *parser) operand() syntax.Expr {
	switch t := p.peek(); {
	case p.accept(name):
		return ident(t.pos, t.text)
	case p.accept("..."):
		return ident(t.pos, "None")
	case p.accept(literal):
		value := &syntax.Literal{Token: syntax.INT, TokenPos: t.pos, Raw: t.text, Value: t.value}
		switch t.value.(type) {
		case float64:
			value.Token = syntax.FLOAT
		case string:
			value.Token = syntax.BYTES
		}
		return value
	case p.at(text, textStart):
		return p.joined()
	case p.accept("("):
		return p.parenthesized(t.pos)
	case p.accept("["):
		return p.listed(t.pos, nil, "]")
	case p.accept("{"):
		return p.braced(t.pos)
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) parenthesized(pos syntax.Position) syntax.Expr {
	if p.accept(")") {
		return &syntax.TupleExpr{Lparen: pos, Rparen: pos}
	}
	x := p.expressions()
	if p.at("for") {
		x = generator(p.comprehension(pos, x))
	}
	p.expect(")")
	return x
}

// listed reads the rest of a list or a set, whose first item may have been read.
func (p *parser) listed(pos syntax.Position, items []syntax.Expr, until string) (x syntax.Expr) {
	for (items == nil || p.accept(",")) && !p.at(until) {
		items = append(items, p.element())
	}
	if len(items) == 1 && p.at("for") && !isStar(items[0]) {
		x = p.comprehension(pos, items[0])
	} else {
		x = flatten(pos, items)
	}
	p.expect(until)
	return x
}

func (p *parser) braced(pos syntax.Position) syntax.Expr {
	var parts []syntax.Expr // dicts to merge
	dict := &syntax.DictExpr{Lbrace: pos, Rbrace: pos}
	for more := true; more && !p.at("}"); more = p.accept(",") {
		if p.at("**") {
			pos = p.next().pos
			parts, dict = append(parts, dict, call(pos, Builtin+"dict", p.expression())), &syntax.DictExpr{Lbrace: pos, Rbrace: pos}
			continue
		}
		key, first := p.element(), parts == nil && dict.List == nil
		if first && !p.at(":") {
			return call(pos, Builtin+"set", p.listed(pos, []syntax.Expr{key}, "}"))
		} else if isStar(key) {
			p.unexpected("a comma")
		}
		entry := &syntax.DictEntry{Key: key, Colon: p.expect(":").pos, Value: p.expression()}
		if first && p.at("for") {
			c := p.comprehension(pos, entry)
			c.Curly, c.Rbrack = true, p.expect("}").pos
			return c
		}
		dict.List = append(dict.List, entry)
	}
	p.expect("}")
	return fold(syntax.PIPE, append(parts, dict))
}

// fold joins parts in a balanced tree, which keeps it shallow. op must be associative.
func fold(op syntax.Token, parts []syntax.Expr) syntax.Expr {
	if half := len(parts) / 2; half > 0 {
		return binary(syntax.Start(parts[half]), fold(op, parts[:half]), op, fold(op, parts[half:]))
	}
	return parts[0]
}

func (p *parser) comprehension(pos syntax.Position, body syntax.Expr) *syntax.Comprehension {
	defer p.restore(p.depth)
	c := &syntax.Comprehension{Lbrack: pos, Body: body, Rbrack: pos}
	for p.at("for", "if") {
		p.deeper()
		if t := p.next(); t.kind == "if" {
			c.Clauses = append(c.Clauses, &syntax.IfClause{If: t.pos, Cond: p.operation(1)})
		} else {
			c.Clauses = append(c.Clauses, &syntax.ForClause{For: t.pos, Vars: p.target(p.loopVariables(), nil), In: t.pos, X: call(t.pos, Iterable, p.operation(1))})
		}
	}
	return c
}

func (p *parser) expressions() syntax.Expr { return spread(p.sequence(p.element)) }

func (p *parser) element() syntax.Expr { return p.starred(p.expression) }

func (p *parser) starred(item func() syntax.Expr) syntax.Expr {
	if p.at("*") {
		return &syntax.UnaryExpr{OpPos: p.next().pos, Op: syntax.STAR, X: item()}
	}
	return item()
}

// sequence reads one item, or a tuple of them whose stars the caller must deal with.
func (p *parser) sequence(item func() syntax.Expr) syntax.Expr {
	pos, items := p.peek().pos, []syntax.Expr{item()}
	if !p.at(",") && !isStar(items[0]) {
		return items[0]
	}
	for p.accept(",") && !p.at(")", "]", "=", ":", ";", "in", newline, conversion) {
		items = append(items, item())
	}
	return &syntax.TupleExpr{Lparen: pos, List: items, Rparen: pos}
}

func isStar(x syntax.Expr) bool {
	unary, ok := x.(*syntax.UnaryExpr)
	return ok && unary.Op == syntax.STAR
}

func hasStar(x syntax.Expr) bool {
	tuple, ok := x.(*syntax.TupleExpr)
	return ok && slices.ContainsFunc(tuple.List, isStar)
}

func spread(x syntax.Expr) syntax.Expr {
	if !hasStar(x) {
		return x
	}
	tuple := x.(*syntax.TupleExpr)
	return call(tuple.Lparen, Builtin+"tuple", flatten(tuple.Lparen, tuple.List))
}

// flatten makes a list of items, of which some may be *others.
func flatten(pos syntax.Position, items []syntax.Expr) syntax.Expr {
	var parts []syntax.Expr
	for at := slices.IndexFunc(items, isStar); at >= 0; at = slices.IndexFunc(items, isStar) {
		star := items[at].(*syntax.UnaryExpr)
		parts = append(parts, list(pos, items[:at]...), call(star.OpPos, Builtin+"list", star.X))
		pos = star.OpPos
		items = items[at+1:]
	}
	return fold(syntax.PLUS, append(parts, list(pos, items...)))
}
