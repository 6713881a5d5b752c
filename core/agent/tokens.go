package agent

import (
	"unicode/utf8"

	"delta/core/llm"
)

// Tokens counts text as tokenizers tend to cut it, and errs high: a token for every
// four letters of a word, for each digit, and for every two bytes of other scripts.
func Tokens(text string) int {
	twelfths, inWord := 0, 0
	for i := range len(text) {
		c := text[i]
		if 'a' <= c|0x20 && c|0x20 <= 'z' {
			if inWord++; inWord%4 == 1 {
				twelfths += 12
			}
			continue
		}
		switch inWord = 0; {
		case c == '\n', '0' <= c && c <= '9':
			twelfths += 12
		case c >= utf8.RuneSelf:
			twelfths += 6
		case c == ' ':
			twelfths++
		default:
			twelfths += 8
		}
	}
	return (twelfths + 11) / 12
}

// framing is what a chat template adds around a message, a call or a tool.
const framing = 6

func estimate(req llm.Request) int {
	tokens := Tokens(req.System) + framing
	for _, tool := range req.Tools {
		tokens += Tokens(tool.Name) + Tokens(tool.Description) + Tokens(string(tool.Schema)) + 3*framing
	}
	return tokens + cost(req.Messages...)
}

func cost(messages ...llm.Message) (tokens int) {
	for _, m := range messages {
		tokens += Tokens(m.Text) + framing
		for _, call := range m.Calls {
			tokens += Tokens(call.Name) + Tokens(call.Arguments) + 3*framing
		}
	}
	return tokens
}

// lostPart reports whether the server counted far fewer tokens than any tokenizer
// could have. Only a count of about a window's worth is taken for such a cut.
func lostPart(req llm.Request, usage llm.Usage) bool {
	return usage.Prompt >= 500 && usage.Prompt < estimate(req)*11/20
}
