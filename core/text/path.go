package text

import (
	"os"
	"path/filepath"
	"strings"
)

// Path shows a path as Name does, with the home folder as "~".
func Path(path string) string { return Name(Tilde(path)) }

// Tilde writes the home folder at the start of a path as "~".
func Tilde(path string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	if rest, ok := strings.CutPrefix(path, filepath.Clean(home)); ok && (rest == "" || rest[0] == filepath.Separator) {
		return "~" + rest
	}
	return path
}
