package change

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// trashHasReceipts says that the Trash follows the freedesktop.org specification.
const trashHasReceipts = true

func homeTrash(home string) string {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "Trash")
	}
	return filepath.Join(home, ".local", "share", "Trash")
}

func lstatAt(dir int, name string) (Info, error) {
	var s unix.Statx_t
	err := unix.Statx(dir, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME|unix.STATX_MNT_ID, &s)
	nanos := func(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
	info := Info{Mode: fileMode(uint32(s.Mode)), Size: int64(s.Size), Inode: s.Ino,
		Modified: nanos(s.Mtime), Changed: nanos(s.Ctime), Accessed: nanos(s.Atime),
		volume: volume{device: unix.Mkdev(s.Dev_major, s.Dev_minor), mount: s.Mnt_id}}
	if s.Mask&unix.STATX_BTIME != 0 {
		info.Created = nanos(s.Btime)
	}
	return info, err
}

func renameAt(fromDir int, from string, toDir int, to string) error {
	err := unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOSYS) {
		return renameIfFree(fromDir, from, toDir, to)
	}
	return err
}
