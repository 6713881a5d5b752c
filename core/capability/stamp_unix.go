//go:build unix

package capability

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// stampOf says which file is open and what state it is in; both are empty if that is unknown.
// The change time catches an edit that puts the modification time back.
func stampOf(file *os.File) (identity, stamp string) {
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) != nil {
		return "", ""
	}
	return fmt.Sprint(stat.Dev, stat.Ino), fmt.Sprint(stat.Size, stat.Mtim, stat.Ctim)
}
