// Package icons holds Delta's icons. Trays take no SVG, so `go generate` draws a PNG of each.
package icons

//go:generate go run draw.go

import (
	"embed"
	"io/fs"
)

//go:embed *.png
var files embed.FS

// FS returns the icons, by file name.
func FS() fs.FS { return files }
