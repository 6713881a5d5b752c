package pyparse

import (
	"go.starlark.net/syntax"
)

// The strengths of the operators that are not in binaryStrength's table.
const (
	notStrength     = 3
	compareStrength = 4
)

func (p *parser) binaryStrength() int {
	switch p.peek().kind {
	case "or":
		return 1
	case "and":
		return 2
	case "==", "!=", "<", ">", "<=", ">=", "in", "is", "not":
		return compareStrength
	case "|":
		return 5
	case "^":
		return 6
	case "&":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "//", "%":
		return 10
	}
	return 0
}

func (p *parser) expression() syntax.Expr {
	defer p.restore(p.depth)
	p.deeper()
	t := p.peek()
	if p.accept("lambda") {
		params := p.parameters(":")
		p.expect(":")
		return &syntax.LambdaExpr{Lambda: t.pos, Params: params, Body: p.expression()}
	}
	if p.index == p.walrus && t.kind == name && p.after() == ":=" {
		p.index += 2
		p.hoisted = []syntax.Stmt{p.store(t.pos, ident(t.pos, t.text), p.expression())}
		return ident(t.pos, t.text)
	}
	x := p.operation(1)
	if t = p.peek(); p.accept("if") {
		return &syntax.CondExpr{True: x, If: t.pos, Cond: p.operation(1), ElsePos: p.expect("else").pos, False: p.expression()}
	}
	return x
}

// operation reads operators of at least that strength.
func (p *parser) operation(weakest int) (x syntax.Expr) {
	defer p.restore(p.depth)
	p.deeper()
	if weakest <= notStrength && p.at("not") {
		x = &syntax.UnaryExpr{OpPos: p.next().pos, Op: syntax.NOT, X: p.operation(notStrength)}
	} else {
		x = p.unary()
	}
	for strength := p.binaryStrength(); strength >= weakest; strength = p.binaryStrength() {
		if p.deeper(); strength == compareStrength {
			x = p.comparison(x)
		} else if t := p.next(); t.kind == "%" {
			x = call(t.pos, Modulo, x, p.operation(strength+1))
		} else {
			x = binary(t.pos, x, operator(t.kind), p.operation(strength+1))
		}
	}
	return x
}

func (p *parser) unary() syntax.Expr {
	defer p.restore(p.depth)
	if p.deeper(); p.at("-", "+", "~") {
		t := p.next()
		return &syntax.UnaryExpr{OpPos: t.pos, Op: operator(t.kind), X: p.unary()}
	}
	x := p.postfix()
	if p.at("**") {
		return call(p.next().pos, Power, x, p.unary())
	}
	return x
}

// comparison evaluates each operand of a chain at most once, and in order.
func (p *parser) comparison(x syntax.Expr) syntax.Expr {
	p.deeper()
	t := p.next()
	op := operator(t.kind)
	switch {
	case t.kind == "not":
		p.expect("in")
		op = syntax.NOT_IN
	case t.kind == "is" && p.accept("not"):
		op = syntax.NEQ
	case t.kind == "is":
		op = syntax.EQL
	}
	y := p.operation(compareStrength + 1)
	if calls(x, "type") {
		y = typeNames(y)
	} else if id, ok := y.(*syntax.Ident); t.kind == "is" && (!ok || (id.Name != "None" && id.Name != "True" && id.Name != "False")) {
		refuse(t.pos, "is works only with None, True and False; compare other values with == or !=")
	}
	if p.binaryStrength() != compareStrength {
		return binary(t.pos, x, op, y)
	}
	if id, ok := y.(*syntax.Ident); ok {
		return binary(t.pos, binary(t.pos, x, op, y), syntax.AND, p.comparison(ident(id.NamePos, id.Name)))
	}
	left, right := func() syntax.Expr { return ident(t.pos, "$left") }, func() syntax.Expr { return ident(t.pos, "$right") }
	both := binary(t.pos, binary(t.pos, left(), op, right()), syntax.AND, p.comparison(right()))
	return &syntax.CallExpr{Fn: &syntax.LambdaExpr{Lambda: t.pos, Params: []syntax.Expr{left(), right()}, Body: both}, Lparen: t.pos, Args: []syntax.Expr{x, y}, Rparen: t.pos}
}

func calls(x syntax.Expr, function string) bool {
	c, ok := x.(*syntax.CallExpr)
	if !ok {
		return false
	}
	id, ok := c.Fn.(*syntax.Ident)
	return ok && id.Name == function
}

// TypeName is what type gives for the values of a Python type, or empty if that is no type.
func TypeName(python string) string {
	switch python {
	case "str":
		return "string"
	case "int", "float", "bool", "list", "dict", "set", "tuple", "bytes":
		return python
	}
	return ""
}

// typeNames makes type(x) == str true of a string, although type gives a name.
func typeNames(x syntax.Expr) syntax.Expr {
	var items []syntax.Expr
	switch x := x.(type) {
	case *syntax.Ident:
		if name := TypeName(x.Name); name != "" {
			return str(x.NamePos, name)
		}
	case *syntax.TupleExpr:
		items = x.List
	case *syntax.ListExpr:
		items = x.List
	}
	for i := range items {
		items[i] = typeNames(items[i])
	}
	return x
}
