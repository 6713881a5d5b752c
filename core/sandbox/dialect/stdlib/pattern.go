package stdlib

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Python's values for its flags.
const (
	ignoreCase = 2
	multiline  = 8
	dotAll     = 16
	unicodeSet = 32
	verbose    = 64
	asciiOnly  = 256
)

// pattern is a Python expression compiled by Go's RE2 compiler.
type pattern struct {
	opaque
	source    string
	flags     int
	names     []string // of the groups, from 0
	program   *syntax.Prog
	strictEnd bool // the end of the text is \Z and not $
}

func compile(source string, flags int) (*pattern, error) {
	p := &pattern{source: source, flags: flags}
	if rest, ok := strings.CutPrefix(source, "(?"); ok {
		if letters, rest, _ := strings.Cut(rest, ")"); strings.Trim(letters, "imsuxa") == "" {
			for _, letter := range letters {
				p.flags |= map[rune]int{'i': ignoreCase, 'm': multiline, 's': dotAll, 'x': verbose, 'a': asciiOnly}[letter]
			}
			source = rest
		}
	}
	translated, err := p.translate(source)
	mode := syntax.Perl
	for flag, toggle := range map[int]syntax.Flags{ignoreCase: syntax.FoldCase, multiline: syntax.OneLine, dotAll: syntax.DotNL} {
		if p.flags&flag != 0 {
			mode ^= toggle
		}
	}
	var tree *syntax.Regexp
	if err == nil {
		tree, err = syntax.Parse(translated, mode)
	}
	if err == nil {
		p.names = tree.CapNames()
		p.program, err = syntax.Compile(tree.Simplify())
	}
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		err = errors.New(string(wrong.Code))
	}
	if err != nil {
		return nil, fmt.Errorf("re: in the pattern %s: %w", p.source, err)
	}
	return p, nil
}

// translate rewrites what RE2 spells or means differently.
func (p *pattern) translate(source string) (string, error) {
	var out strings.Builder
	classStart, dollar := -1, false
	for i := 0; i < len(source); {
		rest := source[i:]
		piece, size := literalAt(rest)
		switch {
		case rest[0] == '\\' && len(rest) > 1:
			var err error
			if piece, size, err = p.escape(rest, classStart >= 0); err != nil {
				return "", err
			}
		case classStart >= 0:
			if piece == "[" {
				piece = `\[`
			} else if piece == "]" && i > classStart {
				classStart = -1
			}
		case piece == "[":
			classStart = len(source) - len(strings.TrimPrefix(rest[1:], "^"))
		case piece == "$":
			dollar = p.flags&multiline == 0
		default:
			var err error
			if piece, size, err = p.outsideClass(rest); err != nil {
				return "", err
			}
		}
		out.WriteString(piece)
		i += size
	}
	if dollar && p.strictEnd {
		return "", errors.New(`use $ or \Z, not both`)
	}
	return out.String(), nil
}

// literalAt gives a stray byte as the character that the matcher reads it as.
func literalAt(s string) (string, int) {
	r, size := runeAt(s)
	if size == 1 && r >= utf8.RuneSelf {
		return fmt.Sprintf(`\x{%x}`, r), 1
	}
	return s[:size], size
}

func runeAt(s string) (rune, int) {
	r, size := utf8.DecodeRuneInString(s)
	if r == utf8.RuneError && size == 1 {
		r = strayByte + rune(s[0])
	}
	return r, size
}

var errBackreference = errors.New(`backreferences such as \1 are not supported in a pattern; capture both parts and compare m.group(1) == m.group(2)`)

func (p *pattern) outsideClass(rest string) (string, int, error) {
	starts := func(prefix string) bool { return strings.HasPrefix(rest, prefix) }
	switch {
	case slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, starts):
		return "", 0, errors.New(`lookahead and lookbehind are not supported; match the context too, as in (?:^|\D)(\d{4}), and take m.group(1)`)
	case starts("(?P="):
		return "", 0, errBackreference
	case starts("{,"):
		return "{0,", 2, nil
	case p.flags&verbose != 0 && starts("#"):
		comment, _, _ := strings.Cut(rest, "\n")
		return "", len(comment), nil
	case p.flags&verbose != 0 && strings.ContainsAny(rest[:1], " \t\r\n"):
		return "", 1, nil
	}
	piece, size := literalAt(rest)
	return piece, size, nil
}

func (p *pattern) escape(rest string, inClass bool) (string, int, error) {
	switch letter := rest[1]; {
	case letter >= '1' && letter <= '9' && !inClass:
		return "", 0, errBackreference
	case letter == 'Z':
		p.strictEnd = true
		return `\z`, 2, nil
	case letter == 'u' && len(rest) >= 6:
		return `\x{` + rest[2:6] + "}", 6, nil
	case letter == 'U' && len(rest) >= 10:
		return `\x{` + rest[2:10] + "}", 10, nil
	case letter >= utf8.RuneSelf:
		return "", 1, nil
	case p.flags&asciiOnly == 0 && strings.IndexByte("dDsSwW", letter) >= 0:
		class := map[byte]string{'d': `\p{Nd}`, 's': `\t-\r\x1c-\x1f\x85\pZ`, 'w': `\pL\pN_`}[letter|0x20]
		if letter < 'a' {
			class = complement(class)
		}
		if !inClass {
			class = "[" + class + "]"
		}
		return class, 2, nil
	}
	return rest[:2], 2, nil
}

