package engine

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"strings"
)

var errNotGGUF = errors.New("it is not a whole GGUF file")

// trainedWindow returns the context length that a GGUF file states, or zero if it states none.
func trainedWindow(path string) (int, error) {
	if info, err := os.Stat(path); err != nil {
		return 0, err
	} else if !info.Mode().IsRegular() {
		return 0, errNotGGUF
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return readWindow(file)
}

// The types of a GGUF value that matter here.
const (
	uint32Value = 4
	stringValue = 8
	arrayValue  = 9
	uint64Value = 10
)

func readWindow(r io.Reader) (int, error) {
	const longestKey = 1<<16 - 1
	h := &header{r: bufio.NewReader(r)}
	if string(h.bytes(4)) != "GGUF" {
		return 0, errNotGGUF
	}
	h.bytes(4 + 8) // the version, and the count of tensors
	for fields := h.uint64(); fields > 0 && !h.broken; fields-- {
		key, kind := string(h.bytes(min(h.uint64(), longestKey))), h.uint32()
		_, name, _ := strings.Cut(key, ".")
		var window uint64
		switch {
		case name == "context_length" && kind == uint32Value:
			window = uint64(h.uint32())
		case name == "context_length" && kind == uint64Value:
			window = h.uint64()
		case kind == arrayValue:
			item := h.uint32()
			for n := h.uint64(); n > 0 && !h.broken; n-- {
				h.skip(item)
			}
		default:
			h.skip(kind)
		}
		if window > 0 && !h.broken {
			return int(min(window, math.MaxInt32)), nil
		}
	}
	if h.broken {
		return 0, errNotGGUF
	}
	return 0, nil
}

// header reads on after a fault, which it remembers.
type header struct {
	r      *bufio.Reader
	broken bool
}

func (h *header) bytes(n uint64) []byte {
	data := make([]byte, n)
	if _, err := io.ReadFull(h.r, data); err != nil {
		h.broken = true
	}
	return data
}

func (h *header) uint32() uint32 { return binary.LittleEndian.Uint32(h.bytes(4)) }

func (h *header) uint64() uint64 { return binary.LittleEndian.Uint64(h.bytes(8)) }

func (h *header) skip(kind uint32) {
	sizes := [...]uint64{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8}
	if kind == arrayValue || kind >= uint32(len(sizes)) { // llama.cpp takes no array of arrays either
		h.broken = true
		return
	}
	size := sizes[kind]
	if kind == stringValue {
		size = h.uint64()
	}
	if _, err := h.r.Discard(int(min(size, math.MaxInt32))); err != nil {
		h.broken = true
	}
}
