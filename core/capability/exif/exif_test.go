package exif

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"delta/core/capability/sample"
)

var (
	photo  = sample.Photo{Taken: time.Date(2021, 7, 4, 23, 30, 5, 0, time.FixedZone("", 9*3600)), Make: "Canon", Model: "EOS R5", Lat: -33.8568, Lon: -70.6483}
	makers = map[string]func(sample.Photo) string{"jpeg": sample.JPEG, "heic": sample.HEIC, "cr3": sample.CR3, "png": sample.PNG, "webp": sample.WebP, "tiff": sample.TIFF}
)

func read(file string) (Data, error) { return Read(strings.NewReader(file), int64(len(file))) }

func TestEachKindOfPicture(t *testing.T) {
	for kind, picture := range makers {
		got, err := read(picture(photo))
		if err != nil || got.Lat == nil || fmt.Sprint(got.Make, "|", got.Model, "|", *got.Lat, *got.Lon) != "Canon|EOS R5|-33.8568 -70.6483" ||
			!got.Taken.Equal(time.Date(2021, 7, 4, 23, 30, 5, 0, time.Local)) {
			t.Errorf("%s: %+v, %v", kind, got, err)
		}
		if got, err := read(picture(sample.Photo{Model: "X"})); err != nil || got != (Data{Model: "X"}) {
			t.Errorf("%s with only a model: %+v, %v", kind, got, err)
		}
		if got, err := read(picture(sample.Photo{})); err != nil || got != (Data{}) {
			t.Errorf("%s with no EXIF: %+v, %v", kind, got, err)
		}
		if got, err := read(picture(photo)[:40]); err == nil {
			t.Errorf("%s cut short: %+v", kind, got)
		}
	}
}

func TestWhatIsNoPictureSaysSo(t *testing.T) {
	for _, file := range []string{"", "some words, and no picture", "\x00\x00\x00\x10ftypmp42\x00\x00\x00\x00"} {
		if _, err := read(file); err == nil || !strings.Contains(err.Error(), "not a JPEG") {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, picture := range makers {
		f.Add(picture(photo))
	}
	f.Fuzz(func(t *testing.T, file string) {
		got, err := read(file)
		if (err != nil && got != Data{}) || (got.Lat != nil && (math.Abs(*got.Lat) > 90 || math.Abs(*got.Lon) > 180)) {
			t.Fatalf("%+v, %v", got, err)
		}
	})
}