func complement(class string) string {
	tree, _ := syntax.Parse("[^"+class+"]", syntax.Perl) // one of the three above
	var out strings.Builder
	for i := 0; i < len(tree.Rune); i += 2 {
		fmt.Fprintf(&out, `\x{%x}-\x{%x}`, tree.Rune[i], tree.Rune[i+1])
	}
	return out.String()
}

// A search runs RE2's program itself, in linear time, because package regexp can't start
// within a text and knows neither Python's \b between accented letters nor its $.
type search struct {
	*pattern
	text         string
	anchored     bool
	whole        bool
	at, step     int
	seen         []int // by instruction, the last step that reached it
	now, waiting []thread
}

type thread struct {
	inst   *syntax.Inst
	groups []int
}

// find returns the groups' offsets in the first match from start, or nil.
func (s *search) find(start int, mustAdvance bool) (found []int) {
	if s.seen == nil {
		s.seen = make([]int, len(s.program.Inst))
	}
	unset := slices.Repeat([]int{-1}, 2*len(s.names))
	prefix, _ := s.program.Prefix()
	s.waiting = s.waiting[:0]
	s.step++
	for s.at = start; ; {
		if found == nil && (s.at == start || !s.anchored) {
			if len(s.waiting) == 0 && prefix != "" && !s.anchored {
				s.at += max(0, s.skipTo(prefix))
				s.step++
			}
			unset[0] = s.at
			s.add(uint32(s.program.Start), unset, true)
		} else if len(s.waiting) == 0 {
			return found
		}
		s.now, s.waiting = s.waiting, s.now[:0]
		at := s.at
		r, size := runeAt(s.text[at:])
		s.at += size
		s.step++
		if groups := s.advance(r, at, mustAdvance && at == start); groups != nil {
			found = groups
		}
		if size == 0 {
			return found
		}
	}
}

func (s *search) skipTo(prefix string) int {
	if prefix[0] >= utf8.RuneSelf {
		return 0
	}
	if gap := strings.IndexByte(s.text[s.at:], prefix[0]); gap >= 0 {
		return gap
	}
	return len(s.text) - s.at
}

// advance moves each thread past r, which is at the offset at, up to the first that has matched.
func (s *search) advance(r rune, at int, tooSoon bool) []int {
	for _, t := range s.now {
		if t.inst.Op != syntax.InstMatch {
			if at < len(s.text) && t.inst.MatchRune(r) {
				s.add(t.inst.Out, t.groups, false)
			}
		} else if !tooSoon && (!s.whole || at == len(s.text)) {
			groups := slices.Clone(t.groups)
			groups[1] = at
			return groups
		}
	}
	return nil
}

// add follows a thread to where it needs a character. borrowed says that the caller will change groups.
func (s *search) add(pc uint32, groups []int, borrowed bool) {
	if s.seen[pc] == s.step {
		return
	}
	s.seen[pc] = s.step
	switch inst := &s.program.Inst[pc]; inst.Op {
	case syntax.InstFail:
	case syntax.InstAlt, syntax.InstAltMatch:
		s.add(inst.Out, groups, borrowed)
		s.add(inst.Arg, groups, borrowed)
	case syntax.InstNop:
		s.add(inst.Out, groups, borrowed)
	case syntax.InstEmptyWidth:
		if syntax.EmptyOp(inst.Arg)&^s.context() == 0 {
			s.add(inst.Out, groups, borrowed)
		}
	case syntax.InstCapture:
		groups = slices.Clone(groups)
		groups[inst.Arg] = s.at
		s.add(inst.Out, groups, false)
	default:
		if borrowed {
			if r, _ := runeAt(s.text[s.at:]); inst.Op != syntax.InstMatch && !inst.MatchRune(r) {
				return
			}
			groups = slices.Clone(groups)
		}
		s.waiting = append(s.waiting, thread{inst, groups})
	}
}

func (s *search) context() syntax.EmptyOp {
	standIn := func(r rune, size int) rune {
		if size == 0 {
			return -1
		} else if s.flags&asciiOnly == 0 && (unicode.IsLetter(r) || unicode.IsNumber(r)) {
			return 'a'
		}
		return r
	}
	holds := syntax.EmptyOpContext(standIn(utf8.DecodeLastRuneInString(s.text[:s.at])), standIn(runeAt(s.text[s.at:])))
	if !s.strictEnd && s.text[s.at:] == "\n" {
		holds |= syntax.EmptyEndText
	}
	return holds
}
