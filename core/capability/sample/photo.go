package sample

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"strings"
	"time"
)

// Photo is a picture's EXIF. The zero value makes a picture that has none.
type Photo struct {
	// Taken is written as its wall-clock time, with no zone.
	Taken       time.Time
	Make, Model string
	// Lat and Lon are in degrees, and left out if both are zero.
	Lat, Lon float64
}

func u16(n int) string { return string(binary.BigEndian.AppendUint16(nil, uint16(n))) }
func u32(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

type tag struct {
	id, kind, count int
	value           string
}

func ascii(id int, value string) []tag {
	if value == "" {
		return nil
	}
	return []tag{{id, 2, len(value) + 1, value + "\x00"}}
}

func angle(id int, degrees float64, plus, minus string) []tag {
	if degrees < 0 {
		plus = minus
	}
	ms := int(math.Round(math.Abs(degrees) * 3_600_000))
	return append(ascii(id, plus), tag{id + 1, 5, 3, u32(ms/3_600_000) + u32(1) + u32(ms/60_000%60) + u32(1) + u32(ms%60_000) + u32(1000)})
}

func (p Photo) tags() (camera, shot, gps []tag) {
	if !p.Taken.IsZero() {
		shot = ascii(0x9003, p.Taken.Format("2006:01:02 15:04:05"))
	}
	if p.Lat != 0 || p.Lon != 0 {
		gps = append(angle(1, p.Lat, "N", "S"), angle(3, p.Lon, "E", "W")...)
	}
	return append(ascii(0x10f, p.Make), ascii(0x110, p.Model)...), shot, gps
}

// directory writes a TIFF directory that starts at the given offset.
func directory(at int, tags []tag) string {
	table, values := u16(len(tags)), ""
	for _, t := range tags {
		table += u16(t.id) + u16(t.kind) + u32(t.count)
		if len(t.value) <= 4 {
			table += (t.value + u32(0))[:4]
		} else {
			table += u32(at + 6 + 12*len(tags) + len(values))
			values += t.value + "\x00"[:len(t.value)%2]
		}
	}
	return table + u32(0) + values
}

const tiffMagic = "MM\x00*"

// TIFF makes a TIFF with no pixels, which is also the form of most RAW files.
func TIFF(p Photo) string {
	camera, shot, gps := p.tags()
	var body string
	for i, tags := range [][]tag{shot, gps} {
		if tags != nil {
			camera = append(camera, tag{[]int{0x8769, 0x8825}[i], 4, 1, u32(8 + len(body))})
			body += directory(8+len(body), tags)
		}
	}
	return tiffMagic + u32(8+len(body)) + body + directory(8+len(body), camera)
}

func grey() image.Image { return image.NewGray(image.Rect(0, 0, 8, 8)) }

// JPEG makes a black JPEG.
func JPEG(p Photo) string {
	var out strings.Builder
	if must(0, jpeg.Encode(&out, grey(), nil)); p == (Photo{}) {
		return out.String()
	}
	exif := "Exif\x00\x00" + TIFF(p)
	return "\xff\xd8\xff\xe1" + u16(len(exif)+2) + exif + out.String()[2:]
}

// PNG makes a black PNG.
func PNG(p Photo) string {
	var out strings.Builder
	if must(0, png.Encode(&out, grey())); p == (Photo{}) {
		return out.String()
	}
	const afterHeader = 33
	chunk := "eXIf" + TIFF(p)
	return out.String()[:afterHeader] + u32(len(chunk)-4) + chunk + u32(int(crc32.ChecksumIEEE([]byte(chunk)))) + out.String()[afterHeader:]
}

// WebP makes a WebP with no pixels.
func WebP(p Photo) string {
	chunk := func(kind, body string) string {
		return kind + string(binary.LittleEndian.AppendUint32(nil, uint32(len(body)))) + body + "\x00"[:len(body)%2]
	}
	if p == (Photo{}) {
		return chunk("RIFF", "WEBP"+chunk("VP8X", strings.Repeat("\x00", 10)))
	}
	return chunk("RIFF", "WEBP"+chunk("VP8X", "\x08"+strings.Repeat("\x00", 9))+chunk("EXIF", TIFF(p)))
}

func box(kind, body string) string { return u32(8+len(body)) + kind + body }

// HEIC makes a HEIC with no pixels.
func HEIC(p Photo) string {
	kind, exif := "Exif", u32(6)+"Exif\x00\x00"+TIFF(p)
	if p == (Photo{}) {
		kind, exif = "hvc1", u32(0)
	}
	head := func(dataAt int) string {
		return box("ftyp", "heic"+u32(0)+"mif1heic") + box("meta", u32(0)+
			box("hdlr", u32(0)+u32(0)+"pict"+strings.Repeat("\x00", 13))+
			box("iinf", u32(0)+u16(1)+box("infe", u32(2<<24)+u16(1)+u16(0)+kind+"\x00"))+
			box("iloc", u32(0)+"\x44\x00"+u16(1)+u16(1)+u16(0)+u16(1)+u32(dataAt)+u32(len(exif))))
	}
	return head(len(head(0))+8) + box("mdat", exif)
}

// CR3 makes a Canon RAW with no pixels.
func CR3(p Photo) string {
	const canon = "\x85\xc0\xb6\x87\x82\x0f\x11\xe0\x81\x11\xf4\xce\x46\x2b\x6a\x48"
	camera, shot, gps := p.tags()
	part := func(kind string, tags []tag) string { return box(kind, tiffMagic+u32(8)+directory(8, tags)) }
	return box("ftyp", "crx "+u32(1)+"crx isom") + box("moov", box("uuid", canon+part("CMT1", camera)+part("CMT2", shot)+part("CMT4", gps)))
}
