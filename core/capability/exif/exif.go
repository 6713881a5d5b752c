// Package exif reads when, where and with what a picture was taken.
//
// It runs in Delta's own process, since a worker for each photo would be slow. So it
// never recurses, reads only small pieces, and reads a bounded number of them.
package exif

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"
	"time"
)

var (
	errKind    = errors.New("it is not a JPEG, HEIC, AVIF, PNG, WebP, TIFF or RAW picture")
	errDamaged = errors.New("the picture is damaged or cut short")
)

// Data is a picture's EXIF. Fields that it lacks are zero.
type Data struct {
	// Taken is the camera's wall-clock time, read as local time.
	Taken       time.Time
	Make, Model string
	Lat, Lon    *float64
}

// The tags that are read.
const (
	tagLatSide   = 1
	tagLat       = 2
	tagLonSide   = 3
	tagLon       = 4
	tagMake      = 0x10f
	tagModel     = 0x110
	tagShot      = 0x8769
	tagGPS       = 0x8825
	tagOriginal  = 0x9003
	tagDigitized = 0x9004
)

// Read gives the zero Data for a sound picture that has no EXIF.
func Read(file io.ReaderAt, size int64) (Data, error) {
	src := &source{file: file}
	camera, shot, gps, err := directories(span{src, 0, size})
	if err != nil {
		return Data{}, err
	}
	data := Data{Make: cmp.Or(camera.text(tagMake), shot.text(tagMake)), Model: cmp.Or(camera.text(tagModel), shot.text(tagModel))}
	for _, stamp := range []string{shot.text(tagDigitized), camera.text(tagOriginal), shot.text(tagOriginal)} {
		stamp = strings.NewReplacer("-", ":", "/", ":", "T", " ").Replace(stamp[:min(len(stamp), 19)])
		if taken, err := time.ParseInLocation("2006:01:02 15:04:05", stamp, time.Local); err == nil {
			data.Taken = taken
		}
	}
	// A camera with no fix writes zeros.
	if lat, lon := gps.angle(tagLat, tagLatSide), gps.angle(tagLon, tagLonSide); math.Abs(lat) <= 90 && math.Abs(lon) <= 180 && (lat != 0 || lon != 0) {
		data.Lat, data.Lon = &lat, &lon
	}
	// Damage in one place doesn't spoil what was found in another.
	if src.damaged && data == (Data{}) {
		return data, errDamaged
	}
	return data, nil
}

// directory is a TIFF directory. The zero value has no tags.
type directory struct {
	tiff    span
	order   binary.ByteOrder
	entries []byte
}

const entrySize = 12

// firstDirectory ignores the two bytes that mark a TIFF, since RAW formats change them.
func firstDirectory(tiff span) directory {
	if tiff.size == 0 {
		return directory{}
	} else if tiff.peek(0, 6) == exifMark {
		tiff = tiff.from(6)
	}
	d := directory{tiff: tiff, order: binary.BigEndian}
	if mark := tiff.peek(0, 2); mark == "II" {
		d.order = binary.LittleEndian
	} else if mark != "MM" {
		tiff.damaged = true
		return directory{}
	}
	return d.at(d.order.Uint32(tiff.bytes(4, 4)))
}

func (d directory) at(offset uint32) directory {
	count := d.order.Uint16(d.tiff.bytes(int64(offset), 2))
	d.entries = d.tiff.bytes(int64(offset)+2, entrySize*int(count))
	return d
}

// entry returns a tag's type, count, and value or the offset of it.
func (d directory) entry(tag uint16) (kind uint16, count uint32, value []byte) {
	for e := d.entries; len(e) >= entrySize; e = e[entrySize:] {
		if d.order.Uint16(e) == tag {
			return d.order.Uint16(e[2:]), d.order.Uint32(e[4:]), e[8:entrySize]
		}
	}
	return 0, 0, nil
}

func (d directory) below(tag uint16) directory {
	if _, _, value := d.entry(tag); value != nil {
		return d.at(d.order.Uint32(value))
	}
	return directory{}
}

func (d directory) text(tag uint16) string {
	_, count, value := d.entry(tag)
	if count > 4 {
		value = d.tiff.bytes(int64(d.order.Uint32(value)), int(min(count, 256)))
	}
	text, _, _ := strings.Cut(string(value[:min(count, 256)]), "\x00")
	return strings.TrimSpace(strings.ToValidUTF8(text, ""))
}

// angle gives degrees, or NaN.
func (d directory) angle(tag, side uint16) (degrees float64) {
	const rational, signedRational = 5, 10
	kind, count, value := d.entry(tag)
	if (kind != rational && kind != signedRational) || count != 3 {
		return math.NaN()
	}
	parts := d.tiff.bytes(int64(d.order.Uint32(value)), 24)
	for i, unit := range []float64{1, 60, 3600} {
		if above := d.order.Uint32(parts[8*i:]); above != 0 {
			degrees += float64(above) / float64(d.order.Uint32(parts[8*i+4:])) / unit
		}
	}
	if side := d.text(side); side == "S" || side == "W" {
		degrees = -degrees
	}
	return math.Round(degrees*1e7) / 1e7
}
