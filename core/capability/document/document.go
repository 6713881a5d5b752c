// Package document takes the text and metadata out of PDFs and office files.
//
// A hostile file can make Parse spin or take all memory, so only a confined
// worker calls it.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Version goes up when Parse would say something else of a file, so that caches forget.
const Version = 1

// MaxText is the most text that is taken from one document.
const MaxText = 16 << 20

var (
	errDamaged   = errors.New("it is damaged, or not the kind of file that its name says")
	errEncrypted = errors.New("it is encrypted")
	errTooLong   = fmt.Errorf("only its first %d MiB of text are read", MaxText>>20)
)

// Document is what a file says. Fields that it lacks are zero.
type Document struct {
	Text                             string
	Title, Author, Subject, Keywords string
	Created, Modified                time.Time
	Pages                            int
	// Flaw says why some or all of what was asked for is missing.
	Flaw string
}

const (
	pdfMark = "%PDF-"
	zipMark = "PK\x03\x04"
	// oleMark starts an encrypted Office file, and one in the formats before 2007.
	oleMark = "\xd0\xcf\x11\xe0"
)

func head(file io.ReaderAt) []byte {
	data := make([]byte, 1024)
	n, _ := file.ReadAt(data, 0) // a short file ends early, and other errors come again
	return data[:n]
}

// Is reports whether a file is for Parse, by its first bytes or its name. It is safe anywhere.
func Is(file io.ReaderAt, name string) bool {
	if slices.Contains([]string{".pdf", ".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm", ".odt", ".ods", ".odp", ".odg"}, strings.ToLower(filepath.Ext(name))) {
		return true
	}
	start := head(file)
	holds := func(mark string) bool { return bytes.Contains(start, []byte(mark)) }
	return bytes.HasPrefix(start, []byte(pdfMark)) || bytes.HasPrefix(start, []byte(oleMark)) ||
		(bytes.HasPrefix(start, []byte(zipMark)) && (holds("mimetypeapplication/vnd.oasis.opendocument") || holds("[Content_Types].xml")))
}

// Parse reads a document's metadata, and its text too if that is wanted.
func Parse(file io.ReaderAt, size int64, withText bool) Document {
	var doc Document
	var out *writer
	if withText {
		out = new(writer)
	}
	err := guarded(func() error {
		switch start := head(file); {
		case bytes.HasPrefix(start, []byte(zipMark)):
			return readOffice(file, size, &doc, out)
		case bytes.HasPrefix(start, []byte(oleMark)):
			return errors.New("it is encrypted, or in an Office format from before 2007")
		case bytes.Contains(start, []byte(pdfMark)):
			return readPDF(file, size, &doc, out)
		}
		return errDamaged
	})
	if withText {
		if doc.Text = strings.TrimSpace(string(out.text)); out.full {
			err = errTooLong
		}
	}
	if err != nil {
		doc.Flaw = err.Error()
	}
	for _, field := range []*string{&doc.Text, &doc.Title, &doc.Author, &doc.Subject, &doc.Keywords} {
		*field = strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(*field, "\x00", ""), ""))
	}
	return doc
}

// guarded turns a panic into an error, since that is how the PDF library reports damage.
func guarded(work func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	return work()
}

// writer collects up to MaxText of text.
type writer struct {
	text []byte
	full bool
}

func (w *writer) write(s string) {
	if w.full = w.full || len(w.text)+len(s) > MaxText; !w.full {
		w.text = append(w.text, s...)
	}
}

// separate ends a word, a cell or a line, in place of any blanks before it.
func (w *writer) separate(with string) {
	w.text = bytes.TrimRight(w.text, " ")
	if len(w.text) > 0 && w.text[len(w.text)-1] != '\n' {
		w.write(with)
	}
}

// parseTime tries layouts in order. A time with no zone is local.
func parseTime(value string, layouts ...string) time.Time {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, strings.TrimSpace(value), time.Local); err == nil && t.Year() > 1601 {
			return t.UTC()
		}
	}
	return time.Time{}
}
