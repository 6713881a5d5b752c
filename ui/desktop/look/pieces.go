package look

import (
	"strings"
	"unicode/utf8"
)

// pieceSize bounds, in bytes, a line that Fyne is given to wrap. Its time grows
// with the square of the length: a line of 19,000 bytes takes it seconds.
const pieceSize = 800

// Pieces cuts long text where a break shows least: at the end of a line, or else
// of a sentence or a word. Only a line feed at a cut is dropped.
func Pieces(text string) (pieces []string) {
	for len(text) > pieceSize {
		end := pieceSize
		for end > pieceSize-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		for _, mark := range []string{"\n", ". ", " "} {
			if i := strings.LastIndex(text[:end], mark); i >= 0 {
				end = i + len(mark)
				break
			}
		}
		pieces, text = append(pieces, strings.TrimSuffix(text[:end], "\n")), text[end:]
	}
	return append(pieces, text)
}
