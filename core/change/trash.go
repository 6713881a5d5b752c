package change

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"delta/core/text"
)

const receiptExt = ".trashinfo"

// trash picks names in the desktop's Trash for one set.
type trash struct {
	disk *disk
	now  time.Time
	// top finds the folder at which a path's drive is mounted.
	top     func(d *disk, path string) string
	bins    map[volume]*bin
	numbers map[string]int
	taken   map[string]bool
}

// bin is one Trash folder.
type bin struct {
	files string
	// top is what the paths in its receipts are relative to; the home Trash has none.
	top    string
	volume volume
}

// place fills in where a delete goes. near is a folder on the same drive that exists now.
func (t *trash) place(op *Op, near string) error {
	info, err := t.disk.lstat(near)
	if err != nil {
		return err
	}
	b := t.bins[info.volume]
	if b == nil {
		if b, err = t.open(near, info.volume); err != nil {
			return fmt.Errorf("the Trash can't be used, so nothing was deleted: %w", err)
		}
		t.bins[info.volume] = b
	}
	_, name := split(op.Path)
	first := join(b.files, text.Clip(name, maxName-len(receiptExt)-12))
	for op.Kept = first; ; op.Kept = numbered(first, t.numbers[first], op.Folder) {
		file, _ := t.disk.has(op.Kept) // if it can't be told, the rename says why
		receipt, _ := t.disk.has(receiptPath(op.Kept))
		if !file && !receipt && !t.taken[op.Kept] {
			break
		}
		t.numbers[first] = max(t.numbers[first], 1) + 1
	}
	t.taken[op.Kept], op.Across = true, b.volume != info.volume
	if trashHasReceipts {
		origin := op.Path
		if b.top != "" {
			origin, _ = filepath.Rel(b.top, origin) // both are absolute
		}
		op.Receipt = fmt.Sprintf("[Trash Info]\nPath=%s\nDeletionDate=%s\n",
			(&url.URL{Path: origin}).EscapedPath(), t.now.Format("2006-01-02T15:04:05"))
	}
	return nil
}

// open finds the Trash of a drive, or else the home folder's.
func (t *trash) open(near string, drive volume) (*bin, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	own, err := t.makeBin(homeTrash(home), "")
	if (err == nil && own.volume == drive) || !trashHasReceipts {
		return own, err
	}
	top, uid := t.top(t.disk, near), strconv.Itoa(os.Getuid())
	candidates := []string{filepath.Join(top, ".Trash-"+uid)}
	if shared, err := t.disk.lstat(join(top, ".Trash")); err == nil && shared.Mode.IsDir() && shared.Mode&fs.ModeSticky != 0 {
		candidates = append([]string{filepath.Join(top, ".Trash", uid)}, candidates...)
	}
	for _, dir := range candidates {
		// A Trash that is a link could lead anywhere.
		if b, err := t.makeBin(dir, top); err == nil && b.files == join(dir, "files") && b.volume == drive {
			return b, nil
		}
	}
	return own, err
}

func (t *trash) makeBin(dir, top string) (*bin, error) {
	files := dir
	if trashHasReceipts {
		files = join(dir, "files")
		if err := os.MkdirAll(join(dir, "info"), 0o700); err != nil {
			return nil, problem(dir, err)
		}
	}
	err := os.MkdirAll(files, 0o700)
	if err == nil {
		files, err = filepath.EvalSymlinks(files)
	}
	if err != nil {
		return nil, problem(dir, err)
	}
	info, err := t.disk.lstat(files)
	return &bin{files: files, top: top, volume: info.volume}, err
}

func mountPoint(d *disk, path string) string {
	here, _ := d.lstat(path) // the caller has seen it
	for {
		dir, name := split(path)
		if above, err := d.lstat(dir); name == "" || err != nil || above.volume != here.volume {
			return path
		}
		path = dir
	}
}

func receiptPath(kept string) string {
	files, name := split(kept)
	return filepath.Join(files, "..", "info", name+receiptExt)
}
