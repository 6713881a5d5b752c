package fetch

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v3/disk"

	"delta/core/text"
)

// spare is left free, so that a download does not fill the disk to its last byte.
const spare = 100e6

// ErrNoRoom marks a disk that is too full.
var ErrNoRoom = errors.New("there is not enough free space")

// Size writes a number of bytes for people.
func Size(bytes int64) string { return humanize.Bytes(uint64(max(0, bytes))) }

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Missing returns how many bytes of a file, by sizes alone, have yet to come to path.
func Missing(path string, file File) int64 {
	if sizeOf(path) == file.Size {
		return 0
	}
	return max(0, file.Size-sizeOf(path+".part"))
}

// Room checks that so many more bytes fit beside path. A disk that won't tell passes.
func (d Downloader) Room(path string, bytes int64) error {
	if d.Free == nil {
		d.Free = freeBytes
	}
	dir := filepath.Dir(path)
	if free, err := d.Free(dir); err == nil && bytes > 0 && free < bytes+spare {
		return fmt.Errorf("%w in %s (%s needed, %s free)", ErrNoRoom, text.Path(dir), Size(bytes+spare), Size(free))
	}
	return nil
}

func freeBytes(dir string) (int64, error) {
	usage, err := disk.Usage(dir)
	if err != nil {
		return 0, err
	}
	return int64(usage.Free), nil
}

// Holds says whether path is that very file.
func Holds(ctx context.Context, path string, file File) bool {
	if sizeOf(path) != file.Size {
		return false
	}
	in, err := os.Open(path)
	if err != nil {
		return false
	}
	defer in.Close()
	defer context.AfterFunc(ctx, func() { in.Close() })()
	hash := sha256.New()
	if len(file.Sum) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", file.Size)
	}
	_, err = io.Copy(hash, in)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == file.Sum
}

// adopt gives a file a second name, or on another disk a copy, so that it outlives the first.
func (d Downloader) adopt(ctx context.Context, from string, file File, path string, progress func(int64)) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	part := path + ".part"
	_ = os.Remove(part) // there is seldom one
	_ = os.Remove(path) // it is not the right file
	if os.Link(from, path) == nil {
		progress(file.Size)
		return nil
	}
	if err := d.Room(path, file.Size); err != nil {
		return err
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	defer context.AfterFunc(ctx, func() { in.Close() })()
	if err := receive(in, part, 0, file.Size, progress); err != nil {
		return err
	}
	return os.Rename(part, path)
}
