package capability

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"delta/core/change"
	"delta/core/proposal"
)

// MaxRead is the largest file that is read whole.
const MaxRead = 64 << 20

func fileFunctions() []Function {
	list, read, write := []string{proposal.FSList}, []string{proposal.FSRead}, []string{proposal.FSWrite}
	path, ends := []Param{{Name: "path"}}, []Param{{Name: "src"}, {Name: "dst"}}
	return []Function{
		{Name: "fs.list", Needs: list, Doc: `entries sorted by path; glob matches names in any case, like "*.{jpg,png}"`,
			Params: []Param{{Name: "dir"}, {"glob", Text, `"*"`}, {"recursive", Flag, "False"}, {"hidden", Flag, "False"}},
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return entriesOf(s.List(ctx, a[0], Filter{Glob: a[1], Recursive: a[2] != "", Hidden: a[3] != ""}))
			}},
		{Name: "fs.stat", Params: path, Needs: list, Doc: "an entry, or None", call: stat},
		{Name: "fs.exists", Params: path, Needs: list, Doc: "True or False",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				found, err := stat(ctx, s, a)
				return Result{Kind: JSON, Text: strconv.FormatBool(found.Kind != None)}, err
			}},
		{Name: "fs.count", Params: []Param{{Name: "dir"}}, Needs: list, call: count,
			Doc: "how many entries a folder holds, hidden and off-limits ones too; None if it can't be read"},
		{Name: "fs.read", Params: path, Needs: read, Doc: "the content as a string", call: reading(readWhole)},
		{Name: "fs.hash", Params: path, Needs: read, Doc: "hex SHA-256", call: reading(hash)},
		{Name: "fs.search", Params: []Param{{Name: "dir"}, {Name: "text", Type: Text}}, Needs: read,
			Doc: "entries of the files below dir that hold text, in any case",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				found, _, err := s.Search(ctx, a[0], a[1], Filter{})
				return entriesOf(found, err)
			}},
		{Name: "fs.write", Params: []Param{{Name: "path"}, {Name: "content", Type: Text}}, Needs: write, Stages: true,
			Doc: "creates or replaces a file",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return stringOf(s.WriteText(ctx, a[0], a[1]))
			}},
		{Name: "fs.mkdir", Params: path, Needs: write, Stages: true, Doc: "makes a folder and its parents",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) { return Result{}, s.Mkdir(ctx, a[0]) }},
		{Name: "fs.copy", Params: ends, Needs: []string{proposal.FSWrite, proposal.FSRead}, Stages: true, Doc: "like fs.move",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return stringOf(s.Copy(ctx, a[0], a[1]))
			}},
		{Name: "fs.move", Params: ends, Needs: []string{proposal.FSMove}, Stages: true,
			Doc: `dst is the full new path; makes parent folders, picks "name (2).ext" on a clash, gives the path chosen`,
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return stringOf(s.Move(ctx, a[0], a[1]))
			}},
		{Name: "fs.delete", Params: []Param{{Name: "path"}, {"note", Text, `""`}}, Needs: []string{proposal.FSDelete}, Stages: true,
			Doc: "moves to the Trash; the note shows in the preview",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return Result{}, s.Delete(ctx, a[0], a[1])
			}},
	}
}

func stat(ctx context.Context, s *Session, args []string) (Result, error) {
	found, err := s.Stat(ctx, args[0])
	if errors.Is(err, syscall.ENOTDIR) || (err == nil && !found.Exists) {
		return Result{}, nil
	}
	return Result{Kind: OneEntry, Entries: []File{fileOf(found, filepath.Base(found.Path))}}, err
}

// reader makes a result of an open file.
type reader func(ctx context.Context, s *Session, file *os.File, e change.Entry) (Result, error)

// reading gives None for a file that can't be read, and lists it as skipped. A
// refusal by the rules or the owner is still an error.
func reading(read reader) func(context.Context, *Session, []string) (Result, error) {
	return func(ctx context.Context, s *Session, args []string) (Result, error) {
		file, found, err := s.Open(ctx, args[0])
		if err == nil {
			defer file.Close()
			var result Result
			if result, err = read(ctx, s, file, found); err == nil || ctx.Err() != nil {
				return result, ctx.Err()
			}
			err = &change.Problem{Path: found.Path, Cause: err}
		}
		return Result{}, s.skipProblem(err)
	}
}

// skipProblem lists a file that can't be read as skipped, and returns any other error.
func (s *Session) skipProblem(err error) error {
	if _, unreadable := errors.AsType[*change.Problem](err); !unreadable {
		return err
	}
	s.Skip(err.Error())
	return nil
}

// ReadAll reads a file of at most MaxRead bytes.
func ReadAll(file io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxRead+1))
	if len(data) > MaxRead {
		return "", fmt.Errorf("it is over %d MiB, too large to read whole", MaxRead>>20)
	}
	return string(data), err
}

func readWhole(_ context.Context, _ *Session, file *os.File, _ change.Entry) (Result, error) {
	return stringOf(ReadAll(file))
}

func hash(ctx context.Context, _ *Session, file *os.File, _ change.Entry) (Result, error) {
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	sum := sha256.New()
	_, err := io.Copy(sum, file)
	return stringOf(hex.EncodeToString(sum.Sum(nil)), err)
}
