package change

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"strings"
)

// Expectation is how a path on disk looked when the set was staged. The zero Inode
// and Mode say that nothing was there.
type Expectation struct {
	Path  string
	Mode  fs.FileMode
	Inode uint64
	// Size, Modified and Changed are a file's; Listing is a folder's.
	Size, Modified, Changed int64
	Listing                 uint64
}

func expectation(path string, info Info, listing uint64) Expectation {
	e := Expectation{Path: path, Mode: info.Mode, Inode: info.Inode, Listing: listing}
	if !info.Mode.IsDir() {
		e.Size, e.Modified, e.Changed = info.Size, info.Modified, info.Changed
	}
	return e
}

func (s *Stage) expectSame(n *node) {
	if n.real != "" {
		s.expect = append(s.expect, expectation(n.real, n.Info, n.listing))
	}
}

// recheck names the first path that is no longer as the preview showed it.
func recheck(expected []Expectation) error {
	return inShares(len(expected), func(from, to int) error {
		d := new(disk)
		defer d.release()
		return d.recheck(expected[from:to])
	})
}

func (d *disk) recheck(expected []Expectation) error {
	for _, e := range expected {
		if e == (Expectation{Path: e.Path}) {
			if there, err := d.has(e.Path); err != nil {
				return err
			} else if there {
				return problem(e.Path, errChanged)
			}
			continue
		}
		info, err := d.lstat(e.Path)
		var listing uint64
		if err == nil && info.Mode.IsDir() {
			listing, err = d.listing(e.Path)
		}
		if err != nil || expectation(e.Path, info, listing) != e {
			return problem(e.Path, errChanged)
		}
	}
	return nil
}

func (d *disk) listing(path string) (uint64, error) {
	names, err := d.names(path)
	return sumNames(names), err
}

// sumNames gives the same sum in any order.
func sumNames(names []string) (sum uint64) {
	h := fnv.New64a()
	for _, name := range names {
		h.Reset()
		_, _ = h.Write([]byte(name))
		sum += h.Sum64() * (h.Sum64()>>32 | 1)
	}
	return sum
}

// fingerprint is a digest of the names and content in a tree.
type fingerprint [sha256.Size]byte

// fingerprint leaves out what lies under a name that starts with scratch.
func (s *Stage) fingerprint(top *node, scratch string) (fingerprint, error) {
	h := sha256.New()
	err := s.walk(top, "", func(rel string, n *node) error {
		if strings.Contains(rel, scratch) {
			return nil
		}
		fmt.Fprintf(h, "%q %v ", rel, n.Mode.Type())
		switch {
		case n.IsLink():
			target, err := s.disk.readlink(n.real)
			fmt.Fprintf(h, "%q", target)
			return err
		case n.Mode.IsRegular():
			file, err := s.disk.openFile(n.real)
			if err != nil {
				return err
			}
			defer file.Close()
			size, err := io.Copy(h, file)
			fmt.Fprintf(h, " %d", size)
			return problem(n.real, err)
		}
		return nil
	})
	return fingerprint(h.Sum(nil)), err
}

func (d *disk) fingerprint(path, scratch string) (fingerprint, error) {
	info, err := d.lstat(path)
	if err != nil {
		return fingerprint{}, err
	}
	return (&Stage{disk: d}).fingerprint(&node{Info: info, real: path}, scratch)
}

// outline is a digest of the names, sizes and times in a tree, which needs no file to be read.
func (d *disk) outline(path, scratch string) (fingerprint, error) {
	info, err := d.lstat(path)
	if err != nil {
		return fingerprint{}, err
	}
	h := sha256.New()
	err = (&Stage{disk: d}).walk(&node{Info: info, real: path}, "", func(rel string, n *node) error {
		if !strings.Contains(rel, scratch) {
			e := expectation(rel, n.Info, 0)
			fmt.Fprintf(h, "%q %v %d %d", rel, e.Mode, e.Size, e.Modified)
		}
		return nil
	})
	return fingerprint(h.Sum(nil)), err
}

// folderTime is a folder's modification time from before a set was applied.
type folderTime struct {
	Path               string
	Accessed, Modified int64
	Listing            uint64
}

func (d *disk) folderTimes(paths []string) (times []folderTime, err error) {
	for _, path := range paths {
		info, err := d.lstat(path)
		if err != nil {
			return nil, problem(path, err)
		}
		listing, err := d.listing(path)
		if err != nil {
			return nil, err
		}
		times = append(times, folderTime{path, info.Accessed, info.Modified, listing})
	}
	return times, nil
}

// restoreTimes sets back the time of each folder that holds just what it did.
// Only its owner may, so a failure is no fault.
func (d *disk) restoreTimes(times []folderTime) {
	for _, t := range times {
		if listing, err := d.listing(t.Path); err == nil && listing == t.Listing {
			if f, name, err := d.parent(t.Path); err == nil {
				_ = setTimes(f.fd, name, Info{Accessed: t.Accessed, Modified: t.Modified})
			}
		}
	}
}
