// Package archive walks zip and tar files, which it knows by their content.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"golang.org/x/text/encoding/charmap"
)

// maxWindow bounds the memory that a zstd or xz header may ask for.
const maxWindow = 128 << 20

var (
	errKind      = errors.New("it is not a zip or tar archive")
	errEncrypted = errors.New("it needs a password")
)

// Member is one entry of an archive. Nothing in it has been checked.
type Member struct {
	Name string
	// Mode is irregular for a hard link.
	Mode     fs.FileMode
	Modified time.Time
	// Content is good until the visit ends.
	Content io.Reader
}

// Walk visits each member in order, and stops at the first error.
func Walk(file *io.SectionReader, visit func(Member) error) error {
	stream := bufio.NewReaderSize(file, 64<<10)
	head, _ := stream.Peek(512) // a short file is no archive, and other errors come again
	starts := func(mark string) bool { return strings.HasPrefix(string(head), mark) }
	var plain io.Reader = stream
	var err error
	switch {
	case len(head) == 0:
		return errKind
	case len(head) == 512 && string(head[257:262]) == "ustar":
	case starts("PK"):
		return walkZip(file, visit)
	case starts("\x1f\x8b"):
		plain, err = gzip.NewReader(stream)
	case starts("BZh"):
		plain = bzip2.NewReader(stream)
	case starts("\xfd7zXZ\x00"):
		plain, err = xz.NewReader(stream, maxWindow)
	case starts("\x28\xb5\x2f\xfd"):
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			defer decoder.Close()
		}
		plain = decoder
	}
	if err != nil {
		return err
	}
	return walkTar(plain, visit)
}

func walkTar(stream io.Reader, visit func(Member) error) error {
	archive := tar.NewReader(stream)
	for first := true; ; first = false {
		header, err := archive.Next()
		switch {
		case first && (errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF)):
			return errKind
		case errors.Is(err, io.EOF):
			// A compressor's checksum comes after the padding.
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20))
			if errors.Is(err, gzip.ErrHeader) { // padding after the compressed stream
				return nil
			}
			return err
		case err != nil:
			return err
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		mode := header.FileInfo().Mode()
		if mode.IsRegular() && header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse {
			mode |= fs.ModeIrregular
		}
		if err := visit(Member{header.Name, mode, header.ModTime, archive}); err != nil {
			return err
		}
	}
}

func walkZip(file *io.SectionReader, visit func(Member) error) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if f.Flags&1 != 0 {
			return errEncrypted
		}
		content, err := f.Open()
		if err != nil {
			return err
		}
		err = visit(zipMember(f, content))
		if _ = content.Close(); err != nil {
			return err
		}
	}
	return nil
}

// zipMember undoes the habits of DOS: its code page, its backslashes and its times with no zone.
func zipMember(f *zip.File, content io.Reader) Member {
	m := Member{strings.ReplaceAll(f.Name, `\`, "/"), f.Mode(), f.Modified, content}
	if !utf8.ValidString(m.Name) {
		m.Name, _ = charmap.CodePage437.NewDecoder().String(m.Name) // every byte has a character
	}
	if strings.HasSuffix(m.Name, "/") {
		m.Mode |= fs.ModeDir
	}
	if t := f.Modified; t.Year() < 1980 {
		m.Modified = time.Time{}
	} else if t.Location() == time.UTC {
		m.Modified = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
	}
	return m
}
