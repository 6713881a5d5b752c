package document

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"delta/core/capability/sample"
)

type parts = map[string]string

func parse(file string, withText bool) Document {
	return Parse(strings.NewReader(file), int64(len(file)), withText)
}

var letter = sample.Doc{Text: "Dear Zoë & co\n(second) line", Title: "Tïtle ✓", Author: "Ann", Subject: "S", Keywords: "k, l",
	Created: time.Unix(1600000000, 0).UTC(), Modified: time.Unix(1700000000, 0).UTC()}

func TestTextAndMetadata(t *testing.T) {
	pdf := sample.PDF(letter)
	for kind, file := range (parts{"docx": sample.Docx(letter), "odt": sample.ODT(letter), "pdf": pdf,
		"pdf 2": strings.Replace(pdf, "1.4", "2.0", 1), "padded pdf": "\r\njunk" + pdf + strings.Repeat("\x00", 3000)}) {
		if got := parse(file, true); got.Text != letter.Text || got.Flaw != "" {
			t.Errorf("%s: %+v", kind, got)
		}
		want := Document{Title: letter.Title, Author: "Ann", Subject: "S", Keywords: "k, l", Created: letter.Created, Modified: letter.Modified, Pages: strings.Count(kind, "pdf")}
		if got := parse(file, false); got != want {
			t.Errorf("%s: %+v", kind, got)
		}
	}
}

// drawn is a page with a simple font S, a composite font C, one with no map N, and the forms X and Loop.
func drawn(content, toUnicode string) string {
	form := func(content string) string { return "<</Subtype/Form" + sample.Stream(content)[2:] }
	return sample.RawPDF("<</Pages 2 0 R>>", "<</Count 1/Kids[4 0 R]/Resources<</Font<</S 6 0 R/C 7 0 R/N<</Subtype/Type0>>>>/XObject<</X 9 0 R/Loop 10 0 R>>>>>>", "<<>>",
		"<</Contents[5 0 R]>>", sample.Stream("BT /S 10 Tf "+content+" ET"),
		"<</Encoding<</Differences[1/fi/uni0416/eacute]>>>>", "<</Subtype/Type0/ToUnicode 8 0 R/DescendantFonts[<</W[1[500 500]3 9 500]>>]>>",
		sample.Stream(toUnicode), form("BT /S 10 Tf 0 -50 Td (inside) Tj ET"), form("/Loop Do"))
}

const letterMap = "1 beginbfchar <0001> <0041> endbfchar 2 beginbfrange <0002> <0003> <0431> <0004> <0005> [<00660066> <d83dde00>] endbfrange"

var drawings = parts{
	"[(ke) 30 (rned) -300 (gap)] TJ":                                      "kerned gap",
	"(ab) Tj 10 0 Td (cd) Tj 20 0 Td (ef) Tj 0 -12 Td (g) Tj":             "abcd ef\ng",
	"12 TL (in-) Tj (voice A-) ' 0 0 (4) \"":                              "invoice A-\n4",
	"0 1 -1 0 0 0 Tm (up) Tj 10 0 Td (ward) Tj 0 -12 Td (x) Tj":           "upward\nx",
	`(\001x \2\003 \(a\) (b)) Tj % (c) Tj` + "\n":                         "fix Жé (a) (b)",
	"/C 10 Tf <0001 0002> Tj 10 0 Td <000300040005> Tj":                   "Aбвff😀",
	"(a) Tj BI /W 1 ID \x01(EI \xff\xfe<\nEI\n (b) Tj":                    "ab",
	"/Span <</Lang (en) /MCID 1>> BDC (a) Tj EMC q /X Do Q":               "a\ninside",
	"(a) Tj q 1 0 0 1 0 -90 cm Q (b) Tj 1 0 0 1 0 -90 cm /#53 9 Tf (c)Tj": "ab\nc",
}

func TestWordsAndLinesOfAPage(t *testing.T) {
	for content, want := range drawings {
		if got := parse(drawn(content, letterMap), true); got.Text != want || got.Flaw != "" {
			t.Errorf("%q gave %+v, want %q", content, got, want)
		}
	}
}

