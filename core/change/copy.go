package change

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// copyChunk is how much is copied between two looks at the context.
const copyChunk = 32 << 20

// copyTree copies a file, link or folder with its modes and times, to a path that is
// free. It leaves out names that start with scratch, which are the set's own.
func (d *disk) copyTree(ctx context.Context, from, to, scratch string) error {
	info, err := d.lstat(from)
	switch {
	case err != nil:
	case info.IsLink():
		var target string
		if target, err = d.readlink(from); err == nil {
			err = d.alter(to, func(f *folder, name string) error { return f.Symlink(target, name) })
		}
	case info.Mode.IsDir():
		err = d.copyFolder(ctx, from, to, scratch)
	default:
		err = d.copyFile(ctx, from, to, info)
	}
	if err != nil {
		return err
	}
	return d.alter(to, func(f *folder, name string) error {
		// FAT and some network drives have no modes.
		if !info.IsLink() {
			if err := f.Chmod(name, info.Mode); err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
				return err
			}
		}
		return setTimes(f.fd, name, info)
	})
}

func (d *disk) copyFolder(ctx context.Context, from, to, scratch string) error {
	names, err := d.names(from)
	if err != nil {
		return err
	}
	if err := d.alter(to, func(f *folder, name string) error { return f.Mkdir(name, 0o700) }); err != nil {
		return err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, scratch) {
			if err := d.copyTree(ctx, join(from, name), join(to, name), scratch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *disk) copyFile(ctx context.Context, from, to string, before Info) error {
	source, err := d.openFile(from)
	if err != nil {
		return err
	}
	defer source.Close()
	err = d.create(to, func(file *os.File) (err error) {
		for err == nil && ctx.Err() == nil {
			_, err = io.CopyN(file, source, copyChunk)
		}
		if copyAttributes(file, source); errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return err
	}
	if after, err := source.Stat(); err != nil || after.Size() != before.Size || after.ModTime().UnixNano() != before.Modified {
		return problem(from, errChanged)
	}
	return nil
}

// create makes a new, private file whose content is durable.
func (d *disk) create(path string, fill func(*os.File) error) error {
	return d.alter(path, func(f *folder, name string) error {
		file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := fill(file); err != nil {
			return err
		}
		return file.Sync()
	})
}

// removeAll removes a scratch file or tree of Delta's own, if it is there.
func (d *disk) removeAll(path string) error {
	if there, err := d.has(path); !there {
		return err
	}
	return d.alter(path, func(f *folder, name string) error {
		if f.RemoveAll(name) == nil {
			return nil
		}
		// A read-only folder keeps its entries until it is opened up.
		_ = fs.WalkDir(f.FS(), name, func(rel string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = f.Chmod(rel, 0o700)
			}
			return nil
		})
		return f.RemoveAll(name)
	})
}
