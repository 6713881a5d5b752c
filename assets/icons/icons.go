// Package icons holds Delta's icon. Trays take no SVG, so the PNG is drawn from it:
//
//	convert -background none -density 384 delta.svg -resize 128x128 -strip PNG32:delta.png
package icons

import (
	"embed"
	"io/fs"
)

//go:embed *.png
var files embed.FS

// FS returns the icons, by file name.
func FS() fs.FS { return files }
