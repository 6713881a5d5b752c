package sandbox

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"delta/core/capability/document"
	"delta/core/capability/sample"
	"delta/core/change/treetest"
)

var invoice = sample.Doc{Text: "Invoice 7\nFor Zoë\fThanks", Title: "Rechnung", Author: "Ann", Created: time.Unix(1600000000, 0)}

func TestTextInfoAndSearchSeeInsideDocuments(t *testing.T) {
	h := newHome(t, tree{"d/a.pdf": sample.PDF(invoice), "d/b.docx": sample.Docx(invoice), "d/c.odt": sample.ODT(invoice),
		"d/unnamed": sample.PDF(invoice), "d/e.txt": "plain\r\n", "d/f.jpg": sample.JPEG(sample.Photo{})})
	for name, pages := range (tree{"a.pdf": "2", "b.docx": "None", "c.odt": "None", "unnamed": "2"}) {
		h.gives("Invoice 7\nFor Zoë\nThanks", "return fs.text('~/d/"+name+"')")
		h.gives(`("Rechnung", "Ann", None, None, 1600000000, None, `+pages+")", "i = fs.info('~/d/"+name+"')",
			"return i.title, i['author'], i.subject, i.keywords, i.created, i.modified, i.pages")
	}
	h.gives("plain\r\n", "return fs.text('~/d/e.txt')")
	h.gives("a.pdf\nb.docx\nc.odt\nunnamed", "return [f.name for f in fs.search('~/d', 'for ZOË')]")
	h.skipped()
}

func TestWhatCannotBeReadGivesNoneAndIsListed(t *testing.T) {
	h := newHome(t, tree{"d/cut.pdf": sample.PDF(invoice)[:300], "d/empty.docx": "", "d/locked.xlsx": "\xd0\xcf\x11\xe0....",
		"d/picture.jpg": sample.JPEG(sample.Photo{}), "d/scan.pdf": sample.PDF(sample.Doc{})})
	h.gives("True", "return [fs.text(f) for f in fs.list('~/d')] == [None] * 5")
	h.skipped("cut.pdf: it is damaged", "empty.docx: it is damaged", "locked.xlsx: it is encrypted", "picture.jpg: it is not text", "scan.pdf: it has no text")
	h.gives("0", "return len(fs.search('~/d', 'invoice'))")
	h.skipped("cut.pdf", "empty.docx", "locked.xlsx", "scan.pdf")
	h.gives("(1, None, None)", "return fs.info('~/d/scan.pdf').pages, fs.info('~/d/cut.pdf'), fs.info('~/d/gone.pdf')")
	h.skipped("cut.pdf: it is damaged", "gone.pdf does not exist")
}

func TestAWorkerKnowsTheLocalZone(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	h := newHome(t, tree{"a.pdf": sample.RawPDF("<</Pages 2 0 R>>", "<</Count 1>>", "<</CreationDate(D:19700101100000)>>")})
	h.gives("3600", "return fs.info('~/a.pdf').created")
}

func TestADocumentThatNeverEndsIsSkippedAndTheSearchGoesOn(t *testing.T) {
	// Each level of pages holds the next one twice.
	objects := []string{"<</Pages 4 0 R>>", "null", "<<>>"}
	for n := 5; n < 35; n++ {
		objects = append(objects, fmt.Sprintf("<</Count 2/Kids[%d 0 R %[1]d 0 R]>>", n))
	}
	h := newHome(t, tree{"d/endless.pdf": sample.RawPDF(objects...), "d/good.pdf": sample.PDF(invoice)})
	h.Limits.CPU = time.Second
	h.newGoal()
	h.gives("~/d/good.pdf", "return fs.search('~/d', 'invoice')")
	h.skipped("endless.pdf: it was stopped at its CPU limit")
}

type countingParser struct {
	Sandbox
	parsed int
}

func (p *countingParser) Parse(ctx context.Context, file *os.File, withText bool) (document.Document, error) {
	p.parsed++
	return p.Sandbox.Parse(ctx, file, withText)
}

func TestCachedTextIsPrivateFreshAndBehindTheGate(t *testing.T) {
	h := newHome(t, tree{"a.pdf": sample.PDF(sample.Doc{Text: "one"})})
	parser := &countingParser{Sandbox: h.Sandbox}
	read := func(want string, parsed int) {
		t.Helper()
		h.newGoal()
		h.session.Documents.Parser = parser
		if h.gives(want, "return fs.text('~/a.pdf')"); parser.parsed != parsed {
			t.Errorf("parsed %d times, want %d", parser.parsed, parsed)
		}
	}
	read("one", 1)
	read("one", 1)

	was, err := os.Stat(h.dir + "/a.pdf")
	must(t, err)
	must(t, os.WriteFile(h.dir+"/a.pdf", []byte(sample.PDF(sample.Doc{Text: "two"})), 0o644))
	must(t, os.Chtimes(h.dir+"/a.pdf", time.Time{}, was.ModTime()))
	read("two", 2)

	cache := h.session.Documents.Cache
	entries, err := os.ReadDir(cache)
	if must(t, err); len(entries) != 1 {
		t.Fatalf("the cache holds %v", entries)
	}
	entry := cache + "/" + entries[0].Name()
	for _, path := range []string{cache, entry} {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	must(t, os.WriteFile(entry, []byte("{torn"), 0o600))
	read("two", 3)

	treetest.Write(t, h.dir, tree{".delta/policies/no.star": denyAll("fs.read")})
	h.newGoal()
	h.fails("not today", "return fs.text('~/a.pdf')")
}

func denyAll(action string) string {
	return "META = {'name': 'no', 'actions': ['" + action + "'], 'may': ['deny']}\ndef evaluate(intent, evidence):\n    return deny('not today')\n"
}

func TestExif(t *testing.T) {
	taken := time.Date(2021, 7, 4, 23, 30, 5, 0, time.Local)
	h := newHome(t, tree{"a.heic": sample.HEIC(sample.Photo{Taken: taken, Model: "R5", Lat: 1.5, Lon: -2.25}), "bare.jpg": sample.JPEG(sample.Photo{}), "cut.jpg": sample.JPEG(sample.Photo{})[:30]})
	h.gives(fmt.Sprintf(`(%d, None, "R5", 1.5, -2.25)`, taken.Unix()), "e = fs.exif('~/a.heic')", "return e.taken, e.make, e.model, e.lat, e.lon")
	h.gives("(None, None)", "return fs.exif('~/bare.jpg'), fs.exif('~/cut.jpg')")
	h.skipped("cut.jpg: the picture is damaged")
}

// BenchmarkSearch compares a first search of 100 ten-page PDFs with a second.
func BenchmarkSearch(b *testing.B) {
	files, pages := tree{}, strings.Repeat(strings.Repeat("Some ordinary words that fill a line of an ordinary page\n", 45)+"\f", 10)
	for i := range 100 {
		files[fmt.Sprintf("d/%d.pdf", i)] = sample.PDF(sample.Doc{Text: fmt.Sprint(pages, "number ", i, ".")})
	}
	h := newHome(b, files)
	var took [2]time.Duration
	for b.Loop() {
		must(b, os.RemoveAll(h.session.Documents.Cache))
		for i := range took {
			h.newGoal()
			start := time.Now()
			h.gives("~/d/42.pdf", "return fs.search('~/d', 'number 42.')")
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[0])/float64(took[1]), "first/second")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/second-search")
}
