package capability

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"delta/core/capability/archive"
	"delta/core/change"
	"delta/core/gate"
	"delta/core/proposal"
	"delta/core/text"
)

// The most that one archive may unpack to, counted as it comes out.
const (
	maxUnpackedBytes   = 4 << 30
	maxUnpackedEntries = 100_000
)

type unpackLimits struct{ bytes, entries int64 }

// unpacking is one archive on its way into a folder.
type unpacking struct {
	*Session
	source, folder string
	limits, used   unpackLimits
	// placed holds where each of the archive's folders went.
	placed map[string]string
}

// unpack stages all of an archive or none. One that can't be read gives None and is skipped.
func (s *Session) unpack(ctx context.Context, from, to string, limits unpackLimits) (Result, error) {
	to, err := s.resolve(to)
	if err != nil {
		return Result{}, err
	}
	mark := s.Mark()
	file, found, err := s.Open(ctx, from)
	if err != nil {
		return Result{}, s.skipProblem(err)
	}
	defer file.Close()
	if err := s.Mkdir(ctx, to); err != nil {
		return Result{}, err
	}
	folder, err := s.Stage.Look(to, true)
	if err == nil {
		u := &unpacking{Session: s, source: found.Path, folder: folder.Path, limits: limits, placed: map[string]string{}}
		err = archive.Walk(io.NewSectionReader(file, 0, found.Size), func(m archive.Member) error { return u.add(ctx, m) })
	}
	if err == nil {
		return stringOf(folder.Path, nil)
	}
	s.Rewind(mark)
	// It was not unpacked, so a careless "unpack, then delete" must not go on to delete it.
	s.stranded = append(s.stranded, found.Path)
	_, denied := errors.AsType[*gate.Denied](err)
	if _, unwritable := errors.AsType[*change.Problem](err); denied || unwritable || ctx.Err() != nil {
		return Result{}, err
	}
	s.Skip(fmt.Sprintf("%s can't be unpacked: %v", text.Path(found.Path), err))
	return Result{}, nil
}

func (u *unpacking) add(ctx context.Context, m archive.Member) error {
	if err := u.count(); err != nil {
		return err
	}
	name, content := filepath.Clean(m.Name), metered{ctx, u, m.Content}
	local := filepath.IsLocal(name) && !strings.ContainsRune(name, 0)
	var denied bool
	if local {
		var err error
		if denied, err = u.hidden(ctx, proposal.FSWrite, change.Entry{Path: filepath.Join(u.folder, name)}); err != nil {
			return err
		}
	}
	switch {
	case denied: // and listed as skipped
	case !local:
		u.leaveOut(m, "would land outside the folder")
	case m.Mode.IsDir():
		if _, err := u.place(ctx, name); err != nil {
			return err
		}
	case !m.Mode.IsRegular() || name == ".":
		u.leaveOut(m, "is a link or a special file")
	default:
		dir, err := u.place(ctx, filepath.Dir(name))
		if err == nil {
			_, err = u.Write(ctx, filepath.Join(dir, filepath.Base(name)),
				change.Content{Reader: content, Executable: m.Mode&0o100 != 0, Modified: m.Modified, Beside: true})
		}
		return err
	}
	// What is left out still counts, since passing over it is work too.
	_, err := io.Copy(io.Discard, content)
	return err
}

func (u *unpacking) count() error {
	if u.used.entries++; u.used.entries > u.limits.entries {
		return fmt.Errorf("it holds over %s entries", humanize.Comma(u.limits.entries))
	}
	return nil
}

func (u *unpacking) leaveOut(m archive.Member, why string) {
	u.Skip(fmt.Sprintf("%s in %s %s", text.Name(text.Clip(m.Name, 200)), text.Path(u.source), why))
}

// place stages one of the archive's folders. A link or a file that is already there
// is never gone through: the folder gets a name beside it.
func (u *unpacking) place(ctx context.Context, rel string) (string, error) {
	const maxPath = 4096
	if rel == "." {
		return u.folder, nil
	} else if path, known := u.placed[rel]; known {
		return path, nil
	} else if len(rel) > maxPath {
		return "", errors.New("a path in it is too long")
	}
	parent, err := u.place(ctx, filepath.Dir(rel))
	if err != nil {
		return "", err
	}
	// Folders that only a path names are made too, so they are limited too.
	if int64(len(u.placed)) >= u.limits.entries {
		return "", fmt.Errorf("it holds over %s folders", humanize.Comma(u.limits.entries))
	}
	path := filepath.Join(parent, filepath.Base(rel))
	for n := 2; ; n++ {
		if there, err := u.Stage.Look(path, false); err != nil || !there.Exists || there.Mode.IsDir() {
			u.placed[rel] = path
			return path, u.Mkdir(ctx, path) // it explains a failure to look, too
		}
		path = filepath.Join(parent, fmt.Sprintf("%s (%d)", filepath.Base(rel), n))
	}
}

// metered counts the bytes that really come out, whatever a header claims.
type metered struct {
	ctx context.Context
	*unpacking
	content io.Reader
}

func (m metered) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.content.Read(p)
	if m.used.bytes += int64(n); m.used.bytes > m.limits.bytes {
		return 0, fmt.Errorf("it holds over %s", humanize.IBytes(uint64(m.limits.bytes)))
	}
	return n, err
}
