package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"delta/app/config"
)

// Tail returns the last n lines, oldest first, reaching into rotated files if need be.
// A line that a crash or a full disk left unfinished comes as {"damaged": LINE}.
func Tail(folder config.Folder, n int) ([]json.RawMessage, error) {
	dir := filepath.Dir(folder.Log())
	// Rotated files are named for their time, and so sort by age, before the current one.
	names, err := fs.Glob(os.DirFS(dir), "delta*.log")
	if err != nil {
		return nil, err
	}
	lines := []json.RawMessage{}
	for i := len(names) - 1; i >= 0 && len(lines) < n; i-- {
		data, err := os.ReadFile(filepath.Join(dir, names[i]))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the log can't be read: %w", err)
		}
		for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
			if len(line) == 0 || len(lines) == n {
				continue
			}
			if !json.Valid(line) {
				line, _ = json.Marshal(map[string]string{"damaged": string(line)})
			}
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines, nil
}
