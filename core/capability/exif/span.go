package exif

import "io"

// maxReads bounds the work on one file.
const maxReads = 200_000

// source is a file that remembers whether something it promised was not there.
type source struct {
	file    io.ReaderAt
	reads   int
	damaged bool
}

// span is a part of a source. A read outside it gives zeros and marks the source damaged.
type span struct {
	*source
	start, size int64
}

func (s span) holds(at, n int64) bool { return at >= 0 && n >= 0 && at <= s.size && n <= s.size-at }

func (s span) bytes(at int64, n int) []byte {
	data := make([]byte, n)
	if s.reads++; s.reads > maxReads || !s.holds(at, int64(n)) {
		s.damaged = true
	} else if got, _ := s.file.ReadAt(data, s.start+at); got < n {
		s.damaged = true
	}
	return data
}

// peek is bytes for what need not be there.
func (s span) peek(at int64, n int) string {
	if !s.holds(at, int64(n)) {
		return ""
	}
	return string(s.bytes(at, n))
}

// number reads n bytes, most significant first.
func (s span) number(at int64, n int) (value int64) {
	for _, b := range s.bytes(at, n) {
		value = value<<8 | int64(b)
	}
	return value
}

func (s span) part(at, n int64) span {
	if !s.holds(at, n) {
		s.damaged = true
		return s.none()
	}
	return span{s.source, s.start + at, n}
}

func (s span) from(at int64) span { return s.part(at, s.size-at) }
func (s span) none() span         { return span{source: s.source} }
