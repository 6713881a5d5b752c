package document

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"
)

const (
	maxDepth = 32
	// maxStream bounds one page's drawing commands, once unpacked.
	maxStream = 64 << 20
)

// readPDF uses the library for a file's structure only. Its own text has no gaps
// between words where a producer places them by position, as TeX does.
func readPDF(file io.ReaderAt, size int64, doc *Document, out *writer) error {
	mended := mend(file, size)
	reader, err := pdf.NewReader(mended, mended.size())
	switch {
	case errors.Is(err, pdf.ErrInvalidPassword), err != nil && strings.Contains(err.Error(), "encryption"):
		return errEncrypted
	case err != nil, reader.NumPage() <= 0:
		return errDamaged
	// The library takes such short keys, and then gives nonsense.
	case !reader.Trailer().Key("Encrypt").IsNull() && reader.Trailer().Key("Encrypt").Key("Length").Int64() < 128:
		return errEncrypted
	case out == nil:
		pdfInfo(reader, doc)
		return nil
	}
	r := &renderer{out: out, fonts: map[string]*font{}}
	r.pages(reader.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0)
	blank := len(bytes.TrimSpace(out.text)) == 0
	switch {
	case r.damaged > 0 && blank:
		return errDamaged
	case r.damaged > 0:
		return fmt.Errorf("%d of its pages can't be read", r.damaged)
	// A few such glyphs are bullets and symbols.
	case r.unmapped > 10+len(out.text)/20, r.unmapped > 0 && blank:
		return errors.New("it has fonts that don't say which letters they draw")
	case blank:
		return errors.New("it has no text; a scan needs OCR first")
	}
	return nil
}

func (r *renderer) pages(node, resources pdf.Value, depth int) {
	if own := node.Key("Resources"); !own.IsNull() {
		resources = own
	}
	kids := node.Key("Kids")
	if kids.IsNull() {
		r.page(node.Key("Contents"), resources)
	}
	for i := 0; i < kids.Len() && !r.out.full; i++ {
		if depth > maxDepth {
			panic(errDamaged)
		}
		r.pages(kids.Index(i), resources, depth+1)
	}
}

// streamBytes unpacks a stream, or an array of them.
func streamBytes(v pdf.Value) []byte {
	var data bytes.Buffer
	add := func(stream pdf.Value) {
		_, err := data.ReadFrom(io.LimitReader(stream.Reader(), int64(maxStream-data.Len())))
		// Many producers end a stream early or with a wrong checksum, and viewers show it.
		if data.Len() >= maxStream || (err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, zlib.ErrChecksum)) {
			panic(errDamaged)
		}
		data.WriteByte('\n')
	}
	if v.Kind() == pdf.Stream {
		add(v)
	}
	for i := range v.Len() {
		add(v.Index(i))
	}
	return data.Bytes()
}

func pdfInfo(reader *pdf.Reader, doc *Document) {
	info, xmp := reader.Trailer().Key("Info"), map[string]string{}
	_ = guarded(func() error { // XMP only fills gaps
		xmp = xmpFields(streamBytes(reader.Trailer().Key("Root").Key("Metadata")))
		return nil
	})
	field := func(name, inXMP string) string { return cmp.Or(pdfString(info.Key(name)), xmp[inXMP]) }
	doc.Title, doc.Author = field("Title", "title"), field("Author", "creator")
	doc.Subject, doc.Keywords = field("Subject", "description"), field("Keywords", "Keywords")
	doc.Created, doc.Modified = pdfTime(field("CreationDate", "CreateDate")), pdfTime(field("ModDate", "ModifyDate"))
	doc.Pages = reader.NumPage()
}

// pdfString decodes a string, less the padding that the library leaves on one that AES hid.
func pdfString(v pdf.Value) string {
	const block = 16
	raw := v.RawString()
	if n := len(raw); n > 0 && n%block == 0 && raw[n-1] <= block {
		raw = strings.TrimSuffix(raw, strings.Repeat(raw[n-1:], int(raw[n-1])))
	}
	if wide, ok := strings.CutPrefix(raw, "\xfe\xff"); ok {
		return fromUTF16(wide, 0)
	} else if plain, ok := strings.CutPrefix(raw, "\ufeff"); ok {
		return plain
	} else if raw == v.RawString() {
		return v.Text()
	}
	latin, _ := charmap.ISO8859_1.NewDecoder().String(raw) // every byte has a character
	return latin
}

// xmpFields gives the first value of each property, by its local name.
func xmpFields(data []byte) map[string]string {
	fields, property := map[string]string{}, ""
	_ = office{}.visit(xml.NewDecoder(bytes.NewReader(data)), visitor{ // what came before a fault is good
		open: func(e xml.StartElement) bool {
			for _, a := range e.Attr {
				fields[a.Name.Local] = cmp.Or(fields[a.Name.Local], a.Value)
			}
			if !strings.Contains(e.Name.Space, "rdf-syntax") {
				property = e.Name.Local
			}
			return true
		},
		text: func(_, text string) { fields[property] = cmp.Or(fields[property], strings.TrimSpace(text)) },
	})
	return fields
}

func pdfTime(value string) time.Time {
	value = strings.ReplaceAll(strings.TrimPrefix(value, "D:"), "'", "")
	if before, _, utc := strings.Cut(value, "Z"); utc {
		value = before + "Z"
	}
	return parseTime(value, "20060102150405Z0700", "20060102150405Z07", "20060102150405", "200601021504", "20060102", "200601", "2006",
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", time.DateOnly)
}

// mended is a PDF with the exact first line and last lines that the library insists
// on, which would else refuse version 2 and files with padding at either end.
type mended struct {
	body *io.SectionReader
	tail string
}

func mend(file io.ReaderAt, size int64) mended {
	start := int64(max(bytes.Index(head(file), []byte(pdfMark)), 0))
	last := make([]byte, min(size, 64<<10))
	_, _ = file.ReadAt(last, size-int64(len(last))) // the library meets the same error
	var table int64
	_, _ = fmt.Sscan(string(last[max(bytes.LastIndex(last, []byte("startxref")), 0):]), new(string), &table) // it refuses zero
	return mended{io.NewSectionReader(file, start, size-start), fmt.Sprintf("%100s\nstartxref\n%d\n%%%%EOF\n", "", table)}
}

func (m mended) size() int64 { return m.body.Size() + int64(len(m.tail)) }

func (m mended) ReadAt(p []byte, at int64) (int, error) {
	const firstLine = "%PDF-1.7\n"
	n, err := m.body.ReadAt(p, at)
	if at == 0 {
		copy(p[:n], firstLine)
	}
	if at >= 0 && errors.Is(err, io.EOF) {
		more, err := strings.NewReader(m.tail).ReadAt(p[n:], at+int64(n)-m.body.Size())
		return n + more, err
	}
	return n, err
}
