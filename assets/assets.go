// Package assets holds the files that ship inside Delta's binaries.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed policies places extensions
var files embed.FS

// FS returns the default rules (policies), the lists of guarded paths (places)
// and the built-in extensions.
func FS() fs.FS { return files }
