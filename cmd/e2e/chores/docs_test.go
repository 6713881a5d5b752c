package chores

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/core/capability"
	"delta/core/change/treetest"
	"delta/core/extension"
	"delta/core/sandbox"
)

func page(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(harness.Root(), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheManualNamesTheWholeAPI(t *testing.T) {
	manual, wanted := page(t, "extensions.md"), sandbox.EntryFields()
	for _, f := range capability.Functions() {
		wanted = append(append(wanted, f.Signature()), f.Needs...)
	}
	for _, name := range wanted {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/extensions.md lacks `%s`", name)
		}
	}
}

func TestTheManualsExtensionsRun(t *testing.T) {
	t.Parallel()
	type exchange struct{ goal, answer string }
	examples := map[string][]exchange{
		"gather_screenshots": {{"gather my screenshots", "Gathered 2 screenshots"}},
		"invoice_totals":     {{"list the invoice totals in ~/Bills", "No total in letter.pdf\nWrote totals.csv"}},
		"new_arrivals":       {{"what has arrived in ~/Bills?", "a, b.pdf\nletter.pdf\ntotals.csv"}, {"what has arrived in ~/Bills?", "Nothing new"}},
	}
	h := newHome(t)
	files := tree{"Desktop/Screenshot 1.png": "a", "Desktop/screenshot 2.JPG": "b", "Bills/a, b.pdf": pdf("Total: 12.50"), "Bills/letter.pdf": pdf("Hello")}
	treetest.Write(t, h.Dir, files)
	chore{files: files, modified: times{"Desktop/Screenshot 1.png": noon(2021, 6, 1), "Desktop/screenshot 2.JPG": noon(2022, 6, 1)}}.setTimes(t, h)

	for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(page(t, "extensions.md"), -1) {
		e, err := extension.Parse(block[1])
		if err != nil || examples[e.Name] == nil {
			t.Fatalf("this example is wrong, or has no test (%v):\n%s", err, block[1])
		}
		h.Write("example.star", block[1])
		h.Run(0, "ext", "add", "example.star")
		for _, step := range examples[e.Name] {
			if got := harness.JSON[api.Result](h, 0, "ask", "--yes", step.goal).Response; got != step.answer {
				t.Errorf("%s: got %q, want %q", step.goal, got, step.answer)
			}
		}
	}
	treetest.Same(t, treetest.Read(t, h.Path("Desktop")), tree{"Screenshots/2021/Screenshot 1.png": "a", "Screenshots/2022/screenshot 2.JPG": "b"})
	if got := treetest.Read(t, h.Path("Bills"))["totals.csv"]; got != "file,total\n\"a, b.pdf\",12.50\n" {
		t.Errorf("totals.csv holds %q", got)
	}
}
