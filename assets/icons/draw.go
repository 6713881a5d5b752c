//go:build ignore

// Draws a PNG from each SVG in this folder.
package main

import (
	"bytes"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
)

const size = 128

func main() {
	names, _ := filepath.Glob("*.svg")
	for _, name := range names {
		if err := draw(name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func draw(name string) error {
	icon, err := oksvg.ReadIcon(name)
	if err != nil {
		return err
	}
	icon.SetTarget(0, 0, size, size)
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, picture, picture.Bounds())), 1)
	var out bytes.Buffer
	if err := png.Encode(&out, picture); err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(name, ".svg")+".png", out.Bytes(), 0o644)
}
