package goal

import (
	"strings"
	"testing"

	"delta/core/capability/sample"
	"delta/core/llm/llmtest"
)

func TestTheModelSeesInsideDocuments(t *testing.T) {
	doc := sample.Doc{Text: "Lease\nThe rent is 900"}
	u := newUser(t, tree{"d/a.pdf": sample.PDF(doc), "d/b.docx": sample.Docx(doc), "d/scan.pdf": sample.PDF(sample.Doc{})})
	u.script("It is 900.", llmtest.Call("fs_search", args{"path": "~/d", "text": "RENT"}),
		llmtest.Call("fs_read", args{"path": "~/d/a.pdf"}), llmtest.Call("fs_read", args{"path": "~/d/scan.pdf"}))
	u.expect(u.ask("what is my rent?", yes), true, "900")
	results := u.toolResults()
	for i, wants := range [][]string{{"a.pdf:2: The rent is 900", "b.docx:2: The rent", "scan.pdf: it has no text"}, {doc.Text}, {"it has no text"}} {
		for _, want := range wants {
			if !strings.Contains(results[i], want) {
				t.Errorf("%q lacks %q", results[i], want)
			}
		}
	}
}
