package text

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FromFile reads a file that a person typed, however their editor saved it:
// UTF-8 or UTF-16, with or without a byte order mark, with any line ending.
func FromFile(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(ToUTF8(data)))
}

// ToUTF8 drops a byte order mark and converts UTF-16. Other bytes stay as they are.
func ToUTF8(data []byte) []byte {
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), startsWide(data, 0):
		order = unicode.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")), startsWide(data, 1):
		order = unicode.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	}
	converted, _, err := transform.Bytes(unicode.UTF16(order, unicode.UseBOM).NewDecoder(), data)
	if err != nil {
		return data
	}
	return converted
}

// startsWide reports whether data opens with four two-byte ASCII characters
// whose low byte is at the given offset.
func startsWide(data []byte, low int) bool {
	if len(data) < 8 {
		return false
	}
	for i := 0; i < 8; i += 2 {
		if c := data[i+low]; c < '\t' || c > '~' || data[i+1-low] != 0 {
			return false
		}
	}
	return true
}
