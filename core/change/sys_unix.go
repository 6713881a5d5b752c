//go:build unix

package change

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// noFolder stands for a folder's handle when the name is a whole path.
const noFolder = unix.AT_FDCWD

// openAt never follows a link, as os.Root would within its folder, nor waits on a pipe.
func openAt(dir int, name, path string) (*os.File, error) {
	fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ELOOP) {
		return nil, errRelinked
	} else if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// renameIfFree is for file systems that can't refuse to replace, such as NFS.
func renameIfFree(fromDir int, from string, toDir int, to string) error {
	if _, err := lstatAt(toDir, to); err == nil {
		return unix.EEXIST
	}
	return unix.Renameat(fromDir, from, toDir, to)
}

// setTimes acts on a link itself.
func setTimes(dir int, name string, info Info) error {
	times := []unix.Timespec{unix.NsecToTimespec(info.Accessed), unix.NsecToTimespec(info.Modified)}
	return unix.UtimesNanoAt(dir, name, times, unix.AT_SYMLINK_NOFOLLOW)
}

// copyAttributes carries the owner and extended attributes over, where the
// user's rights and both file systems allow it.
func copyAttributes(to, from *os.File) {
	if info, err := from.Stat(); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = to.Chown(int(stat.Uid), int(stat.Gid))
		}
	}
	size, err := unix.Flistxattr(int(from.Fd()), nil)
	if err != nil || size == 0 {
		return
	}
	names, value := make([]byte, size), make([]byte, 64<<10)
	if size, err = unix.Flistxattr(int(from.Fd()), names); err != nil {
		return
	}
	for name := range strings.SplitSeq(string(names[:size]), "\x00") {
		if n, err := unix.Fgetxattr(int(from.Fd()), name, value); err == nil {
			_ = unix.Fsetxattr(int(to.Fd()), name, value[:n], 0)
		}
	}
}

func fileMode(raw uint32) fs.FileMode {
	mode := fs.FileMode(raw & 0o777)
	switch raw & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	for bit, flag := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if raw&(unix.S_ISVTX<<bit) != 0 {
			mode |= flag
		}
	}
	return mode
}
