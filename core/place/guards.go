package place

import (
	"os"
	"path/filepath"
	"strings"
)

// guards is the lists of guarded paths, in lower case.
type guards struct {
	anchors map[string]Guard
	// names holds an empty guard for an exception.
	names    map[string]Guard
	patterns []pattern
	// parents caches resolved folders, since most anchors share a few.
	parents map[string]string
}

type pattern struct {
	prefix, suffix string
	guard          Guard
}

func newGuards() guards {
	return guards{anchors: map[string]Guard{}, names: map[string]Guard{}, parents: map[string]string{}}
}

func (g *guards) read(list string, guard Guard, home string) {
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		prefix, suffix, wild := strings.Cut(strings.ToLower(line), "*")
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '~':
			g.anchor(filepath.Join(home, line[1:]), guard)
			g.anchorLinkedFiles(filepath.Join(home, line[1:]), guard)
			if rest, ok := strings.CutPrefix(line, "~/.config/"); ok {
				g.anchorUnder("XDG_CONFIG_HOME", rest, guard)
			} else if rest, ok := strings.CutPrefix(line, "~/.local/share/"); ok {
				g.anchorUnder("XDG_DATA_HOME", rest, guard)
			}
		case line[0] == '/':
			g.anchor(line, guard)
		case line[0] == '!':
			g.names[prefix[1:]] = ""
		case wild:
			g.patterns = append(g.patterns, pattern{prefix, suffix, guard})
		default:
			g.names[prefix] = guard
		}
	}
}

func (g *guards) anchorUnder(variable, rel string, guard Guard) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		g.anchor(filepath.Join(dir, rel), guard)
	}
}

// anchor guards a path and where it leads, as dotfiles are often links into a repository.
func (g *guards) anchor(path string, guard Guard) {
	path = filepath.Clean(path)
	parent, known := g.parents[filepath.Dir(path)]
	if !known {
		parent = resolved(filepath.Dir(path))
		g.parents[filepath.Dir(path)] = parent
	}
	forms := []string{path, filepath.Join(parent, filepath.Base(path))}
	if _, err := os.Readlink(path); err == nil {
		forms = append(forms, resolved(path))
	}
	for _, form := range forms {
		form = strings.ToLower(form)
		g.anchors[form] = Sterner(g.anchors[form], guard)
	}
}

// anchorLinkedFiles covers a folder whose files are linked one by one, as stow does it.
func (g *guards) anchorLinkedFiles(dir string, guard Guard) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir) // what can't be read can't be followed either
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Type()&os.ModeSymlink != 0 {
			if target, err := os.Stat(path); err == nil && target.Mode().IsRegular() {
				g.anchor(path, guard)
			}
		}
	}
}

func (g *guards) named(name string) Guard {
	if guard, listed := g.names[name]; listed {
		return guard
	}
	for _, p := range g.patterns {
		if strings.HasPrefix(name, p.prefix) && strings.HasSuffix(name, p.suffix) {
			return p.guard
		}
	}
	return ""
}
