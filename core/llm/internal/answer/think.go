package answer

import "strings"

// reasoningTags are the pairs that models wrap their reasoning in.
func reasoningTags() [][2]string {
	return [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}}
}

// thinkFilter takes reasoning blocks out of a stream of text, and the space
// that opens it. Its output does not depend on where the stream is split.
type thinkFilter struct {
	pending string // the end of the input so far, which may be the start of a tag
	closer  string // the tag that ends the open block, if one is open
	block   strings.Builder
	spoke   bool // some of the answer is out
	midLine bool // the current line of the answer has more than space
	inCode  bool // an odd number of backticks is out, so a tag is being quoted
	// inString says that a JSON string is open, so a tag is data, such as a file's content.
	inString bool
	last     byte // the answer's latest byte that is not space
	escaped  bool // the byte before was a backslash in that string
}

func (f *thinkFilter) write(piece string) string {
	var out strings.Builder
	s := f.pending + piece
	for s != "" {
		n := f.step(s, &out)
		if n == 0 {
			break
		}
		s = s[n:]
	}
	f.pending = s
	return out.String()
}

// step consumes a tag or a byte of s, or nothing if it takes more input to tell which.
func (f *thinkFilter) step(s string, out *strings.Builder) int {
	if f.closer != "" {
		return f.stepInBlock(s)
	}
	if !f.inCode && !f.inString && (s[0] == '<' || s[0] == '[') {
		for _, tag := range reasoningTags() {
			switch {
			case strings.HasPrefix(s, tag[0]):
				f.closer = tag[1]
				f.block.WriteString(tag[0])
				return len(tag[0])
			case !f.spoke && strings.HasPrefix(s, tag[1]): // the prompt opened an empty block
				return len(tag[1])
			case strings.HasPrefix(tag[0], s), !f.spoke && strings.HasPrefix(tag[1], s):
				return 0
			}
		}
	}
	c := s[0]
	blank := strings.IndexByte(space, c) >= 0
	f.spoke = f.spoke || !blank
	f.midLine = c != '\n' && (f.midLine || !blank)
	f.trackQuoting(c)
	if !blank {
		f.last = c
	}
	if f.spoke {
		out.WriteByte(c)
	}
	return 1
}

func (f *thinkFilter) trackQuoting(c byte) {
	switch {
	case f.escaped:
		f.escaped = false
	case f.inString:
		f.escaped, f.inString = c == '\\', c != '"' && c != '\n'
	case c == '"':
		f.inString = strings.IndexByte("{[:,", f.last) >= 0
	case c == '`':
		f.inCode = !f.inCode
	}
}

func (f *thinkFilter) stepInBlock(s string) int {
	if n := len(f.closer); strings.HasPrefix(s, f.closer) {
		f.closer = ""
		f.block.Reset()
		return n
	}
	if strings.HasPrefix(f.closer, s) {
		return 0
	}
	f.block.WriteByte(s[0])
	return 1
}

// close returns what was held back. A tag that stands within a line of a
// finished answer and is never closed was only being talked about.
func (f *thinkFilter) close(cut bool) string {
	if f.closer != "" && (cut || !f.midLine) {
		return ""
	}
	return f.block.String() + f.pending
}
