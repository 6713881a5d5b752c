package change

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"delta/core/place"
	"delta/core/text"
)

// Stage collects a change set. Reads through it see the set as if it were applied.
// An operation that fails leaves it as it was. It is not safe for concurrent use.
type Stage struct {
	disk *disk
	root *node
	// gone stands for every name that the set empties.
	gone *node
	// dir holds the content of writes, and is made on first need.
	dir    string
	writes int

	ops    []Op
	expect []Expectation
	edits  []edit
	// numbers holds the last number given to each clashing name.
	numbers map[string]int
}

// edit is one change to the tree, with what it replaced.
type edit struct {
	parent *node
	name   string
	was    *node
}

// NewStage returns an empty stage that keeps written content in dir, a path with no links.
func NewStage(dir string) *Stage { return newStage(new(disk), dir) }

func newStage(d *disk, dir string) *Stage {
	top := string(filepath.Separator)
	info, _ := d.lstat(top) // if the root can't be read, the first use says so
	info.Mode |= fs.ModeDir
	return &Stage{disk: d, dir: dir, root: &node{Info: info, real: top}, gone: &node{gone: true}, numbers: map[string]int{}}
}

// Dir is where written content is kept.
func (s *Stage) Dir() string { return s.dir }

// Close lets go of the disk and of all that was read from it. Written content stays, for the set to use.
func (s *Stage) Close() {
	s.disk.release()
	s.root.children, s.root.listed, s.edits = nil, false, nil
}

// Mark is a moment to which a stage can go back. The zero value is its start.
type Mark struct{ ops, expect, edits int }

// Mark returns the present moment.
func (s *Stage) Mark() Mark { return Mark{len(s.ops), len(s.expect), len(s.edits)} }

// Before reports whether less was staged at m than at other.
func (m Mark) Before(other Mark) bool { return m.ops < other.ops }

// Since returns the operations staged after m.
func (s *Stage) Since(m Mark) []Op { return s.ops[min(m.ops, len(s.ops)):] }

// Rewind drops what was staged after m, unless an earlier Rewind has.
func (s *Stage) Rewind(m Mark) {
	if s.Mark().Before(m) {
		return
	}
	for _, e := range slices.Backward(s.edits[m.edits:]) {
		e.parent.set(e.name, e.was)
	}
	s.ops, s.expect, s.edits = s.ops[:m.ops], s.expect[:m.expect], s.edits[:m.edits]
	clear(s.numbers)
}

func (s *Stage) rewindOnError(m Mark, err *error) {
	if *err != nil {
		s.Rewind(m)
	}
}

// Set returns what is staged.
func (s *Stage) Set() Set {
	folders := map[string]bool{}
	for _, e := range s.edits {
		if e.parent.real != "" {
			folders[e.parent.real] = true
		}
	}
	return Set{Ops: s.withDiffs(mergeWrites(s.ops)), Expect: slices.Clip(s.expect), Folders: slices.Sorted(maps.Keys(folders))}
}

// put changes the tree; a nil node empties the spot.
func (s *Stage) put(at spot, n *node) error {
	dir, name := split(at.path)
	if at.parent == nil {
		return errors.New("the root folder can't be changed")
	}
	// The mode is the owner's wish, which holds even for root.
	if at.parent.Mode.Perm()&0o222 == 0 {
		return problem(dir, errReadOnly)
	}
	was := at.parent.children[name]
	if was == nil && at.parent.real != "" {
		s.expect = append(s.expect, Expectation{Path: join(at.parent.real, name)})
	}
	if n == nil {
		n = s.gone
	}
	s.edits = append(s.edits, edit{at.parent, name, was})
	at.parent.set(name, n)
	return nil
}

// withParents stages the folders that a spot lacks.
func (s *Stage) withParents(at spot, reason Kind) (spot, error) {
	if at.parent != nil {
		return at, nil
	}
	dir, _ := split(at.path)
	above, err := s.locate(dir, followNone)
	if err == nil {
		at.parent, err = s.mkdir(above, reason)
	}
	return at, err
}

func (s *Stage) mkdir(at spot, reason Kind) (*node, error) {
	at, err := s.withParents(at, reason)
	if err != nil {
		return nil, err
	}
	now := time.Now().UnixNano()
	made := &node{Info: Info{Mode: fs.ModeDir | 0o755, Modified: now, Changed: now, Created: now}, listed: true}
	s.ops = append(s.ops, Op{Kind: Mkdir, Path: at.path, Folder: true, For: reason})
	return made, s.put(at, made)
}

// Mkdir stages a folder and its parents, unless they exist.
func (s *Stage) Mkdir(path string) (err error) {
	defer s.rewindOnError(s.Mark(), &err)
	at, err := s.locate(path, followAll)
	if err == nil && at.node == nil {
		_, err = s.mkdir(at, "")
	} else if err == nil && !at.node.Mode.IsDir() {
		err = problem(at.path, syscall.ENOTDIR)
	}
	return err
}

// Content is what a write puts in a file.
type Content struct {
	io.Reader
	// Executable and Modified are for a new file that comes from an archive.
	Executable bool
	Modified   time.Time
	// Beside picks a free name instead of replacing a file.
	Beside bool
}

