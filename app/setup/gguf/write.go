package gguf

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/x448/float16"
)

// The numbers of the GGUF format, version 3.
const (
	version   = 3
	alignment = 32

	uint32Value  uint32 = 4
	int32Value   uint32 = 5
	float32Value uint32 = 6
	boolValue    uint32 = 7
	stringValue  uint32 = 8
	arrayValue   uint32 = 9

	f32Tensor uint32 = 0
	q8Tensor  uint32 = 8
	// A Q8_0 block is a 16-bit scale and this many signed bytes.
	blockValues = 32
)

// field is one entry of a file's metadata.
type field struct {
	key   string
	value any
}

// encoded is the bytes of a header.
type encoded []byte

// put appends strings and values of fixed size.
func (e *encoded) put(values ...any) {
	for _, value := range values {
		if s, ok := value.(string); ok {
			*e = append(binary.LittleEndian.AppendUint64(*e, uint64(len(s))), s...)
		} else {
			*e, _ = binary.Append(*e, binary.LittleEndian, value) // fails only for a type of no fixed size
		}
	}
}

func (e *encoded) putField(f field) {
	e.put(f.key)
	switch v := f.value.(type) {
	case uint32:
		e.put(uint32Value, v)
	case float32:
		e.put(float32Value, v)
	case bool:
		e.put(boolValue, v)
	case string:
		e.put(stringValue, v)
	case []int32:
		e.put(arrayValue, int32Value, uint64(len(v)), v)
	case []string:
		e.put(arrayValue, stringValue, uint64(len(v)))
		for _, s := range v {
			e.put(s)
		}
	default:
		panic(fmt.Sprintf("gguf: %s has the type %T", f.key, v))
	}
}

func padding(size int64) []byte { return make([]byte, (alignment-size%alignment)%alignment) }

// form returns the tensor's type and length in the file.
func (t tensor) form() (kind uint32, size int64) {
	values := t.rows() * t.columns()
	if len(t.Shape) == 2 && t.columns()%blockValues == 0 {
		return q8Tensor, values / blockValues * (2 + blockValues)
	}
	return f32Tensor, 4 * values
}

func write(ctx context.Context, w io.Writer, metadata []field, tensors []tensor) error {
	header := encoded("GGUF")
	header.put(uint32(version), uint64(len(tensors)), uint64(len(metadata)))
	for _, f := range metadata {
		header.putField(f)
	}
	var offset int64
	for _, t := range tensors {
		kind, size := t.form()
		shape := slices.Clone(t.Shape)
		slices.Reverse(shape)
		header.put(t.name, uint32(len(shape)), shape, kind, offset)
		offset += size + int64(len(padding(size)))
	}
	if _, err := w.Write(append(header, padding(int64(len(header)))...)); err != nil {
		return err
	}
	for _, t := range tensors {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.write(w); err != nil {
			return err
		}
	}
	return nil
}

func (t tensor) write(w io.Writer) error {
	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	kind, size := t.form()
	raw, values := make([]byte, t.columns()*t.valueSize()), make([]float32, t.columns())
	var out encoded
	for row := range t.rows() {
		if _, err := file.ReadAt(raw, t.Span[0]+t.sourceRow(row)*int64(len(raw))); err != nil {
			return err
		}
		t.decode(raw, values)
		if out = out[:0]; kind == q8Tensor {
			out = appendQ8(out, values)
		} else {
			out.put(values)
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
	}
	_, err = w.Write(padding(size))
	return err
}

func appendQ8(out []byte, values []float32) []byte {
	for block := range slices.Chunk(values, blockValues) {
		var largest, inverse float32
		for _, v := range block {
			largest = max(largest, v, -v)
		}
		scale := largest / math.MaxInt8
		if scale != 0 {
			inverse = 1 / scale
		}
		out = binary.LittleEndian.AppendUint16(out, float16.Fromfloat32(scale).Bits())
		for _, v := range block {
			out = append(out, byte(int8(math.Round(float64(v*inverse)))))
		}
	}
	return out
}
