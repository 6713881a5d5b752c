// Package place knows where a path lies on the user's machine, and whether it is
// guarded. It only states facts: the default rules say what follows from them.
package place

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"delta/core/text"
)

// Place is the part of the machine in which a path lies.
type Place string

// The places.
const (
	Home    Place = "home"
	Work    Place = "work"
	Mounted Place = "mounted"
	Outside Place = "outside"
)

// Guard is why a path needs care; most have none.
type Guard string

// The guards, mildest first.
const (
	Startup Guard = "startup"
	Secret  Guard = "secret"
	Data    Guard = "data"
)

// Sterner returns whichever of two guards asks for more care.
func Sterner(a, b Guard) Guard {
	if a == "" || b == Data || (a == Startup && b == Secret) {
		return b
	}
	return a
}

// Map places paths for one run. It is not safe for concurrent use.
type Map struct {
	// Home and Work are absolute, with links resolved.
	Home, Work string

	guards  guards
	folders map[string]Guard
	user    map[string]string
}

// New maps the machine. lists holds places/secret.txt and places/startup.txt.
// An empty work means the home folder.
func New(lists fs.FS, data, work string) (*Map, error) {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return nil, errors.New("there is no home folder; set HOME to its full path")
	}
	if work == "" {
		work = home
	}
	if !filepath.IsAbs(work) {
		return nil, fmt.Errorf("the working folder %s must be a full path", text.Name(work))
	}
	m := &Map{Home: resolved(home), Work: resolved(work), folders: map[string]Guard{}, guards: newGuards()}
	m.user = userFolders(m.Home)
	for _, guard := range []Guard{Startup, Secret} {
		list, err := fs.ReadFile(lists, "places/"+string(guard)+".txt")
		if err != nil {
			return nil, err
		}
		m.guards.read(string(list), guard, m.Home)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !Within(m.Home, resolved(dir)) {
			m.guards.anchor(dir, Startup)
		}
	}
	m.guards.anchor(data, Data)
	return m, nil
}

// RealHome returns the home folder with its links resolved.
func RealHome() string {
	home, _ := os.UserHomeDir() // New reports a missing one
	return resolved(home)
}

// Of says where a clean, absolute path lies.
func (m *Map) Of(path string) Place {
	switch {
	case Within(path, m.Home):
		return Home
	// A daemon's working folder is often the root, which would open up everything.
	case Within(path, m.Work) && filepath.Dir(m.Work) != m.Work:
		return Work
	}
	for _, mounts := range []string{"/media", "/run/media", "/mnt", "/Volumes"} {
		if Within(path, mounts) {
			return Mounted
		}
	}
	return Outside
}

// Guard returns the guard of a clean, absolute path or of a folder above it.
func (m *Map) Guard(path string) Guard {
	cut := strings.LastIndexByte(path, filepath.Separator)
	if cut < 0 {
		return ""
	}
	above, known := m.folders[path[:cut]]
	if !known {
		above = m.Guard(path[:cut])
		m.folders[path[:cut]] = above
	}
	lower := strings.ToLower(path)
	return Sterner(above, Sterner(m.guards.anchors[lower], m.guards.named(filepath.Base(lower))))
}

// GuardBelow returns the sternest guard of the listed places below a path.
func (m *Map) GuardBelow(path string) (guard Guard) {
	path = strings.ToLower(path)
	for anchor, g := range m.guards.anchors {
		if Within(anchor, path) {
			guard = Sterner(guard, g)
		}
	}
	return guard
}

// GuardByName returns the guard that a relative path has wherever it lies.
func (m *Map) GuardByName(rel string) (guard Guard) {
	for name := range strings.SplitSeq(strings.ToLower(rel), string(filepath.Separator)) {
		guard = Sterner(guard, m.guards.named(name))
	}
	return guard
}

// Within reports whether path is dir or lies below it. Both are clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == filepath.Separator || dir[len(dir)-1] == filepath.Separator)
}

// Common returns the deepest path that is, or holds, both a and b. An empty a is none.
func Common(a, b string) string {
	if a == "" {
		return b
	}
	for !Within(b, a) && filepath.Dir(a) != a {
		a = filepath.Dir(a)
	}
	return a
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	path = filepath.Clean(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
