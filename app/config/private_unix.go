//go:build unix

package config

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// CheckSocketFolder fails if another user could have put a socket where ours belongs.
func (f Folder) CheckSocketFolder() error {
	dir := filepath.Dir(f.Socket())
	if dir == string(f) {
		return nil
	}
	return CheckPrivate(dir)
}

// CheckPrivate fails unless dir is a folder that only this user can enter.
func CheckPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Getuid() || info.Mode() != os.ModeDir|0o700 {
		return fmt.Errorf("%s is not private; remove it, or set %s to a shorter path", dir, DataDir)
	}
	return nil
}
