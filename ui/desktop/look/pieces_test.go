package look

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzPiecesAreShortAndLoseNothing(f *testing.F) {
	for _, unit := range []string{"x", "日", "word ", "A sentence. ", "a line\n", "\n", "\x80"} {
		f.Add(unit, uint16(3000))
	}
	f.Fuzz(func(t *testing.T, unit string, times uint16) {
		text := strings.Repeat(unit[:min(len(unit), 100)], int(times))
		pieces := Pieces(text)
		for _, piece := range pieces {
			if len(piece) > pieceSize || utf8.ValidString(text) && !utf8.ValidString(piece) {
				t.Fatalf("bad piece %q", piece)
			}
		}
		if strings.ReplaceAll(strings.Join(pieces, ""), "\n", "") != strings.ReplaceAll(text, "\n", "") {
			t.Fatal("the pieces don't add up to the text")
		}
	})
}
