package place

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"delta/core/text"
)

// userDirs maps the English name of each standard folder to its key in user-dirs.dirs.
func userDirs() map[string]string {
	return map[string]string{"Downloads": "DOWNLOAD", "Desktop": "DESKTOP", "Documents": "DOCUMENTS",
		"Pictures": "PICTURES", "Music": "MUSIC", "Videos": "VIDEOS"}
}

var (
	userDirLine = regexp.MustCompile(`(?m)^\s*XDG_([A-Z]+)_DIR\s*=\s*"((?:[^"\\]|\\.)*)"`)
	shellEscape = regexp.MustCompile(`\\(.)`)
)

// userFolders returns the standard folders by their English names, in lower case.
func userFolders(home string) map[string]string {
	config := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(home, ".config")
	}
	data, _ := os.ReadFile(filepath.Join(config, "user-dirs.dirs")) // without it, the names are the English ones
	set := map[string]string{}
	for _, match := range userDirLine.FindAllStringSubmatch(text.FromFile(data), -1) {
		dir := shellEscape.ReplaceAllString(match[2], "$1")
		if rest, ok := strings.CutPrefix(dir, "$HOME"); ok {
			dir = home + rest
		}
		// A folder that is switched off is set to the home folder.
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && dir != home {
			set[match[1]] = dir
		}
	}
	folders := map[string]string{}
	for name, key := range userDirs() {
		if set[key] == "" {
			set[key] = filepath.Join(home, name)
		}
		folders[strings.ToLower(name)] = set[key]
	}
	return folders
}

// Standard returns a standard folder, such as "downloads", wherever the user keeps it.
func (m *Map) Standard(name string) string { return m.user[strings.ToLower(name)] }

// Expand makes a path absolute and clean. "~" is the home folder. "~/Downloads" and
// its like mean the user's localised folder, unless that very name exists.
func (m *Map) Expand(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	base := m.Work
	for _, home := range []string{"~", "$HOME"} {
		if rest, ok := strings.CutPrefix(path, home); ok && (rest == "" || rest[0] == '/') {
			base, path = m.Home, strings.TrimLeft(rest, "/")
		}
	}
	first, rest, _ := strings.Cut(path, "/")
	if standard := m.Standard(first); standard != "" && base == m.Home && !Exists(filepath.Join(base, first)) {
		return filepath.Join(standard, rest)
	}
	return filepath.Join(base, path)
}

var (
	spokenFolder = regexp.MustCompile(`(?i)^(?:(?:my|the) )?(.+?)(?: (?:folder|directory))?$`)
	vague        = regexp.MustCompile(`(?i)^(it|them|these|those|that|there|everything|all|files|stuff|things)$`)
)

// Spoken is Expand for a person's words: "my downloads", "the Invoices folder", "here".
// sure is false for a pronoun, or for several words, that name nothing that exists.
func (m *Map) Spoken(words string) (path string, sure bool) {
	if quoted := Unquote(words); quoted != words {
		return m.Expand(quoted), true
	}
	literal := m.Expand(words)
	parts := spokenFolder.FindStringSubmatch(words)
	if parts == nil || Exists(literal) {
		return literal, true
	}
	name := parts[1]
	switch lower := strings.ToLower(name); lower {
	case "here", "this", "current", "working":
		return m.Work, true
	case "home":
		return m.Home, true
	case "download", "document", "picture", "video":
		name += "s"
	case "photos":
		if !Exists(filepath.Join(m.Home, "Photos")) {
			name = "pictures"
		}
	}
	if standard := m.Standard(name); standard != "" {
		return standard, true
	}
	for _, candidate := range []string{m.Expand(name), childNamed(m.Work, name), childNamed(m.Home, name)} {
		if Exists(candidate) {
			return candidate, true
		}
	}
	// "my emails" need not be a folder at all.
	return m.Expand(name), !strings.Contains(words, " ") && !vague.MatchString(name)
}

// childNamed finds the one entry of dir with that name in any case.
func childNamed(dir, name string) (path string) {
	entries, _ := os.ReadDir(dir) // a folder that can't be read has no such entry
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			if path != "" {
				return ""
			}
			path = filepath.Join(dir, entry.Name())
		}
	}
	return path
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Unquote drops a pair of quotation marks from around words.
func Unquote(words string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		if rest, opens := strings.CutPrefix(words, pair[0]); opens {
			if inner, closes := strings.CutSuffix(rest, pair[1]); closes && !strings.Contains(inner, pair[0]) {
				return inner
			}
		}
	}
	return words
}
