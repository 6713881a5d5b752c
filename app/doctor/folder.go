package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v3/disk"

	"delta/app/api"
	"delta/app/config"
	"delta/core/ledger"
	"delta/core/store"
	"delta/core/text"
)

// nearest returns the data folder or, until that is made, what it will be made in.
func (d doctor) nearest() string {
	dir := string(d.folder)
	for dir != filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func (d doctor) checkFolder(context.Context) api.Check {
	dir, shown := d.nearest(), text.Path(string(d.folder))
	if err := tryWriting(dir); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return fail(fmt.Sprintf("%s can't be written (%v)", shown, err), "check its owner and permissions, or set "+config.DataDir+" to a folder that you can write")
	}
	if dir != string(d.folder) {
		return ok("%s can be made, and will be on first use", shown)
	}
	var open []string
	for _, path := range []string{dir, d.folder.Env(), d.folder.Token(), d.folder.Join("delta.db")} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			open = append(open, "'"+strings.ReplaceAll(path, "'", `'\''`)+"'")
		}
	}
	if len(open) > 0 {
		return warn(shown+", or a file in it, is open to other users", "run `chmod go-rwx "+strings.Join(open, " ")+"`")
	}
	return ok("%s is writable and private", shown)
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".delta-doctor-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_, err = file.WriteString("\n")
	return err
}

func (d doctor) checkSpace(ctx context.Context) api.Check {
	usage, err := disk.UsageWithContext(ctx, d.nearest())
	if err != nil {
		return skip(fmt.Sprintf("the data folder's disk does not tell its free space (%v)", err))
	}
	return judgeSpace(usage.Free)
}

func judgeSpace(free uint64) api.Check {
	const fix = "free some space, or set " + config.DataDir + " to a folder on another disk"
	switch left := "only " + humanize.Bytes(free) + " is free"; {
	case free < 10*humanize.MByte:
		return fail(left+", and Delta does nothing that it can't record", fix)
	case free < humanize.GByte:
		return warn(left+", and undo keeps a copy of what is overwritten", fix)
	}
	return ok("%s is free", humanize.Bytes(free))
}

func (d doctor) checkDatabase(ctx context.Context) api.Check {
	const fix = "stop Delta, and put back a copy of delta.db or move it away to start afresh"
	path := d.folder.Join("delta.db")
	if _, err := os.Stat(path); err != nil {
		return skip("there is none yet")
	}
	db, err := store.Open(ctx, path)
	if err != nil {
		return failure(err, fix)
	}
	defer db.Close()
	faults, err := store.Strings(ctx, db, `PRAGMA quick_check(1)`)
	if err == nil && faults[0] != "ok" {
		err = errors.New(strings.Join(strings.Fields(faults[0]), " "))
	}
	var report ledger.Report
	if err == nil {
		report, err = ledger.Verify(ctx, db)
	}
	switch {
	case err != nil:
		return fail(fmt.Sprintf("%s is damaged (%v)", text.Path(path), err), fix)
	case !report.Valid:
		return fail(fmt.Sprintf("the ledger breaks at entry %d: %s", report.FirstBad.Seq, report.FirstBad.Problem), "keep what `delta audit export` prints, then "+fix)
	}
	return ok("it is sound, and the ledger's chain of %s holds", text.Count(report.Entries, "record"))
}
