package change

import (
	"path/filepath"
	"strconv"
	"strings"

	"delta/core/text"
)

// SplitName cuts a file's name before its extension. A leading dot starts no extension.
func SplitName(name string) (stem, dotExt string) {
	if cut := strings.LastIndexByte(name, '.'); cut > 0 && cut < len(name)-1 {
		return name[:cut], name[cut:]
	}
	return name, ""
}

// numbered writes "name (n).ext", within the longest name that a disk takes.
func numbered(path string, n int, folder bool) string {
	dir, name := split(path)
	stem, ext := SplitName(name)
	if inner, tar := SplitName(stem); strings.EqualFold(tar, ".tar") {
		stem, ext = inner, tar+ext
	}
	if folder || len(ext) > maxName/2 {
		stem, ext = name, ""
	}
	suffix := " (" + strconv.Itoa(n) + ")" + ext
	return filepath.Join(dir, text.Clip(stem, maxName-len(suffix))+suffix)
}
