package change

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const maxOpenFolders = 128

// disk reaches files through handles on their folders, each opened from its parent
// and proved not to be a link. So a path that was judged can't be led elsewhere
// before it is opened. The zero value is ready to use.
type disk struct {
	open map[string]*folder
	// failed is the first failure to sync a folder.
	failed error
}

type folder struct {
	*os.Root
	file  *os.File
	fd    int
	dirty bool
}

var errRelinked = errors.New("it was replaced by a link")

func (d *disk) folder(path string) (*folder, error) {
	if f := d.open[path]; f != nil {
		return f, nil
	}
	lstat, openRoot, name := os.Lstat, os.OpenRoot, path
	if dir, base := split(path); base != "" {
		// A parent that may be passed through but not read has no handle.
		if parent, err := d.folder(dir); err == nil {
			lstat, openRoot, name = parent.Lstat, parent.OpenRoot, base
		} else if !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	seen, err := lstat(name)
	switch {
	case err != nil:
		return nil, problem(path, err)
	case seen.Mode()&fs.ModeSymlink != 0:
		return nil, problem(path, errRelinked)
	case !seen.IsDir():
		return nil, problem(path, syscall.ENOTDIR)
	}
	root, err := openRoot(name)
	if err != nil {
		return nil, problem(path, err)
	}
	f := &folder{Root: root}
	if f.file, err = root.Open("."); err == nil {
		var opened fs.FileInfo
		if opened, err = f.file.Stat(); err == nil && !os.SameFile(seen, opened) {
			err = errRelinked
		}
	}
	if err != nil {
		f.close()
		return nil, problem(path, err)
	}
	if f.fd = int(f.file.Fd()); d.open == nil {
		d.open = map[string]*folder{}
	}
	d.open[path] = f
	return f, nil
}

func (f *folder) close() {
	_ = f.file.Close()
	_ = f.Close()
}

// parent returns the folder of a path and the name in it. The handle is good until the next call.
func (d *disk) parent(path string) (*folder, string, error) {
	if len(d.open) > maxOpenFolders {
		d.release()
	}
	dir, name := split(path)
	if name == "" {
		name = "."
	}
	f, err := d.folder(dir)
	return f, name, err
}

// alter runs a change to the entry at path.
func (d *disk) alter(path string, change func(f *folder, name string) error) error {
	f, name, err := d.parent(path)
	if err != nil {
		return err
	}
	f.dirty = true
	err = change(f, name)
	if d.open[path] != nil {
		d.release()
	}
	return problem(path, err)
}

func (d *disk) lstat(path string) (Info, error) {
	f, name, err := d.parent(path)
	if errors.Is(err, fs.ErrPermission) {
		f, name = &folder{fd: noFolder}, path
	} else if err != nil {
		return Info{}, err
	}
	info, err := lstatAt(f.fd, name)
	return info, problem(path, err)
}

// has reports whether anything is at path. It fails if that can't be told.
func (d *disk) has(path string) (bool, error) {
	_, err := d.lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, errRelinked) {
		return false, nil
	}
	return err == nil, err
}

func (d *disk) names(path string) ([]string, error) {
	if len(d.open) > maxOpenFolders {
		d.release()
	}
	f, err := d.folder(path)
	if err != nil {
		return nil, err
	}
	listing, err := f.Open(".")
	if err != nil {
		return nil, problem(path, err)
	}
	defer listing.Close()
	names, err := listing.Readdirnames(-1)
	return names, problem(path, err)
}

func (d *disk) readlink(path string) (string, error) {
	f, name, err := d.parent(path)
	if err != nil {
		return "", err
	}
	target, err := f.Readlink(name)
	return target, problem(path, err)
}

// openFile opens a regular file to read it.
func (d *disk) openFile(path string) (*os.File, error) {
	f, name, err := d.parent(path)
	if err != nil {
		return nil, err
	}
	file, err := openAt(f.fd, name, path)
	if err != nil {
		return nil, problem(path, err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, problem(path, errSpecial)
	}
	return file, nil
}

// rename never replaces what is at to.
func (d *disk) rename(from, to string) error {
	source, oldName, err := d.parent(from)
	if err != nil {
		return err
	}
	dir, newName := split(to)
	target, err := d.folder(dir)
	if err != nil {
		return err
	}
	source.dirty, target.dirty = true, true
	err = renameAt(source.fd, oldName, target.fd, newName)
	if d.open[from] != nil {
		d.release()
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOSPC) {
		return problem(to, err)
	}
	return problem(from, err)
}

// sync makes every change so far durable.
func (d *disk) sync() error {
	for path, f := range d.open {
		if f.dirty {
			// Some file systems can't sync a folder, and say so with these.
			if err := f.file.Sync(); d.failed == nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
				d.failed = problem(path, err)
			}
			f.dirty = false
		}
	}
	return d.failed
}

// release closes every handle. They are opened again as needed.
func (d *disk) release() {
	_ = d.sync() // the next sync reports it
	for _, f := range d.open {
		f.close()
	}
	clear(d.open)
}

// split cuts a clean, absolute path at its last name, which the root lacks.
func split(path string) (dir, name string) {
	cut := strings.LastIndexByte(path, filepath.Separator)
	return path[:max(cut, 1)], path[cut+1:]
}

func join(dir, name string) string {
	if len(dir) == 1 {
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}
