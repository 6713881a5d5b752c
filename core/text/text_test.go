package text

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShowing(t *testing.T) {
	t.Setenv("HOME", "/home/ann/")
	for name, table := range map[string]struct {
		show func(string) string
		rows [][2]string
	}{
		"Line": {Line, [][2]string{
			{"résumé 日本語 👩‍👩‍👧.txt", "résumé 日本語 👩‍👩‍👧.txt"},
			{"a\nb\tc\r", `a\nb\tc\r`},
			{"\x1b[2J\x7f", `\x1b[2J\x7f`},
			{"\u009b2J", `\u009b2J`},
			{"gpj.\u202eexe", `gpj.\u202eexe`},
			{"a\u2028b", `a\u2028b`},
			{"caf\xe9", `caf\xe9`},
		}},
		"Block": {Block, [][2]string{{"a\r\n\tb\n", "a\n\tb\n"}, {"safe\rforged\a", `safe\rforged\a`}}},
		"Name": {Name, [][2]string{
			{"-rf two words", "-rf two words"},
			{"a → b", `"a → b"`},
			{"a  (note)", `"a  (note)"`},
			{"a ", `"a "`},
			{"a\nb", `"a\nb"`},
			{`a"\n`, `"a\"\\n"`},
		}},
		"Path": {Path, [][2]string{{"/home/ann", "~"}, {"/home/ann/a", "~/a"}, {"/home/anna/a", "/home/anna/a"}}},
		"Sentence": {Sentence, [][2]string{
			{" ", ""},
			{"élan is gone", "Élan is gone."},
			{"delta.db is full", "delta.db is full."},
			{"is it?", "Is it?"},
			{"\xff is odd", "\xff is odd."},
		}},
		"Clip": {func(s string) string { return Clip(s, 4) }, [][2]string{{"abcd", "abcd"}, {"abcde", "abcd"}, {"日本語", "日"}}},
	} {
		for _, row := range table.rows {
			if got := table.show(row[0]); got != row[1] {
				t.Errorf("%s(%q) = %q, want %q", name, row[0], got, row[1])
			}
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 files", 1: "1 file", 999: "999 files", 1000: "1,000 files", 1234567: "1,234,567 files"} {
		if got := Count(n, "file"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestFromFileReadsWhatEditorsSave(t *testing.T) {
	for _, saved := range []string{
		"AB=c\né", "AB=c\r\né", "AB=c\ré", "\xef\xbb\xbfAB=c\né",
		"\xff\xfeA\x00B\x00=\x00c\x00\r\x00\n\x00\xe9\x00", "A\x00B\x00=\x00c\x00\n\x00\xe9\x00",
		"\xfe\xff\x00A\x00B\x00=\x00c\x00\n\x00\xe9", "\x00A\x00B\x00=\x00c\x00\n\x00\xe9",
	} {
		if got := FromFile([]byte(saved)); got != "AB=c\né" {
			t.Errorf("FromFile(%q) = %q", saved, got)
		}
	}
}

func addHardNames(f *testing.F) {
	for _, name := range []string{"", "plain", "caf\xe9", "\ufffd", "\ufffde9", "\xef\xbf", "\xed\xa0\x80", "a\nb\x1b\u202e", `"a\n"`, "\ufffd+f"} {
		f.Add(name)
	}
}

func FuzzEncodeSurvivesJSON(f *testing.F) {
	addHardNames(f)
	f.Fuzz(func(t *testing.T, name string) {
		Decode(name) // it takes anything, since a model may write the name
		data, err := json.Marshal(Encode(name))
		var back string
		if err != nil || json.Unmarshal(data, &back) != nil || Decode(back) != name {
			t.Fatalf("%q came back as %q", name, Decode(back))
		}
	})
}

func FuzzNameIsOneSafeLine(f *testing.F) {
	addHardNames(f)
	f.Fuzz(func(t *testing.T, name string) {
		for _, shown := range []string{Line(name), Name(name), strings.NewReplacer("\n", "", "\t", "").Replace(Block(name))} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unsafe) {
				t.Fatalf("%q is shown as %q", name, shown)
			}
		}
		if shown := Name(name); shown != name && Name(shown) == shown {
			t.Fatalf("a file named %q would pose as %q", shown, name)
		}
	})
}
