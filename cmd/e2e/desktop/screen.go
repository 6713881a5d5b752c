package desktop

import (
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Key presses keys, each named as xdotool does: "ctrl+shift+d".
func (r *Rig) Key(keys ...string) {
	r.t.Helper()
	r.run("xdotool", append([]string{"key"}, keys...)...)
}

// Type types text into the window that has the keyboard.
func (r *Rig) Type(text string) {
	r.t.Helper()
	r.run("xdotool", "type", "--", text)
}

// Window returns the id of the visible window with a title, or "".
func (r *Rig) Window(title string) string {
	id, _ := r.try("xdotool", "search", "--onlyvisible", "--name", "^"+title+"$")
	return id
}

// AwaitFocus waits until the window with a title has the keyboard, and returns its id.
func (r *Rig) AwaitFocus(title string) (id string) {
	r.t.Helper()
	r.Await("the window "+title+" to have the keyboard", func() bool {
		focused, _ := r.try("xdotool", "getwindowfocus")
		id = r.Window(title)
		return id != "" && id == focused
	})
	return id
}

// Click clicks at a point of a window.
func (r *Rig) Click(window string, at image.Point) {
	r.t.Helper()
	r.run("xdotool", "mousemove", "--window", window, strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1")
}

// Size returns a window's width and height.
func (r *Rig) Size(window string) (size image.Point) {
	r.t.Helper()
	for line := range strings.SplitSeq(r.run("xdotool", "getwindowgeometry", "--shell", window), "\n") {
		switch name, value, _ := strings.Cut(line, "="); name {
		case "WIDTH":
			size.X, _ = strconv.Atoi(value)
		case "HEIGHT":
			size.Y, _ = strconv.Atoi(value)
		}
	}
	return size
}

// word is one that tesseract read, and its middle.
type word struct {
	text string
	at   image.Point
}

func (r *Rig) read(window string, zoom int) []word {
	r.t.Helper()
	picture := filepath.Join(r.dir, "read.pgm")
	if _, err := r.try("import", "-silent", "-window", window, "-colorspace", "Gray", "-resize", strconv.Itoa(zoom*100)+"%", "-depth", "8", picture); err != nil {
		return nil // the window is changing size, or is not there yet
	}
	var words []word
	for line := range strings.SplitSeq(r.run("tesseract", picture, "-", "--psm", "6", "-c", "tessedit_create_tsv=1"), "\n") {
		// The last columns are left, top, width, height, confidence and text.
		if c := strings.Split(line, "\t"); len(c) == 12 && c[0] == "5" {
			n := func(i int) int { v, _ := strconv.Atoi(c[i]); return v }
			words = append(words, word{c[11], image.Pt(n(6)+n(8)/2, n(7)+n(9)/2).Div(zoom)})
		}
	}
	return words
}

// See waits until a window shows all the phrases, and returns where the first begins.
// Case and spaces don't count.
func (r *Rig) See(window string, phrases ...string) (at image.Point) {
	r.t.Helper()
	var seen []string
	// Tesseract needs large letters, and misses a line at one size that it reads at another.
	zooms, attempt := []int{3, 2, 4}, 0
	found := eventually(func() bool {
		seen, attempt = nil, attempt+1
		var letters string
		var places []image.Point
		for _, w := range r.read(window, zooms[attempt%len(zooms)]) {
			seen = append(seen, w.text)
			for letters += strings.ToLower(w.text); len(places) < len(letters); {
				places = append(places, w.at)
			}
		}
		for n, phrase := range phrases {
			i := strings.Index(letters, strings.ToLower(strings.ReplaceAll(phrase, " ", "")))
			if i < 0 {
				return false
			} else if n == 0 {
				at = places[i]
			}
		}
		return true
	})
	if !found {
		r.Shot("failed-" + filepath.Base(r.t.Name()))
		r.t.Fatalf("the screen never showed %q; it reads: %s", phrases, strings.Join(seen, " "))
	}
	return at
}

// Shot saves the screen as NAME.png in the folder that DELTA_TEST_SHOTS names, if it is set.
func (r *Rig) Shot(name string) {
	r.t.Helper()
	if dir := os.Getenv("DELTA_TEST_SHOTS"); dir != "" {
		r.run("import", "-silent", "-window", "root", filepath.Join(dir, name+".png"))
	}
}
