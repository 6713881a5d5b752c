package gguf

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/x448/float16"
)

// weights is one tensor of a safetensors file.
type weights struct {
	Type  string   `json:"dtype"`
	Shape []int64  `json:"shape"`
	Span  [2]int64 `json:"data_offsets"` // from the start of the file, once it is read
	path  string
}

func readWeights(dir string) (map[string]weights, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := map[string]weights{}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".safetensors") && !strings.HasPrefix(name, ".") {
			if err := readShard(filepath.Join(dir, name), all); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func readShard(path string, all map[string]weights) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header, err := parseHeader(file, info.Size())
	if err != nil {
		return damaged(filepath.Base(path), err.Error())
	}
	for name, w := range header {
		if w.valueSize() == 0 {
			return unsupported("weights of type " + w.Type)
		}
		w.path = path
		all[name] = w
	}
	return nil
}

// parseHeader returns only tensors that lie within the file and are as long as their shape says.
func parseHeader(file io.Reader, size int64) (map[string]weights, error) {
	const longest = 100 << 20 // the format's own limit
	var length int64
	if binary.Read(file, binary.LittleEndian, &length) != nil || length < 0 || length > min(longest, size-8) {
		return nil, errors.New("it has no header")
	}
	var header map[string]weights
	if json.NewDecoder(io.LimitReader(file, length)).Decode(&header) != nil {
		return nil, errors.New("its header can't be read")
	}
	delete(header, "__metadata__")
	start := 8 + length
	for name, w := range header {
		if w.Span[0] < 0 || w.Span[1] < w.Span[0] || w.Span[1] > size-start {
			return nil, errors.New("it is cut short")
		}
		if w.valueSize() != 0 && !w.fillsSpan() {
			return nil, fmt.Errorf("%s has the wrong length", name)
		}
		w.Span = [2]int64{start + w.Span[0], start + w.Span[1]}
		header[name] = w
	}
	return header, nil
}

// fillsSpan divides, since a product of the dimensions could overflow.
func (w weights) fillsSpan() bool {
	rest := w.Span[1] - w.Span[0]
	for _, n := range w.Shape {
		if n <= 0 || rest%n != 0 {
			return false
		}
		rest /= n
	}
	return rest == w.valueSize()
}

// valueSize is zero for a type that can't be read.
func (w weights) valueSize() int64 {
	switch w.Type {
	case "F32":
		return 4
	case "F16", "BF16":
		return 2
	}
	return 0
}

func (w weights) columns() int64 { return w.Shape[len(w.Shape)-1] }

func (w weights) rows() int64 { return (w.Span[1] - w.Span[0]) / w.valueSize() / w.columns() }

func (w weights) decode(raw []byte, values []float32) {
	switch w.Type {
	case "F32":
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case "F16":
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(raw[2*i:])).Float32()
		}
	case "BF16":
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
	}
}