// Write stages a file's new content, and returns the file's path.
func (s *Stage) Write(path string, content Content) (_ string, err error) {
	defer s.rewindOnError(s.Mark(), &err)
	var at spot
	if content.Beside {
		at, err = s.freeSpot(path, false)
		path = at.path
	} else {
		at, err = s.locate(path, followAll)
	}
	if err != nil {
		return "", err
	}
	op := Op{Kind: Write, Path: at.path, Via: via(path, at)}
	switch old := at.node; {
	case old == nil:
	case old.Mode.IsDir():
		return "", problem(at.path, syscall.EISDIR)
	case !old.Mode.IsRegular():
		return "", problem(at.path, errSpecial)
	case old.Mode.Perm()&0o222 == 0:
		return "", problem(at.path, errReadOnly)
	default:
		op.Replaces = old.real
		s.expectSame(old)
	}
	written, err := s.keep(content, at.node)
	if err == nil {
		at, err = s.withParents(at, Write)
	}
	if err != nil {
		return "", err
	}
	op.Content = written.real
	s.expectSame(written)
	s.ops = append(s.ops, op)
	return at.path, s.put(at, written)
}

// keep stores content as a file that looks as the written one will.
func (s *Stage) keep(content Content, old *node) (*node, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, problem(s.dir, err)
	}
	s.writes++
	path, mode := join(s.dir, strconv.Itoa(s.writes)), fs.FileMode(0o666)
	if content.Executable {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, problem(s.dir, err)
	}
	_, err = io.Copy(file, content.Reader)
	if err == nil && old != nil {
		if previous, err := s.disk.openFile(old.real); err == nil {
			copyAttributes(file, previous)
			_ = previous.Close()
		}
		err = file.Chmod(old.Mode.Perm())
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Chtimes(path, time.Time{}, content.Modified)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		return nil, problem(s.dir, err)
	} else if err != nil {
		return nil, err
	}
	info, err := s.disk.lstat(path)
	return &node{Info: info, real: path, written: true}, err
}

// Move stages a move to the full new path to, or to a free name like it, and
// returns the path chosen. A link is moved itself.
func (s *Stage) Move(from, to string) (string, error) { return s.transfer(Move, from, to) }

// Copy is Move that leaves the original. A link at from is followed; those inside a folder are not.
func (s *Stage) Copy(from, to string) (string, error) { return s.transfer(Copy, from, to) }

func (s *Stage) transfer(kind Kind, from, to string) (_ string, err error) {
	defer s.rewindOnError(s.Mark(), &err)
	follow := followFolders
	if kind == Copy {
		follow = followAll
	}
	source, err := s.existing(from, follow)
	if err != nil {
		return "", err
	}
	target, err := s.locate(to, followFolders)
	if err == nil && kind == Move && target.path == source.path {
		return source.path, nil
	} else if err == nil && target.node != nil {
		target, err = s.freeSpot(target.path, source.node.Mode.IsDir())
	}
	if err != nil {
		return "", err
	}
	return target.path, s.carry(Op{Kind: kind, Via: via(from, source)}, source, target)
}

// carry stages a move or copy to a spot that is free.
func (s *Stage) carry(op Op, source, target spot) (err error) {
	if place.Within(target.path, source.path) {
		return fmt.Errorf("%s can't go inside itself", text.Path(source.path))
	}
	op.To, op.Across = target.path, source.volume != target.volume
	if err := s.take(&op, source); err != nil {
		return err
	}
	if target, err = s.withParents(target, op.Kind); err != nil {
		return err
	}
	s.ops = append(s.ops, op)
	if op.Kind == Copy {
		return s.put(target, source.node.clone())
	}
	if err := s.put(source, nil); err != nil {
		return err
	}
	return s.put(target, source.node)
}

// Delete stages moving a file, a link or a whole folder to the Trash.
func (s *Stage) Delete(path, note string) (err error) {
	defer s.rewindOnError(s.Mark(), &err)
	at, err := s.existing(path, followFolders)
	if err != nil {
		return err
	}
	return s.remove(Op{Kind: Delete, Note: note, Via: via(path, at)}, at)
}

func (s *Stage) remove(op Op, at spot) error {
	if err := s.take(&op, at); err != nil {
		return err
	}
	s.ops = append(s.ops, op)
	return s.put(at, nil)
}

// take makes source the subject of op, and expects it to stay as it is.
func (s *Stage) take(op *Op, source spot) error {
	op.Path, op.Folder = source.path, source.node.Mode.IsDir()
	if source.node.Mode.IsRegular() {
		s.expectSame(source.node)
		return nil
	}
	defer func() { slices.Sort(op.Links) }()
	return s.walk(source.node, "", func(rel string, n *node) error {
		if n.IsLink() {
			op.Links = append(op.Links, rel)
		}
		path := filepath.Join(source.path, rel)
		if op.Kind != Copy && n.Mode.IsDir() && n.real == path && n.volume != source.volume {
			return problem(path, errMount)
		}
		if n.Mode&fs.ModeIrregular != 0 && (op.Kind == Copy || op.Across) {
			return problem(path, errSpecial)
		}
		if s.expectSame(n); rel != "" {
			op.Within = append(op.Within, rel)
		}
		return nil
	})
}

func (s *Stage) existing(path string, follow links) (spot, error) {
	at, err := s.locate(path, follow)
	if err == nil && at.node == nil {
		err = problem(path, fs.ErrNotExist)
	}
	return at, err
}

// freeSpot finds path, or else "name (2).ext" and so on.
func (s *Stage) freeSpot(path string, folder bool) (spot, error) {
	at, err := s.locate(path, followFolders)
	for err == nil && at.node != nil {
		s.numbers[path] = max(s.numbers[path], 1) + 1
		at, err = s.locate(numbered(path, s.numbers[path], folder), followFolders)
	}
	return at, err
}

func via(asked string, at spot) string {
	if asked == at.path {
		return ""
	}
	return asked
}
