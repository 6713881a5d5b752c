package document

import (
	"bytes"
	"encoding/hex"
	"iter"
	"net/url"
	"strconv"
	"strings"
)

// operand is a number, a name, a string or a bracket. An array comes flat, between its brackets.
type operand struct {
	kind   byte
	text   string
	number float64
}

const (
	isNumber = '0'
	isName   = '/'
	isString = '('

	blanks     = "\x00\t\n\f\r "
	delimiters = blanks + "()<>[]{}/%"
)

// operations yields each operator of a page or a character map, with its operands.
// The library's own reader can't pass over an inline image.
func operations(data []byte) iter.Seq2[string, []operand] {
	return func(yield func(string, []operand) bool) {
		var args []operand
		for len(data) > 0 {
			var arg operand
			switch arg, data = token(data); {
			case arg.kind != 0:
				args = append(args, arg)
			case arg.text == "ID":
				args, data = args[:0], afterImage(data)
			case arg.text != "":
				if !yield(arg.text, args) {
					return
				}
				args = args[:0]
			}
		}
	}
}

// token takes at least one byte. An operator has no kind, and what means nothing has no text either.
func token(data []byte) (_ operand, rest []byte) {
	switch first, rest := data[0], data[1:]; first {
	case '(':
		return literal(rest)
	case '<':
		if bytes.HasPrefix(rest, []byte("<")) {
			return operand{}, rest[1:]
		}
		digits, rest, _ := bytes.Cut(rest, []byte(">"))
		text, _ := hex.DecodeString(strings.Join(strings.Fields(string(digits)), "") + "0") // the 0 completes an odd last digit
		return operand{kind: isString, text: string(text)}, rest
	case '/':
		name, rest := upTo(rest, delimiters)
		if strings.Contains(name, "#") {
			name, _ = url.PathUnescape(strings.ReplaceAll(name, "#", "%")) // a bad name matches nothing
		}
		return operand{kind: isName, text: name}, rest
	case '[', ']':
		return operand{kind: first}, rest
	case '%':
		_, rest = upTo(rest, "\r\n")
		return operand{}, rest
	case ' ', '\n', '\r', '\t', '\f', 0, ')', '>', '{', '}':
		return operand{}, rest
	}
	word, rest := upTo(data, delimiters)
	if strings.IndexByte("+-.0123456789", word[0]) < 0 {
		return operand{text: word}, rest
	}
	number, _ := strconv.ParseFloat(word, 64) // viewers take a bad number for zero
	return operand{kind: isNumber, number: number}, rest
}

func upTo(data []byte, stops string) (word string, rest []byte) {
	end := 0
	for end < len(data) && strings.IndexByte(stops, data[end]) < 0 {
		end++
	}
	return string(data[:end]), data[end:]
}

func literal(data []byte) (_ operand, rest []byte) {
	var text []byte
	for depth := 1; len(data) > 0; {
		c := data[0]
		switch data = data[1:]; c {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return operand{kind: isString, text: string(text)}, data
			}
		case '\\':
			text, data = escaped(text, data)
			continue
		}
		text = append(text, c)
	}
	return operand{}, nil
}

func escaped(text, data []byte) (longer, rest []byte) {
	var code byte
	digits := 0
	for ; digits < min(3, len(data)) && data[digits] >= '0' && data[digits] <= '7'; digits++ {
		code = code<<3 | (data[digits] - '0')
	}
	switch {
	case digits > 0:
		return append(text, code), data[digits:]
	case len(data) == 0:
		return text, nil
	case bytes.HasPrefix(data, []byte("\r\n")):
		return text, data[2:]
	case data[0] == '\r', data[0] == '\n':
		return text, data[1:]
	}
	if i := strings.IndexByte("nrtbf", data[0]); i >= 0 {
		return append(text, "\n\r\t\b\f"[i]), data[1:]
	}
	return append(text, data[0]), data[1:]
}

// afterImage finds an inline image's end: EI between blanks, with no pixels after it.
func afterImage(data []byte) []byte {
	isPixel := func(r rune) bool { return r > '~' || (r < ' ' && r != '\n' && r != '\r' && r != '\t') }
	for len(data) > 0 {
		_, data, _ = bytes.Cut(data, []byte("EI"))
		if next := data[:min(len(data), 8)]; len(next) > 0 && next[0] <= ' ' && !bytes.ContainsFunc(next, isPixel) {
			break
		}
	}
	return data
}
