package document

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// office is a zip of XML parts: Office Open XML or OpenDocument.
type office struct {
	parts map[string]*zip.File
	out   *writer
}

func readOffice(file io.ReaderAt, size int64, doc *Document, out *writer) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return errDamaged
	}
	o := office{parts: map[string]*zip.File{}, out: out}
	for _, f := range archive.File {
		o.parts[f.Name] = f
	}
	var readText func() error
	switch {
	case o.parts["content.xml"] != nil:
		readText = o.openDocument
	case o.parts["xl/workbook.xml"] != nil:
		readText = o.workbook
	case o.parts["ppt/presentation.xml"] != nil:
		readText = func() error { return o.runs("ppt/slides/slide*.xml", "ppt/notesSlides/*.xml") }
	case len(o.named("word/document*.xml")) > 0:
		readText = func() error {
			return o.runs("word/header*.xml", "word/document*.xml", "word/footnotes.xml", "word/endnotes.xml", "word/footer*.xml")
		}
	case o.parts["encrypted-package"] != nil:
		return errEncrypted
	default:
		return errDamaged
	}
	if o.encrypted() {
		return errEncrypted
	} else if out == nil {
		return o.metadata(doc)
	}
	return readText()
}

// named lists the parts that match each pattern in turn, with slide2 before slide10.
func (o office) named(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		start := len(names)
		for name := range o.parts {
			if matched, _ := path.Match(pattern, name); matched {
				names = append(names, name)
			}
		}
		slices.SortFunc(names[start:], func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	}
	return names
}

// visitor hears a part's elements by their local names. Any of its fields may be nil.
type visitor struct {
	// open returns false to pass over all that is in the element.
	open  func(e xml.StartElement) bool
	text  func(inside, text string)
	close func(name string)
}

func (o office) walk(v visitor, patterns ...string) error {
	for _, name := range o.named(patterns...) {
		part, err := o.parts[name].Open()
		if err != nil {
			return errDamaged
		}
		err = o.visit(xml.NewDecoder(part), v)
		if _ = part.Close(); !errors.Is(err, io.EOF) {
			return errDamaged
		}
	}
	return nil
}

func (o office) visit(decoder *xml.Decoder, v visitor) error {
	for inside := ""; o.out == nil || !o.out.full; {
		token, err := decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			if inside = t.Name.Local; v.open != nil && !v.open(t) {
				inside, err = "", decoder.Skip()
			}
		case xml.CharData:
			if v.text != nil {
				v.text(inside, string(t))
			}
		case xml.EndElement:
			if inside = ""; v.close != nil {
				v.close(t.Name.Local)
			}
		}
		if err != nil {
			return err
		}
	}
	return io.EOF
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (o office) encrypted() (found bool) {
	_ = o.walk(visitor{close: func(name string) { found = found || name == "encryption-data" }}, "META-INF/manifest.xml") // the text can do without it
	return found
}

func (o office) metadata(doc *Document) error {
	values := map[string]string{}
	err := o.walk(visitor{
		open: func(e xml.StartElement) bool {
			if e.Name.Local == "document-statistic" {
				values["Pages"] = attribute(e, "page-count")
			} else if e.Name.Local == "keyword" && values["keyword"] != "" {
				values["keyword"] += ", "
			}
			return true
		},
		text: func(inside, text string) { values[inside] += text },
	}, "meta.xml", "docProps/core.xml", "docProps/app.xml")
	date := func(name, other string) time.Time {
		return parseTime(cmp.Or(values[name], values[other]), time.RFC3339, "2006-01-02T15:04:05", time.DateOnly)
	}
	doc.Title, doc.Subject = values["title"], values["subject"]
	doc.Author, doc.Keywords = cmp.Or(values["initial-creator"], values["creator"]), cmp.Or(values["keywords"], values["keyword"])
	doc.Created, doc.Modified = date("created", "creation-date"), date("modified", "date")
	pages, _ := strconv.Atoi(values["Pages"]) // zero is unknown
	doc.Pages = max(pages, len(o.named("ppt/slides/slide*.xml")))
	return err
}

// runs reads Word's and PowerPoint's paragraphs.
func (o office) runs(patterns ...string) error {
	return o.walk(visitor{
		// Properties hold tab stops, and a fallback repeats the text beside it.
		open: func(e xml.StartElement) bool {
			return !slices.Contains([]string{"pPr", "Fallback", "moveFrom"}, e.Name.Local)
		},
		text: func(inside, text string) {
			if inside == "t" {
				o.out.write(text)
			}
		},
		close: func(name string) {
			switch name {
			case "p", "br", "cr":
				o.out.separate("\n")
			case "tab":
				o.out.write("\t")
			case "noBreakHyphen":
				o.out.write("-")
			}
		},
	}, patterns...)
}

// workbook reads a row to a line, with tabs between the cells.
func (o office) workbook() error {
	var shared []string
	var cell strings.Builder
	var kind string
	v := visitor{
		open: func(e xml.StartElement) bool {
			if e.Name.Local == "c" || e.Name.Local == "si" {
				cell.Reset()
				kind = attribute(e, "t")
			}
			return e.Name.Local != "rPh"
		},
		text: func(inside, text string) {
			if inside == "t" || inside == "v" {
				cell.WriteString(text)
			}
		},
		close: func(name string) {
			switch value := cell.String(); name {
			case "si":
				shared = append(shared, value)
			case "c":
				if i, err := strconv.Atoi(value); kind == "s" && err == nil && i >= 0 && i < len(shared) {
					value = shared[i]
				}
				o.out.write(value + "\t")
			case "row":
				o.out.endRow()
			}
		},
	}
	return o.walk(v, "xl/sharedStrings.xml", "xl/worksheets/*.xml")
}

func (o office) openDocument() error {
	var paragraphs, cells int
	v := visitor{
		open: func(e xml.StartElement) bool {
			switch e.Name.Local {
			case "p", "h":
				if paragraphs++; paragraphs > 1 {
					o.out.separate("\n")
				}
			case "table-cell":
				cells++
			case "s":
				count, _ := strconv.Atoi(attribute(e, "c")) // one unless it says more
				o.out.write(strings.Repeat(" ", min(max(count, 1), 80)))
			case "tab":
				o.out.write("\t")
			case "line-break":
				o.out.separate("\n")
			case "tracked-changes", "binary-data", "note-citation", "annotation", "styles":
				return false
			}
			return true
		},
		text: func(_, text string) {
			if paragraphs > 0 {
				o.out.write(text)
			}
		},
		close: func(name string) {
			switch name {
			case "p", "h":
				if paragraphs--; cells > 0 {
					o.out.separate(" ")
				} else {
					o.out.separate("\n")
				}
			case "table-cell":
				cells--
				o.out.separate("\t")
			case "table-row":
				o.out.endRow()
			}
		},
	}
	// A text's headers and footers lie among its styles; a slide's are only placeholders.
	if err := o.walk(v, "content.xml"); err != nil || !o.isText() {
		return err
	}
	return o.walk(v, "styles.xml")
}

func (o office) isText() (found bool) {
	_ = o.walk(visitor{open: func(e xml.StartElement) bool { // the text can do without it
		found = found || strings.HasSuffix(attribute(e, "media-type"), "opendocument.text")
		return true
	}}, "META-INF/manifest.xml")
	return found
}

func (w *writer) endRow() {
	for len(w.text) > 0 && w.text[len(w.text)-1] == '\t' {
		w.text = w.text[:len(w.text)-1]
	}
	w.separate("\n")
}
