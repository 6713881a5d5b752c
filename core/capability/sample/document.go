// Package sample makes small documents and pictures for tests. Each maker
// returns the file's bytes as a string, ready for treetest.Write.
package sample

import (
	"archive/zip"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

// Doc is what a document says. Fields that are zero are left out of the file.
type Doc struct {
	// Text has "\n" between lines and "\f" between pages. A PDF takes Windows-1252 only.
	Text                             string
	Title, Author, Subject, Keywords string
	Created, Modified                time.Time
}

// PDF makes a PDF. With no Text, it is like a scan with no text layer.
func PDF(d Doc) string {
	pages := strings.Split(d.Text, "\f")
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", pdfInfo(d), "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"}
	var kids string
	for _, page := range pages {
		content := "BT /F1 12 Tf 14 TL 72 720 Td\n"
		for line := range strings.Lines(page) {
			content += fmt.Sprintf("<%x> Tj T*\n", must(charmap.Windows1252.NewEncoder().String(strings.TrimSuffix(line, "\n"))))
		}
		objects = append(objects, Stream(content+"ET"),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 4 0 R>>>>/Contents %d 0 R>>", len(objects)+1))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	return RawPDF(objects...)
}

// Stream writes a PDF stream object.
func Stream(content string) string {
	return fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content)
}

// RawPDF numbers objects from 1. The first is the catalog, and the third the metadata.
func RawPDF(objects ...string) string {
	body, table := "%PDF-1.4\n", "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %d\n%strailer\n<</Size %[2]d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%[4]d\n%%%%EOF\n", body, len(objects)+1, table, len(body))
}

func pdfInfo(d Doc) string {
	return "<<" + d.fields([6]string{"Title", "Author", "Subject", "Keywords", "CreationDate", "ModDate"}, "D:20060102150405Z", func(name, value string) string {
		var digits string
		for _, unit := range utf16.Encode([]rune(value)) {
			digits += fmt.Sprintf("%04x", unit)
		}
		return "/" + name + "<feff" + digits + ">"
	}) + ">>"
}

// fields writes the metadata that is set, under a format's names for it.
func (d Doc) fields(names [6]string, layout string, write func(name, value string) string) (out string) {
	date := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(layout)
	}
	for i, value := range []string{d.Title, d.Author, d.Subject, d.Keywords, date(d.Created), date(d.Modified)} {
		if value != "" {
			out += write(names[i], value)
		}
	}
	return out
}

func element(name, value string) string {
	return "<" + name + ">" + html.EscapeString(value) + "</" + name + ">"
}

func (d Doc) paragraphs(write func(line string) string) (out string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(d.Text, "\f", "\n"), "\n") {
		out += write(line)
	}
	return out
}

const (
	ooxml      = "http://schemas.openxmlformats.org/"
	dublinCore = ` xmlns:dc="http://purl.org/dc/elements/1.1/"`
)

// Docx makes a Word document.
func Docx(d Doc) string {
	return Zip(map[string]string{
		"[Content_Types].xml": `<Types xmlns="` + ooxml + `package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/>` +
			`<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/></Types>`,
		"_rels/.rels": `<Relationships xmlns="` + ooxml + `package/2006/relationships">` +
			`<Relationship Id="r1" Type="` + ooxml + `officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>` +
			`<Relationship Id="r2" Type="` + ooxml + `package/2006/relationships/metadata/core-properties" Target="docProps/core.xml"/></Relationships>`,
		"word/document.xml": `<w:document xmlns:w="` + ooxml + `wordprocessingml/2006/main"><w:body>` +
			d.paragraphs(func(line string) string { return "<w:p><w:r>" + element("w:t", line) + "</w:r></w:p>" }) + "</w:body></w:document>",
		"docProps/core.xml": `<cp:coreProperties xmlns:cp="` + ooxml + `package/2006/metadata/core-properties" xmlns:dcterms="http://purl.org/dc/terms/"` + dublinCore + ">" +
			d.fields([6]string{"dc:title", "dc:creator", "dc:subject", "cp:keywords", "dcterms:created", "dcterms:modified"}, time.RFC3339, element) + "</cp:coreProperties>",
	})
}

// ODT makes an OpenDocument text.
func ODT(d Doc) string {
	const kind, urn = "application/vnd.oasis.opendocument.text", "urn:oasis:names:tc:opendocument:xmlns:"
	const spaces = ` xmlns:office="` + urn + `office:1.0" xmlns:text="` + urn + `text:1.0" xmlns:meta="` + urn + `meta:1.0"` + dublinCore + ">"
	return Zip(map[string]string{
		"mimetype": kind,
		"META-INF/manifest.xml": `<m:manifest xmlns:m="` + urn + `manifest:1.0"><m:file-entry m:full-path="/" m:media-type="` + kind + `"/>` +
			`<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/><m:file-entry m:full-path="meta.xml" m:media-type="text/xml"/></m:manifest>`,
		"content.xml": "<office:document-content" + spaces + "<office:body><office:text>" +
			d.paragraphs(func(line string) string { return element("text:p", line) }) + "</office:text></office:body></office:document-content>",
		"meta.xml": "<office:document-meta" + spaces + "<office:meta>" +
			d.fields([6]string{"dc:title", "meta:initial-creator", "dc:subject", "meta:keyword", "meta:creation-date", "dc:date"}, time.RFC3339, element) + "</office:meta></office:document-meta>",
	})
}

// Zip makes a zip archive of files, by their names.
func Zip(files map[string]string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(must(archive.Create(name)).Write([]byte(files[name])))
	}
	must(0, archive.Close())
	return out.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
