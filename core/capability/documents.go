package capability

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"delta/core/capability/document"
	"delta/core/capability/exif"
	"delta/core/change"
	"delta/core/proposal"
	"delta/core/text"
)

// Parser reads a document somewhere that a hostile one can do no harm.
type Parser interface {
	// Parse gives the metadata, and the text too if it is wanted. A fault of the file
	// itself is the document's Flaw; an error may not come again.
	Parse(ctx context.Context, file *os.File, withText bool) (document.Document, error)
}

// Documents is how a session reads PDFs and office files. With the zero value, it skips them.
type Documents struct {
	Parser Parser
	// Cache is the folder that keeps what was parsed; empty means that nothing is kept.
	Cache string

	// sinceTrim counts the bytes cached since the folder was last trimmed.
	sinceTrim int
}

var errNotText = errors.New("it is not text, a PDF or an office file")

func documentFunctions() []Function {
	path, read := []Param{{Name: "path"}}, []string{proposal.FSRead}
	return []Function{
		{Name: "fs.text", Params: path, Needs: read, Doc: "the text of a PDF, office or text file", call: reading(readText)},
		{Name: "fs.info", Params: path, Needs: read, call: reading(readInfo),
			Doc: "{title, author, subject, keywords, created, modified, pages} of a PDF or office file; each may be None"},
		{Name: "fs.exif", Params: path, Needs: read, call: reading(readExif),
			Doc: "{taken, make, model, lat, lon} of a photo, or None; each may be None"},
	}
}

// OpenText is Open for what a file says: a document's text, or a text file as UTF-8.
func (s *Session) OpenText(ctx context.Context, path string) (io.ReadCloser, error) {
	file, found, err := s.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	content, err := s.textOf(ctx, file, found)
	if err == nil {
		return struct {
			io.Reader
			io.Closer
		}{content, file}, nil
	}
	if _ = file.Close(); errors.Is(err, errNotText) {
		return nil, fmt.Errorf("%s is not text (%s)", text.Path(found.Path), humanize.Bytes(uint64(found.Size)))
	}
	return nil, &change.Problem{Path: found.Path, Cause: err}
}

// textOf needs a file whose reading the gate has allowed.
func (s *Session) textOf(ctx context.Context, file *os.File, e change.Entry) (io.Reader, error) {
	if !document.Is(file, e.Path) {
		content, isText := AsText(file)
		if !isText {
			return nil, errNotText
		}
		return content, nil
	}
	doc, err := s.Documents.read(ctx, file, true)
	switch {
	case err != nil:
		return nil, err
	case doc.Flaw != "" && doc.Text == "":
		return nil, errors.New(doc.Flaw)
	case doc.Flaw != "":
		s.Skip("part of " + text.Path(e.Path) + ": " + doc.Flaw)
	}
	return strings.NewReader(doc.Text), nil
}

func readText(ctx context.Context, s *Session, file *os.File, e change.Entry) (Result, error) {
	content, err := s.textOf(ctx, file, e)
	if err != nil {
		return Result{}, err
	}
	return stringOf(ReadAll(content))
}

func readInfo(ctx context.Context, s *Session, file *os.File, e change.Entry) (Result, error) {
	if !document.Is(file, e.Path) {
		return Result{}, errors.New("it is not a PDF or an office file")
	}
	doc, err := s.Documents.read(ctx, file, false)
	if err != nil {
		return Result{}, err
	} else if doc.Flaw != "" {
		return Result{}, errors.New(doc.Flaw)
	}
	return jsonOf(map[string]any{"title": known(doc.Title), "author": known(doc.Author), "subject": known(doc.Subject),
		"keywords": known(doc.Keywords), "created": unixSeconds(doc.Created), "modified": unixSeconds(doc.Modified), "pages": known(doc.Pages)})
}

func readExif(_ context.Context, _ *Session, file *os.File, e change.Entry) (Result, error) {
	data, err := exif.Read(file, e.Size)
	if data == (exif.Data{}) {
		return Result{}, err
	}
	return jsonOf(map[string]any{"taken": unixSeconds(data.Taken), "make": known(data.Make), "model": known(data.Model), "lat": data.Lat, "lon": data.Lon})
}

// known gives nil, and so None, for a zero value.
func known[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func unixSeconds(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.Unix())
}
