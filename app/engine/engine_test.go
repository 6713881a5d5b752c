package engine

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

// gguf writes a header of so many fields, from strings and values of fixed size.
func gguf(fields uint64, values ...any) []byte {
	data := []byte("GGUF")
	for _, value := range append([]any{uint32(3), uint64(0), fields}, values...) {
		if s, ok := value.(string); ok {
			data = append(binary.LittleEndian.AppendUint64(data, uint64(len(s))), s...)
		} else {
			data, _ = binary.Append(data, binary.LittleEndian, value)
		}
	}
	return data
}

func sampleHeader() []byte {
	return gguf(5, "general.name", uint32(stringValue), "m", "general.tags", uint32(arrayValue), uint32(stringValue), uint64(2), "a", "bc",
		"general.flag", uint32(7), true, "m.rope.scaling.original_context_length", uint32(uint32Value), uint32(512),
		"m.context_length", uint32(uint32Value), uint32(4096))
}

func TestReadWindow(t *testing.T) {
	whole := sampleHeader()
	for want, data := range map[int][]byte{4096: whole, 2048: gguf(1, "m.context_length", uint32(uint64Value), uint64(2048)), 0: gguf(0)} {
		if got, err := readWindow(bytes.NewReader(data)); got != want || err != nil {
			t.Errorf("got %d, %v; want %d", got, err, want)
		}
	}
	for n := range len(whole) {
		if got, err := readWindow(bytes.NewReader(whole[:n])); err == nil {
			t.Errorf("cut at %d, it read %d", n, got)
		}
	}
}

func FuzzReadWindow(f *testing.F) {
	f.Add(sampleHeader())
	f.Add(gguf(1<<60, "a", uint32(arrayValue), uint32(arrayValue), uint64(1<<60)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if window, err := readWindow(bytes.NewReader(data)); window < 0 || (err != nil && window != 0) {
			t.Errorf("got %d, %v", window, err)
		}
	})
}

func TestParseFeatures(t *testing.T) {
	for log, want := range map[string][]string{
		"a\n0.00.006 I system_info: n_threads = 1 (n_threads_batch = 1) / 2 | CPU : SSE3 = 1 | OPENMP = 1 | \nAVX = 1": {"SSE3", "OPENMP"},
		"system info: n_threads = 8\nsystem_info: n_threads = 8 / 16 | AVX = 1 | AVX2 = 0 | AVX512_VNNI = 1 |":         {"AVX", "AVX512_VNNI"},
		"usage: llama-server": nil,
	} {
		if got := parseFeatures(log); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", log, got)
		}
	}
}

func TestSummarizeKeepsTheCauseAndTheEndOnOneSafeLine(t *testing.T) {
	got := summarize("0.1 I start\n0.2 E no  memory\n0.3 E so it failed\n\n0.4 I \x1b[1mbye\n" + strings.Repeat("x", 900))
	if want := `its log says: no memory | \x1b[1mbye | ` + strings.Repeat("x", 200); got != want {
		t.Errorf("got %q", got)
	}
}
