package client

import (
	"os"

	"delta/core/text"
)

// Line escapes whatever could end a line, move the cursor or reorder text.
func Line(s string) string { return text.Line(s) }

// Block is Line for prose: it keeps line feeds and tabs.
func Block(s string) string { return text.Block(s) }

// Path shows a path that came from the core as one name that can pose as no other.
func Path(encoded string) string { return text.Path(text.Decode(encoded)) }

// Count writes "1 file" or "1,200 files".
func Count(n int, noun string) string { return text.Count(n, noun) }

// WorkingDir returns this process's folder, for Options.Dir.
func WorkingDir() (string, error) {
	dir, err := os.Getwd()
	return text.Encode(dir), err
}
