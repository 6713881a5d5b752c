package pyparse

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// The kinds of token. An operator's or keyword's kind is its text.
const (
	name       = "a name"
	literal    = "a value"
	text       = "a string"
	textStart  = "an f-string"
	textEnd    = "the end of an f-string"
	conversion = "a conversion"
	newline    = "the end of the line"
	indent     = "an indented block"
	outdent    = "the end of a block"
	end        = "the end of the file"
)

const keywords = " and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield "

type token struct {
	kind  string
	text  string
	value any
	pos   syntax.Position
}

type scanner struct {
	source          string
	at              int
	line, lineStart int
	file            string
	tokens          []token
	indents         []int
	open            []token // brackets
}

func (s *scanner) pos() syntax.Position {
	return syntax.MakePosition(&s.file, int32(s.line), int32(s.at-s.lineStart+1))
}

func (s *scanner) rest() string { return s.source[s.at:] }

func (s *scanner) take(n int) string {
	taken := s.source[s.at : s.at+n]
	if last := strings.LastIndexByte(taken, '\n'); last >= 0 {
		s.line, s.lineStart = s.line+strings.Count(taken, "\n"), s.at+last+1
	}
	s.at += n
	return taken
}

func (s *scanner) skip(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.take(len(prefix))
	}
	return found
}

func (s *scanner) span(set string) string {
	return s.take(len(s.rest()) - len(strings.TrimLeft(s.rest(), set)))
}

func (s *scanner) emit(kind, text string) {
	s.tokens = append(s.tokens, token{kind: kind, text: text, pos: s.pos()})
}

// scan reads source whose every line, the last too, ends in \n.
func scan(source string) []token {
	s := &scanner{source: source, line: 1, file: "extension", indents: []int{0}}
	for s.rest() != "" {
		margin := s.span(" \t\f")
		if s.blank(); s.skip("\n") || s.rest() == "" {
			continue
		}
		s.indentTo(len(margin) + 7*strings.Count(margin, "\t"))
		for ; s.rest() != "" && s.rest()[0] != '\n'; s.blank() {
			s.token()
		}
		s.emit(newline, "")
		s.skip("\n")
	}
	s.unclosed()
	s.line--
	s.indentTo(0)
	s.emit(end, "")
	return s.tokens
}

func (s *scanner) unclosed() {
	if n := len(s.open); n > 0 {
		refuse(s.open[n-1].pos, "this %s is never closed", s.open[n-1].kind)
	}
}

func (s *scanner) indentTo(width int) {
	if width > s.indents[len(s.indents)-1] {
		s.indents = append(s.indents, width)
		s.emit(indent, "")
	}
	for width < s.indents[len(s.indents)-1] {
		s.indents = s.indents[:len(s.indents)-1]
		s.emit(outdent, "")
	}
	if width != s.indents[len(s.indents)-1] {
		refuse(s.pos(), "this line's indentation matches no block above it")
	}
}

// blank passes spaces, comments and the line ends that don't end a statement.
func (s *scanner) blank() {
	for {
		if s.span(" \t\f"); s.skip("#") {
			s.take(strings.IndexByte(s.rest(), '\n'))
		}
		if s.rest() == "\\\n" {
			refuse(s.pos(), "nothing follows this backslash")
		}
		if !s.skip("\\\n") && (len(s.open) == 0 || !s.skip("\n")) {
			return
		}
	}
}

func inName(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nd, unicode.M) }

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func (s *scanner) token() {
	rest := s.rest()
	word := rest[:strings.IndexFunc(rest, func(r rune) bool { return !inName(r) })]
	quoted := rest[len(word)] == '"' || rest[len(word)] == '\''
	switch {
	case isDigit(rest[0]) || (rest[0] == '.' && isDigit(rest[1])):
		s.number()
	case quoted && slices.Contains([]string{"", "r", "b", "f", "u", "rb", "br", "rf", "fr"}, strings.ToLower(word)):
		s.quoted(strings.ToLower(s.take(len(word))))
	case word == "":
		s.operator()
	case strings.Contains(keywords, " "+word+" "):
		s.emit(word, word)
		s.take(len(word))
	default:
		s.emit(name, word)
		s.take(len(word))
	}
}

func (s *scanner) operator() {
	const operators = " **= //= >>= <<= ... ** // >> << <= >= == != += -= *= /= %= &= |= ^= -> := + - * / % & | ^ ~ < > = ( ) [ ] { } , : ; . @ "
	for size := min(3, len(s.rest())); size > 0; size-- {
		op := s.rest()[:size]
		if strings.Contains(op, " ") || !strings.Contains(operators, " "+op+" ") {
			continue
		}
		s.emit(op, op)
		switch op {
		case "(", "[", "{":
			s.push()
		case ")", "]", "}":
			s.open = s.open[:max(0, len(s.open)-1)]
		}
		s.take(size)
		return
	}
	r, _ := utf8.DecodeRuneInString(s.rest())
	refuse(s.pos(), "unexpected character %q", r)
}

func (s *scanner) push() {
	if s.open = append(s.open, s.tokens[len(s.tokens)-1]); len(s.open) > maxBrackets {
		refuse(s.pos(), tooDeep)
	}
}

func (s *scanner) number() {
	const digits = "0123456789_"
	pos, start, isFloat := s.pos(), s.at, false
	if s.span(digits) == "0" && strings.ContainsAny(s.rest()[:1], "xXoObB") {
		s.span("xXoOabcdefABCDEF" + digits)
	} else {
		if isFloat = s.skip("."); isFloat {
			s.span(digits)
		}
		if !strings.HasPrefix(s.rest(), "else") && (s.skip("e") || s.skip("E")) {
			isFloat = true
			s.span("+-")
			s.span(digits)
		}
	}
	t := token{kind: literal, text: s.source[start:s.at], pos: pos}
	plain := strings.ReplaceAll(t.text, "_", "")
	switch {
	case len(plain) > 400:
	case isFloat:
		if f, err := strconv.ParseFloat(plain, 64); err == nil {
			t.value = f
		}
	case plain[0] == '0' && strings.Trim(plain, digits) == "" && strings.Trim(plain, "0") != "":
	default:
		if n, ok := new(big.Int).SetString(plain, 0); ok && n.IsInt64() {
			t.value = n.Int64()
		} else if ok {
			t.value = n
		}
	}
	if t.value == nil {
		refuse(pos, "%.20s is not a number; write one like 7, 0.5 or 0o755", t.text)
	}
	s.tokens = append(s.tokens, t)
}
