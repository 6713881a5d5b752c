package pyparse

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// quoting says how the string being read began.
type quoting struct {
	mark               string
	raw, bytes, fields bool
	start              syntax.Position
}

func (s *scanner) quoted(prefix string) {
	q := quoting{s.rest()[:1], strings.Contains(prefix, "r"), strings.Contains(prefix, "b"), strings.Contains(prefix, "f"), s.pos()}
	if triple := strings.Repeat(q.mark, 3); strings.HasPrefix(s.rest(), triple) {
		q.mark = triple
	}
	s.skip(q.mark)
	if q.fields {
		s.emit(textStart, "")
	}
	s.pieces(q, q.mark)
	if q.fields {
		s.emit(textEnd, "")
	} else if last := &s.tokens[len(s.tokens)-1]; q.bytes {
		last.kind, last.value = literal, last.text
	}
}

// pieces reads text, and an f-string's fields, up to and past until.
func (s *scanner) pieces(q quoting, until string) {
	var piece []byte
	flush := func() {
		s.tokens, piece = append(s.tokens, token{kind: text, text: string(piece), pos: q.start}), nil
	}
	for !s.skip(until) {
		switch rest := s.rest(); {
		case rest == "" || (rest[0] == '\n' && len(q.mark) == 1):
			refuse(q.start, "this string is never closed")
		case rest[0] == '\\':
			piece = s.escape(q, piece)
		case !q.fields || (rest[0] != '{' && rest[0] != '}'):
			piece = append(piece, s.take(1)...)
		case rest[1] == rest[0]:
			piece = append(piece, s.take(2)[0])
		case rest[0] == '}':
			refuse(s.pos(), "in an f-string, write }} for the brace itself")
		default:
			flush()
			s.field(q)
		}
	}
	flush()
}

func (s *scanner) field(q quoting) {
	label := len(s.tokens) - 1
	s.operator()
	start, depth := s.at, len(s.open)
	for s.blank(); len(s.open) > depth || !endsField(s.rest()); s.blank() {
		if s.rest() == "" || len(s.open) < depth {
			refuse(q.start, "a { in this f-string is never closed; write {{ for the brace itself")
		}
		s.token()
	}
	labelled := s.skip("=")
	if s.span(" "); labelled {
		s.tokens[label].text += s.source[start:s.at]
	}
	switch {
	case s.skip("!"):
		s.emit(conversion, s.span("rsa"))
	case labelled && !strings.HasPrefix(s.rest(), ":"):
		s.emit(conversion, "r")
	default:
		s.emit(conversion, "")
	}
	if s.skip(":") {
		s.pieces(q, "}")
	} else if !s.skip("}") {
		refuse(s.pos(), `a field of an f-string is like {x}, {x!r} or {x:>5}`)
	}
	s.emit(textEnd, "")
	s.open = s.open[:depth-1]
}

func endsField(rest string) bool {
	return rest != "" && (rest[0] == '}' || rest[0] == ':' || ((rest[0] == '!' || rest[0] == '=') && rest[1] != '='))
}

// escape keeps the backslash of one that Python doesn't know, such as \d.
func (s *scanner) escape(q quoting, piece []byte) []byte {
	s.take(1)
	letter := s.rest()[0]
	simple := strings.IndexByte(`\'"abfnrtv`, letter)
	width, base := map[byte]int{'x': 2, 'u': 4, 'U': 8}[letter], 16
	switch {
	case q.raw && (simple >= 0 || letter == '\n'):
		return append(piece, '\\', s.take(1)[0])
	case q.raw:
		return append(piece, '\\')
	case s.skip("\n"):
		return piece
	case simple >= 0:
		s.take(1)
		return append(piece, "\\'\"\a\b\f\n\r\t\v"[simple])
	case letter >= '0' && letter <= '7':
		next := s.rest()[:min(3, len(s.rest()))]
		width, base = len(next)-len(strings.TrimLeft(next, "01234567")), 8
	case letter == 'N':
		refuse(s.pos(), `\N{...} is not supported; write the character itself`)
	case width == 0 || (q.bytes && width > 2):
		return append(piece, '\\')
	default:
		s.take(1)
	}
	return s.code(q, piece, width, base)
}

func (s *scanner) code(q quoting, piece []byte, width, base int) []byte {
	pos := s.pos()
	code, err := strconv.ParseUint(s.take(min(width, len(s.rest()))), base, 31)
	switch {
	case err == nil && (q.bytes || (code >= 0xdc80 && code <= 0xdcff)): // Python's spelling of a byte that is not UTF-8
		return append(piece, byte(code))
	case err != nil || !utf8.ValidRune(rune(code)):
		refuse(pos, `this escape names no character; for a backslash, write \\ or use r"..."`)
	}
	return utf8.AppendRune(piece, rune(code))
}

// joined reads adjacent strings as one. With no fields it is a literal.
func (p *parser) joined() syntax.Expr {
	pos := p.peek().pos
	var parts []syntax.Expr
	var pending strings.Builder
	for open := 0; ; p.next() {
		switch t := p.peek(); {
		case t.kind == text:
			pending.WriteString(t.text)
		case t.kind == textStart:
			open++
		case t.kind == textEnd && open > 0:
			open--
		case t.kind == "{" && open > 0:
			parts = append(parts, str(t.pos, pending.String()), p.field())
			pending.Reset()
		case parts == nil:
			return str(pos, pending.String())
		default:
			return call(pos, Concat, list(pos, append(parts, str(pos, pending.String()))...))
		}
	}
}

// field stops at the token that ends it.
func (p *parser) field() syntax.Expr {
	pos := p.next().pos
	value := p.expressions()
	convert := str(pos, p.expect(conversion).text)
	var spec []syntax.Expr
	for ; !p.at(textEnd); p.next() {
		switch p.peek().kind {
		case "{":
			spec = append(spec, p.field())
		case text:
			spec = append(spec, str(pos, p.peek().text))
		default:
			p.expect(textEnd)
		}
	}
	return call(pos, Field, value, convert, list(pos, spec...))
}
