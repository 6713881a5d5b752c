package change

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// trashHasReceipts says that the Trash follows the freedesktop.org specification.
const trashHasReceipts = false

func homeTrash(home string) string { return filepath.Join(home, ".Trash") }

func lstatAt(dir int, name string) (Info, error) {
	var s unix.Stat_t
	err := unix.Fstatat(dir, name, &s, unix.AT_SYMLINK_NOFOLLOW)
	return Info{Mode: fileMode(uint32(s.Mode)), Size: s.Size, Inode: s.Ino,
		Modified: s.Mtim.Nano(), Changed: s.Ctim.Nano(), Accessed: s.Atim.Nano(), Created: s.Btim.Nano(),
		volume: volume{device: uint64(s.Dev)}}, err
}

func renameAt(fromDir int, from string, toDir int, to string) error {
	err := unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
	if errors.Is(err, unix.ENOTSUP) {
		return renameIfFree(fromDir, from, toDir, to)
	}
	return err
}