func TestOfficeText(t *testing.T) {
	for want, file := range map[string]parts{
		"head\nab\tc\nd": {"word/header1.xml": "<p><t>head</t></p>",
			"word/document.xml": "<b><p><pPr><tab/></pPr><t>a</t><delText>x</delText><t>b</t><tab/><t>c</t><br/><Fallback><t>d</t></Fallback><t>d</t></p></b>"},
		"two\nten": {"ppt/presentation.xml": "", "ppt/slides/slide10.xml": "<p><t>ten</t></p>", "ppt/slides/slide2.xml": "<p><t>two</t></p>"},
		"name\t1\ninline": {"xl/workbook.xml": "", "xl/sharedStrings.xml": "<s><si><t>x</t></si><si><t>na</t><t>me</t></si></s>",
			"xl/worksheets/sheet1.xml": `<s><row><c t="s"><v>1</v></c><c><f>A</f><v>1</v></c></row><row><c><is><t>inline</t></is></c></row></s>`},
		"a  b\nc\td": {"content.xml": `<b><h>a<s c="2"/><span>b</span></h> <table-row><table-cell><p>c</p></table-cell><table-cell><p>d</p></table-cell></table-row></b>`},
	} {
		if got := parse(sample.Zip(file), true); got.Text != want || got.Flaw != "" {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestFlawsAreNamed(t *testing.T) {
	for _, c := range []struct{ file, flaw string }{
		{drawn("/N 10 Tf <00010002> Tj", ""), "fonts"},
		{drawn("(a) Tj /Loop Do", ""), "1 of its pages"},
		{sample.RawPDF("<</Pages 2 0 R>>", "<</Count 1/Kids[2 0 R]>>", "<<>>"), "damaged"},
		{strings.Replace(sample.PDF(letter), "/Root", "/Encrypt<</Filter/Standard/V 5/Length 256>>/Root", 1), "encrypted"},
		{sample.Zip(parts{"content.xml": "?", "META-INF/manifest.xml": "<m><encryption-data/></m>"}), "encrypted"},
		{sample.Zip(parts{"word/document.xml": "<p><t>cut"}), "damaged"},
		{sample.Zip(parts{"word/document.xml": strings.Repeat("<t>"+strings.Repeat("x", 1<<20)+"</t>", 17)}), "first 16 MiB"},
	} {
		if got := parse(c.file, true); !strings.Contains(got.Flaw, c.flaw) || len(got.Text) > MaxText {
			t.Errorf("got %q, want %q", got.Flaw, c.flaw)
		}
	}
}

func TestPaddingIsNoPartOfAString(t *testing.T) {
	info := "<</Title<feff004100420043" + strings.Repeat("08", 8) + ">/Author(Zo\xeb" + strings.Repeat(`\015`, 13) + ")/CreationDate(D:20200102030405" + strings.Repeat("\x10", 16) + ")>>"
	if got := parse(sample.RawPDF("<</Pages 2 0 R>>", "<</Count 1>>", info), false); got.Title != "ABC" || got.Author != "Zoë" || got.Created.IsZero() {
		t.Errorf("%+v", got)
	}
}

func TestPDFDates(t *testing.T) {
	for value, want := range map[string]time.Time{
		"D:20200102030405+01'30'":   time.Date(2020, 1, 2, 1, 34, 5, 0, time.UTC),
		"D:20200102030405Z00'00'":   time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC),
		"2020-01-02T03:04:05-01:00": time.Date(2020, 1, 2, 4, 4, 5, 0, time.UTC),
		"D:20200102":                time.Date(2020, 1, 2, 0, 0, 0, 0, time.Local),
		"soon":                      {},
	} {
		if got := pdfTime(value); !got.Equal(want) {
			t.Errorf("%s gave %v", value, got)
		}
	}
}

func FuzzPage(f *testing.F) {
	for content := range drawings {
		f.Add(content, letterMap)
	}
	f.Fuzz(func(t *testing.T, content, toUnicode string) {
		// Damage is how a panic would show.
		got := parse(drawn(content, toUnicode), true)
		if !utf8.ValidString(got.Text) || (!strings.Contains(content, "Do") && (got.Flaw == errDamaged.Error() || strings.Contains(got.Flaw, "pages"))) {
			t.Fatalf("%+v", got)
		}
	})
}

func FuzzOffice(f *testing.F) {
	f.Add(`<row><c t="s"><v>0</v></c><table-cell><p><t>a</t><s c="3"/></p></table-cell><created>2020-01-02</created></row>`)
	f.Fuzz(func(t *testing.T, part string) {
		for _, file := range []parts{{"content.xml": part, "meta.xml": part}, {"word/document.xml": part}, {"xl/workbook.xml": "", "xl/worksheets/a.xml": part}} {
			zipped, out := sample.Zip(file), new(writer)
			// Unguarded, so that a panic fails.
			_ = readOffice(strings.NewReader(zipped), int64(len(zipped)), new(Document), nil)
			_ = readOffice(strings.NewReader(zipped), int64(len(zipped)), new(Document), out)
			if len(out.text) > 80*len(part) {
				t.Fatalf("%d bytes of text", len(out.text))
			}
		}
	})
}
