package capability

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"delta/core/change"
	"delta/core/proposal"
	"delta/core/text"
)

func archiveFunctions() []Function {
	needs := []string{proposal.FSWrite, proposal.FSRead}
	return []Function{
		{Name: "fs.pack", Params: []Param{{Name: "src", Type: Paths}, {Name: "dst"}}, Needs: needs, Stages: true,
			Doc: "packs a path or a list into dst (.zip, .tar, .tar.gz); gives the path chosen",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return stringOf(s.Pack(ctx, strings.Split(a[0], "\x00"), a[1]))
			}},
		{Name: "fs.unpack", Params: []Param{{Name: "src"}, {Name: "dst"}}, Needs: needs, Stages: true,
			Doc: "unpacks a zip or tar into the folder dst, never overwriting; gives the folder, or None",
			call: func(ctx context.Context, s *Session, a []string) (Result, error) {
				return s.unpack(ctx, a[0], a[1], unpackLimits{maxUnpackedBytes, maxUnpackedEntries})
			}},
	}
}

// packed is an entry with its name in an archive.
type packed struct {
	change.Entry
	name string
}

// Pack stages an archive of files and folders, and returns its path. It is whole or
// not at all: a folder that holds something denied or unreadable is refused.
func (s *Session) Pack(ctx context.Context, sources []string, to string) (string, error) {
	var write func(io.Writer, []packed, contentCopier) error
	switch name := strings.ToLower(to); {
	case strings.HasSuffix(name, ".zip"):
		write = writeZip
	case strings.HasSuffix(name, ".tar"):
		write = writeTar
	case strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		write = writeTarGz
	default:
		return "", fmt.Errorf("the name %s must end in .zip, .tar or .tar.gz", text.Path(to))
	}
	items, err := s.packingList(ctx, sources)
	if err != nil {
		return "", err
	}
	// The stage is not for two goroutines at once, so the archive is written inside its copy.
	return s.Write(ctx, to, change.Content{Beside: true, Reader: produced(func(out io.Writer) error {
		return write(out, items, func(w io.Writer, e change.Entry) error { return s.copyContent(ctx, w, e) })
	})})
}

// produced is content that writes itself, as io.Copy lets it.
type produced func(io.Writer) error

func (p produced) WriteTo(out io.Writer) (int64, error) { return 0, p(out) }
func (produced) Read([]byte) (int, error)               { return 0, errors.ErrUnsupported }

func (s *Session) packingList(ctx context.Context, sources []string) (items []packed, err error) {
	if len(sources) == 1 && sources[0] == "" {
		return nil, errors.New("there is nothing to pack")
	}
	taken := map[string]bool{}
	for _, source := range sources {
		top, err := s.look(ctx, proposal.FSRead, source, true)
		if err != nil {
			return nil, err
		} else if !top.Exists {
			return nil, &change.Problem{Path: top.Path, Cause: fs.ErrNotExist}
		}
		name := filepath.Base(s.Terms.Places.Expand(source))
		stem, ext := change.SplitName(name)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s (%d)%s", stem, n, ext)
		}
		taken[name] = true
		if items, err = s.withTree(ctx, items, packed{top, name}); err != nil {
			return nil, err
		}
	}
	s.taint()
	return items, nil
}

func (s *Session) withTree(ctx context.Context, items []packed, top packed) ([]packed, error) {
	switch {
	case len(items) >= maxEntries:
		return nil, errors.New("there are over a million files to pack; name a smaller folder")
	case top.Mode.IsRegular():
		return append(items, top), nil
	case !top.Mode.IsDir():
		s.Skip(text.Path(top.Path) + " is a link or a special file, and is not packed")
		return items, nil
	}
	items = append(items, packed{top.Entry, top.name + "/"})
	children, err := s.Stage.List(top.Entry)
	for i := 0; err == nil && i < len(children); i++ {
		if err = s.permitEntry(ctx, proposal.FSRead, children[i], ""); err == nil {
			items, err = s.withTree(ctx, items, packed{children[i], top.name + "/" + filepath.Base(children[i].Path)})
		}
	}
	return items, err
}

// contentCopier writes a file's content; a folder has none.
type contentCopier func(io.Writer, change.Entry) error

func (s *Session) copyContent(ctx context.Context, out io.Writer, e change.Entry) error {
	if e.Mode.IsDir() {
		return nil
	}
	file, err := s.Stage.Open(e)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	n, err := io.Copy(out, file)
	if errors.Is(err, tar.ErrWriteTooLong) || (err == nil && n != e.Size) {
		return &change.Problem{Path: e.Path, Cause: errors.New("it changed while it was being packed")}
	}
	return err
}

func writeZip(out io.Writer, items []packed, content contentCopier) error {
	archive := zip.NewWriter(out)
	for _, item := range items {
		header := &zip.FileHeader{Name: item.name, Method: zip.Deflate, Modified: time.Unix(0, item.Modified)}
		header.SetMode(item.Mode)
		w, err := archive.CreateHeader(header)
		if err == nil {
			err = content(w, item.Entry)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTar(out io.Writer, items []packed, content contentCopier) error {
	archive := tar.NewWriter(out)
	for _, item := range items {
		header := &tar.Header{Name: item.name, Typeflag: tar.TypeDir, Mode: int64(item.Mode.Perm()), ModTime: time.Unix(item.Modified/1e9, 0)}
		if item.Mode.IsRegular() {
			header.Typeflag, header.Size = tar.TypeReg, item.Size
		}
		err := archive.WriteHeader(header)
		if err == nil {
			err = content(archive, item.Entry)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarGz(out io.Writer, items []packed, content contentCopier) error {
	squeezed := gzip.NewWriter(out)
	if err := writeTar(squeezed, items, content); err != nil {
		return err
	}
	return squeezed.Close()
}
