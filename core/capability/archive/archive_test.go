package archive

import (
	"io"
	"os"
	"strings"
	"testing"

	"delta/core/capability/sample"
)

func contents(file string) (all string, err error) {
	err = Walk(io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), func(m Member) error {
		data, err := io.ReadAll(io.LimitReader(m.Content, 1<<20))
		all += m.Name + "=" + string(data)
		return err
	})
	return all, err
}

// The files in testdata hold one a.txt, packed by GNU tar. greedy.xz asks for a 256 MiB dictionary.
func testdata(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var kinds = []string{"gz", "bz2", "xz", "zst"}

func TestEachCompressionWholeAndCutShort(t *testing.T) {
	for _, kind := range kinds {
		file := testdata(t, "hello.tar."+kind)
		if got, err := contents(file); got != "a.txt=hello" || err != nil {
			t.Errorf("%s: %q, %v", kind, got, err)
		}
		for _, length := range []int{0, 10, len(file) / 2, len(file) - 2} {
			if got, err := contents(file[:length]); err == nil {
				t.Errorf("%s cut to %d: %q", kind, length, got)
			}
		}
	}
}

func TestAHeaderCannotAskForMuchMemory(t *testing.T) {
	if got, err := contents(testdata(t, "greedy.xz")); err == nil || !strings.Contains(err.Error(), "dictionary") {
		t.Errorf("%q, %v", got, err)
	}
}

func TestNamesFromDOS(t *testing.T) {
	if got, err := contents(sample.Zip(map[string]string{"dir\\caf\x82": "x"})); got != "dir/café=x" || err != nil {
		t.Errorf("%q, %v", got, err)
	}
}

// It runs in Delta's own process, so it must never panic.
func FuzzWalk(f *testing.F) {
	f.Add(sample.Zip(map[string]string{"a/b": "c"}))
	for _, kind := range kinds {
		f.Add(testdata(f, "hello.tar."+kind))
	}
	f.Fuzz(func(t *testing.T, file string) {
		if got, err := contents(file); err == nil && len(file) < 10 {
			t.Errorf("%q passed for an archive of %q", file, got)
		}
	})
}
