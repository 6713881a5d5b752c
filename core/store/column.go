package store

import (
	"bytes"
	"database/sql/driver"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Column adapts a Go value to a database column, for reading and writing.
type Column struct {
	value func() (driver.Value, error)
	scan  func(any) error
}

// Value implements driver.Valuer.
func (c Column) Value() (driver.Value, error) { return c.value() }

// Scan implements sql.Scanner.
func (c Column) Scan(src any) error { return c.scan(src) }

// Time keeps a time as Unix milliseconds.
func Time(t *time.Time) Column {
	return Column{
		value: func() (driver.Value, error) { return t.UnixMilli(), nil },
		scan: func(src any) error {
			millis, ok := src.(int64)
			if !ok {
				return fmt.Errorf("a time is stored as %T", src)
			}
			*t = time.UnixMilli(millis)
			return nil
		},
	}
}

// JSON keeps a value as JSON text. To read, pass a pointer.
func JSON(v any) Column {
	return Column{
		value: func() (driver.Value, error) {
			data, err := json.Marshal(v)
			return string(data), err
		},
		scan: func(src any) error {
			data, ok := src.(string)
			if !ok {
				return fmt.Errorf("JSON is stored as %T", src)
			}
			return json.Unmarshal([]byte(data), v)
		},
	}
}

// Packed keeps a big value as a compressed gob, which unlike JSON carries any
// bytes in a string. To read, pass a pointer.
func Packed(v any) Column {
	return Column{
		value: func() (driver.Value, error) {
			var data bytes.Buffer
			err := gob.NewEncoder(&data).Encode(v)
			return Compress(data.Bytes()), err
		},
		scan: func(src any) error {
			packed, _ := src.([]byte)
			data, err := Decompress(packed)
			if err != nil {
				return err
			}
			return gob.NewDecoder(bytes.NewReader(data)).Decode(v)
		},
	}
}

// Neither constructor can fail with these options. Both are made on first use,
// since most commands need neither.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(1<<17), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<30))
		return d
	})
)

// Compress returns data as Zstandard.
func Compress(data []byte) []byte { return encoder().EncodeAll(data, nil) }

// Decompress reverses Compress.
func Decompress(data []byte) ([]byte, error) { return decoder().DecodeAll(data, nil) }
