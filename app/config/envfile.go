package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"delta/core/text"
)

// The usual .env libraries expand "$" inside keys, quote whole lines (and so
// keys) in their errors, and drop comments on rewriting. Hence this reader.
var assignment = regexp.MustCompile(`^(?i:(?:export|set)\s+)?([A-Za-z_][A-Za-z0-9_]*)\s*=(.*)$`)

// parseEnv returns every line that it could read, and the first that it could not.
func parseEnv(source string) (map[string]string, error) {
	values := map[string]string{}
	var first error
	for i, line := range strings.Split(source, "\n") {
		name, value, err := parseLine(line)
		switch {
		case err != nil && first == nil:
			first = fmt.Errorf("line %d: %w", i+1, err)
		case err == nil && name != "":
			values[name] = value
		}
	}
	return values, first
}

// parseLine returns no name for a blank line or a comment.
func parseLine(line string) (name, value string, err error) {
	line = tidy(strings.TrimSuffix(line, "\x1a"))
	if line == "" || line[0] == '#' {
		return "", "", nil
	}
	match := assignment.FindStringSubmatch(line)
	if match == nil {
		return "", "", errors.New("write each setting as NAME=value")
	}
	value, err = unquote(match[2])
	return strings.ToUpper(match[1]), value, err
}

// tidy drops the unseen characters that come along when text is copied from a page.
func tidy(s string) string {
	return strings.TrimSpace(strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ").Replace(s))
}

func unquote(raw string) (string, error) {
	value := strings.TrimSpace(raw)
	for _, pair := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}} {
		if rest, ok := strings.CutPrefix(value, pair[0]); ok {
			return readQuoted(rest, pair[1])
		}
	}
	for _, comment := range []string{" #", "\t#"} {
		raw, _, _ = strings.Cut(raw, comment)
	}
	return strings.TrimSpace(raw), nil
}

func readQuoted(rest, closing string) (string, error) {
	var value strings.Builder
	for ; rest != ""; rest = rest[1:] {
		if after, ok := strings.CutPrefix(rest, closing); ok {
			if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
				return "", errors.New("remove the text after the closing quote")
			}
			return value.String(), nil
		}
		if closing == `"` && (strings.HasPrefix(rest, `\"`) || strings.HasPrefix(rest, `\\`)) {
			rest = rest[1:]
		}
		value.WriteByte(rest[0])
	}
	return "", errors.New("add the closing quote")
}

func formatLine(name, value string) string {
	if strings.ContainsAny(value, " \t#\"'\\“‘") {
		value = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
	}
	return name + "=" + value
}

// Set writes one setting to .env and keeps the file's other lines. An empty value removes it.
func Set(folder Folder, name, value string) error {
	name, value = strings.ToUpper(name), tidy(value)
	if err := checkSetting(name, value); err != nil {
		return err
	}
	if err := folder.Create(); err != nil {
		return err
	}
	lock := flock.New(folder.Join("env.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("the settings can't be locked: %w", err)
	}
	defer lock.Close()

	data, err := os.ReadFile(folder.Env())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the settings can't be read: %w", err)
	}
	var kept strings.Builder
	for line := range strings.Lines(text.FromFile(data)) {
		if old, _, _ := parseLine(line); old != name {
			kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	if value != "" {
		kept.WriteString(formatLine(name, value) + "\n")
	}
	if err := WritePrivate(folder.Env(), kept.String()); err != nil {
		return fmt.Errorf("the setting was not saved: %w", err)
	}
	return nil
}

// ErrBadSetting marks a name or value that Set does not take.
var ErrBadSetting = errors.New("the setting was not saved")

func checkSetting(name, value string) error {
	settings := known()
	i := slices.IndexFunc(settings, func(k setting) bool { return k.name == name })
	switch {
	case name == DataDir:
		return fmt.Errorf("%w: %s says where the settings are, so set it in the environment", ErrBadSetting, name)
	case i < 0:
		return fmt.Errorf("%w: none is called %s; `delta config --show` lists them", ErrBadSetting, text.Name(name))
	case value != text.Line(value):
		return fmt.Errorf("%w: %s must be one line of text", ErrBadSetting, name)
	}
	if err := settings[i].validate(value); err != nil {
		return fmt.Errorf("%w: %w", ErrBadSetting, err)
	}
	return nil
}

// WritePrivate replaces a file, whole or not at all, with one that only its owner can read.
func WritePrivate(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".env.new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
