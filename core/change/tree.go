package change

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"delta/core/text"
)

const (
	maxLinks = 40
	maxName  = 255
)

// node is a file or folder as it will be once the staged operations are applied.
// The tree is read from disk as it is needed, and each part only once.
type node struct {
	Info
	// real is where the content lies now; a staged folder has none.
	real string
	// written says that real is staged content.
	written bool
	// gone marks a name that is on disk but that the set empties.
	gone bool

	// children holds nil for a name that is known not to be on disk.
	children map[string]*node
	listed   bool
	// listing sums up the names that were on disk.
	listing uint64
}

// spot is a path with its links resolved. Its node, and its parent too, may not exist.
type spot struct {
	path         string
	parent, node *node
	// volume is the one that the path will be on.
	volume volume
}

// links says which links to follow on the way to a spot.
type links int

const (
	followNone links = iota
	followFolders
	followAll
)

func (s *Stage) child(n *node, name string) (*node, error) {
	c, known := n.children[name]
	if !known && !n.listed {
		var err error
		if c, err = s.read(n, name); err != nil {
			return nil, err
		}
	}
	if c == nil || c.gone {
		return nil, nil
	}
	return c, nil
}

func (s *Stage) read(n *node, name string) (c *node, err error) {
	path := join(n.real, name)
	if info, err := s.disk.lstat(path); err == nil {
		c = &node{Info: info, real: path}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	n.set(name, c)
	return c, nil
}

// readAll reads those of a folder's entries that are not known yet.
func (s *Stage) readAll(n *node, names []string) error {
	f, err := s.disk.folder(n.real)
	if err != nil {
		return err
	}
	nodes := make([]node, len(names))
	err = inShares(len(names), func(from, to int) (err error) {
		for i := from; i < to; i++ {
			if nodes[i].Info, err = lstatAt(f.fd, names[i]); err == nil {
				nodes[i].real = join(n.real, names[i])
			} else if !errors.Is(err, fs.ErrNotExist) {
				return problem(join(n.real, names[i]), err)
			}
		}
		return nil
	})
	for i, name := range names {
		if nodes[i].real != "" && n.children[name] == nil {
			n.set(name, &nodes[i])
		}
	}
	return err
}

// inShares spreads work on n items over the cores, if there are many, and returns the first share's error.
func inShares(n int, work func(from, to int) error) error {
	shares := min(n/1000+1, runtime.GOMAXPROCS(0), 8)
	failures := make([]error, shares)
	var all sync.WaitGroup
	for i := 1; i < shares; i++ {
		all.Go(func() { failures[i] = work(n*i/shares, n*(i+1)/shares) })
	}
	failures[0] = work(0, n/shares)
	all.Wait()
	return cmp.Or(failures...)
}

func (n *node) set(name string, c *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = c
}

// list returns a folder's names, sorted.
func (s *Stage) list(n *node) ([]string, error) {
	if !n.listed {
		names, err := s.disk.names(n.real)
		if err != nil {
			return nil, err
		}
		if len(n.children) == 0 {
			n.children = make(map[string]*node, len(names))
		}
		if err := s.readAll(n, names); err != nil {
			return nil, err
		}
		n.listed, n.listing = true, sumNames(names)
	}
	names := make([]string, 0, len(n.children))
	for name, c := range n.children {
		if c != nil && !c.gone {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// walk visits n and all below it, parents first, with paths relative to n.
func (s *Stage) walk(n *node, rel string, visit func(rel string, n *node) error) error {
	var names []string
	if n.Mode.IsDir() {
		var err error
		if names, err = s.list(n); err != nil {
			return err
		}
	}
	if err := visit(rel, n); err != nil {
		return err
	}
	for _, name := range names {
		if err := s.walk(n.children[name], filepath.Join(rel, name), visit); err != nil {
			return err
		}
	}
	return nil
}

// clone copies a tree that has been walked.
func (n *node) clone() *node {
	if n == nil {
		return nil
	}
	twin := *n
	twin.children = maps.Clone(n.children)
	for name, c := range n.children {
		twin.children[name] = c.clone()
	}
	return &twin
}

// locate finds a clean, absolute path.
func (s *Stage) locate(path string, follow links) (spot, error) {
	if strings.ContainsRune(path, 0) || !filepath.IsAbs(path) {
		return spot{}, fmt.Errorf("%s is not a path", text.Name(path))
	}
	for range maxLinks {
		at, onward, err := s.descend(path, follow)
		if onward == "" {
			return at, err
		}
		path = onward
	}
	return spot{}, problem(path, syscall.ELOOP)
}

// descend goes down a path until its end or a link, and then returns the path onward.
func (s *Stage) descend(path string, follow links) (at spot, onward string, err error) {
	at = spot{path: path, node: s.root}
	for start := 1; start < len(path); {
		name, _, _ := strings.Cut(path[start:], string(filepath.Separator))
		above, end := path[:max(start-1, 1)], start+len(name)
		start = end + 1
		if len(name) > maxName {
			return at, "", problem(path[:end], syscall.ENAMETOOLONG)
		}
		if at.parent = at.node; at.parent == nil {
			continue
		}
		if !at.parent.Mode.IsDir() {
			return at, "", problem(above, syscall.ENOTDIR)
		}
		if at.parent.real == above {
			at.volume = at.parent.volume
		}
		if at.node, err = s.child(at.parent, name); err != nil {
			return at, "", err
		}
		if at.node != nil && at.node.IsLink() && (follow == followAll || (follow == followFolders && end < len(path))) {
			target, err := s.disk.readlink(at.node.real)
			if err != nil {
				return at, "", err
			}
			if filepath.IsAbs(target) {
				above = ""
			}
			return at, filepath.Join(above, target, path[end:]), nil
		}
	}
	return at, "", nil
}

// Entry is a path as the stage sees it.
type Entry struct {
	// Path has its links resolved.
	Path string
	// Origin is where the content lies on disk now. It is empty for what the set creates.
	Origin string
	Exists bool
	Info

	node *node
}

func entry(path string, n *node) Entry {
	if n == nil {
		return Entry{Path: path}
	}
	e := Entry{Path: path, Exists: true, Info: n.Info, node: n}
	if !n.written {
		e.Origin = n.real
	}
	return e
}

// Look resolves a clean, absolute path. With follow, a link at its end is followed too.
func (s *Stage) Look(path string, follow bool) (Entry, error) {
	mode := followFolders
	if follow {
		mode = followAll
	}
	at, err := s.locate(path, mode)
	if err != nil {
		return Entry{Path: path}, err
	}
	return entry(at.path, at.node), nil
}

// List returns a folder's entries, sorted by name.
func (s *Stage) List(dir Entry) ([]Entry, error) {
	if !dir.Exists {
		return nil, problem(dir.Path, fs.ErrNotExist)
	} else if !dir.Mode.IsDir() {
		return nil, problem(dir.Path, syscall.ENOTDIR)
	}
	names, err := s.list(dir.node)
	entries := make([]Entry, len(names))
	for i, name := range names {
		entries[i] = entry(join(dir.Path, name), dir.node.children[name])
	}
	return entries, err
}

// Open opens the very file that Look or List found, to read it.
func (s *Stage) Open(file Entry) (*os.File, error) {
	switch {
	case !file.Exists:
		return nil, problem(file.Path, fs.ErrNotExist)
	case file.Mode.IsDir():
		return nil, problem(file.Path, syscall.EISDIR)
	case !file.Mode.IsRegular():
		return nil, problem(file.Path, errSpecial)
	}
	return s.disk.openFile(file.node.real)
}
