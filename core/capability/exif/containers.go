package exif

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

const exifMark = "Exif\x00\x00"

// directories finds the tags of the camera, the shot and the place, by the file's content.
func directories(file span) (camera, shot, gps directory, err error) {
	var tiff span
	switch head := file.peek(0, 12); {
	case head == "":
		err = errKind
	case head[:2] == "\xff\xd8":
		tiff = inJPEG(file)
	case slices.Contains([]string{"II*\x00", "MM\x00*", "IIRO", "IIRS", "MMOR", "IIU\x00"}, head[:4]):
		tiff = file
	case head == "FUJIFILMCCD-":
		tiff = inJPEG(file.part(file.number(84, 4), file.number(88, 4)))
	case head[:4] == "\x89PNG":
		tiff = inPNG(file)
	case head[:4] == "RIFF" && head[8:] == "WEBP":
		tiff = inWebP(file)
	case head[4:] == "ftypcrx ":
		// Canon makes each directory a TIFF of its own.
		canon := file.box("moov").box("uuid\x85\xc0\xb6\x87\x82\x0f\x11\xe0\x81\x11\xf4\xce\x46\x2b\x6a\x48")
		return firstDirectory(canon.box("CMT1")), firstDirectory(canon.box("CMT2")), firstDirectory(canon.box("CMT4")), nil
	case head[4:8] == "ftyp" && slices.Contains(strings.Fields("heic heix heim heis hevc hevx mif1 msf1 avif avis"), head[8:]):
		tiff = inHEIF(file)
	case head[:4] != "GIF8":
		err = errKind
	}
	camera = firstDirectory(tiff)
	return camera, camera.below(tagShot), camera.below(tagGPS), err
}

func inJPEG(file span) span {
	const app1, startOfScan, end, fill = 0xe1, 0xda, 0xd9, 0xff
	for at := int64(2); !file.damaged; {
		head := file.bytes(at, 4)
		size := int64(binary.BigEndian.Uint16(head[2:]))
		switch {
		case head[0] != 0xff, head[1] == fill:
			at++
		case head[1] == startOfScan, head[1] == end:
			return file.none()
		case head[1] == app1 && file.peek(at+4, 5) == exifMark[:5]:
			return file.part(at+10, min(size-8, file.size-at-10))
		default:
			at += 2 + size
		}
	}
	return file.none()
}

func inPNG(file span) span {
	for at := int64(8); !file.damaged; {
		head := file.bytes(at, 8)
		size := int64(binary.BigEndian.Uint32(head))
		if kind := string(head[4:]); kind == "eXIf" {
			return file.part(at+8, size)
		} else if kind == "IEND" {
			break
		}
		at += 12 + size
	}
	return file.none()
}

func inWebP(file span) span {
	end := 8 + int64(binary.LittleEndian.Uint32(file.bytes(4, 4)))
	for at := int64(12); at < end && !file.damaged; {
		head := file.bytes(at, 8)
		size := int64(binary.LittleEndian.Uint32(head[4:]))
		if body := file.part(at+8, size); string(head[:4]) == "EXIF" {
			return body
		}
		at += 8 + size + size%2
	}
	return file.none()
}

// boxes yields the kind and body of each box in an ISO media file, or in a box of one.
func (s span) boxes() iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		for at := int64(0); at < s.size && !s.damaged; {
			size, kind, head := s.number(at, 4), string(s.bytes(at+4, 4)), int64(8)
			switch size {
			case 0:
				size = s.size - at
			case 1:
				size, head = s.number(at+8, 8), 16
			}
			if kind == "uuid" {
				kind, head = kind+string(s.bytes(at+head, 16)), head+16
			}
			if !yield(kind, s.part(at+head, size-head)) {
				return
			}
			at += size
		}
	}
}

func (s span) box(want string) span {
	for kind, body := range s.boxes() {
		if kind == want {
			return body
		}
	}
	return s.none()
}

// wide gives the size of a field that grows from two bytes to four at a version of its box.
func (s span) wide(since int64) int {
	if s.number(0, 1) >= since {
		return 4
	}
	return 2
}

func inHEIF(file span) span {
	meta := file.box("meta").from(4)
	items := meta.box("iinf")
	for _, item := range items.from(4 + int64(items.wide(1))).boxes() {
		if idSize := item.wide(3); item.peek(6+int64(idSize), 4) == "Exif" {
			// A tool that strips EXIF may leave the item, empty; and some leave out the offset that it starts with.
			exif := locate(file, meta, item.number(4, idSize))
			if start := exif.peek(0, 4); exif.size == 0 || start == "II*\x00" || start == "MM\x00*" {
				return exif
			}
			return exif.from(4 + exif.number(0, 4))
		}
	}
	return file.none()
}

// locate finds an item's first extent.
func locate(file, meta span, want int64) span {
	table, at := meta.box("iloc"), int64(0)
	next := func(n int) int64 {
		at += int64(n)
		return table.number(at-int64(n), n)
	}
	version, sizes, idSize := next(4)>>24, int(next(2)), table.wide(2)
	offsetSize, lengthSize, baseSize, indexSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15
	methodSize := 2
	if version == 0 {
		methodSize, indexSize = 0, 0
	}
	for count := next(idSize); count > 0 && !file.damaged; count-- {
		id, method, _, base, extents := next(idSize), next(methodSize)&15, next(2), next(baseSize), next(2)
		if id != want {
			at += extents * int64(indexSize+offsetSize+lengthSize)
			continue
		}
		if method == 1 {
			file = meta.box("idat")
		}
		_, offset, length := next(indexSize), next(offsetSize), next(lengthSize)
		return file.part(base+offset, length)
	}
	return file.none()
}
