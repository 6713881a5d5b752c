package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"delta/app/client"
)

const hostile = "a\x1b[2J\r\u009b\u202e\x7f"

func wantNoControlCodes(t *testing.T, shown string) {
	t.Helper()
	if shown != client.Block(shown) {
		t.Errorf("control codes got through: %q", shown)
	}
}

func TestALongPreviewIsSummedUp(t *testing.T) {
	p := client.Preview{Summary: "Move 1,200 files", Total: 1200}
	for i := range p.Total {
		p.Changes = append(p.Changes, client.Change{Op: "move", Path: fmt.Sprint("/a/", i), To: fmt.Sprint("/b/", i)})
	}
	for i := range shortGroups + 1 {
		p.Groups = append(p.Groups, fmt.Sprint("group ", i))
	}
	var short, whole strings.Builder
	cut := writePreview(&short, p, false)
	for _, want := range []string{"Move 1,200 files\n  group 0\n", "… and 1 smaller group\n", "  move   /a/0 → /b/0\n", "… and 1,192 more changes\n"} {
		if !cut || !strings.Contains(short.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &short)
		}
	}
	if cut := writePreview(&whole, p, true); cut || strings.Count(whole.String(), "\n  move ") != p.Total {
		t.Errorf("the whole preview has %d lines", strings.Count(whole.String(), "\n"))
	}
}

func TestALongDiffSaysThatItIsCut(t *testing.T) {
	p := client.Preview{Changes: []client.Change{{Op: "write", Path: "/a", Diff: strings.Repeat("+line\n", shortDiff+2)}}}
	var shown strings.Builder
	if cut := writePreview(&shown, p, false); !cut || !strings.HasSuffix(shown.String(), "│ +line\n    … and 2 more lines\n") {
		t.Errorf("got:\n%s", &shown)
	}
}

func TestNothingForgesALineOfAQuestion(t *testing.T) {
	forged := hostile + "\n  delete /forged"
	var shown strings.Builder
	writeQuestion(&shown, client.Question{Reasons: []string{forged}, Preview: client.Preview{
		Summary: hostile, Total: 99, Groups: []string{forged},
		Changes: []client.Change{{Op: "write", Path: forged, To: forged, Note: forged, Diff: forged}},
	}}, false)
	wantNoControlCodes(t, shown.String())
	if strings.Contains(shown.String(), "\n  delete") || !strings.HasSuffix(shown.String(), "This can't be undone.\n") {
		t.Errorf("got:\n%s", &shown)
	}
}

func TestJSONHasNoRawControlCodes(t *testing.T) {
	var out strings.Builder
	var back string
	if err := writeJSON(&out, hostile+"é😀"); err != nil || json.Unmarshal([]byte(out.String()), &back) != nil || back != hostile+"é😀" {
		t.Errorf("got %q, %v", &out, err)
	}
	wantNoControlCodes(t, out.String())
}

func TestLiveKeepsTheAnswerStepsAndBarApart(t *testing.T) {
	var screen strings.Builder
	l := &live{tokens: &screen, steps: &screen}
	for _, e := range []client.Event{
		{Type: client.EventToken, Text: "Let me \x1b"},
		{Type: client.EventStep, Text: "List\a"},
		{Type: client.EventProgress},
		{Type: client.EventProgress, Done: 1, Total: 2},
		{Type: "from a newer daemon", Text: "ignored"},
		{Type: client.EventToken, Text: "Done"},
	} {
		l.show(e)
	}
	l.settle()
	want := "Let me \\x1b\n· List\\a\n\r" + strings.Repeat("█", 12) + strings.Repeat("░", 12) + " 1 of 2\r" + strings.Repeat(" ", 31) + "\rDone\n"
	if screen.String() != want {
		t.Errorf("got  %q\nwant %q", &screen, want)
	}
}

func TestShellTellsCommandsFromGoals(t *testing.T) {
	const id = "019b76da-a800-7000-8000-000000000000"
	for line, want := range map[string][2]string{
		"Undo": {"undo"}, "/help": {"help"}, "undo " + id: {"undo", id}, "undo that": {}, "history of Rome": {}, "": {},
	} {
		if word, got := parseShellLine(line); [2]string{word, got} != want {
			t.Errorf("%q: got %q, %q", line, word, got)
		}
	}
}
