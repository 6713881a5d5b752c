package main

import (
	"archive/zip"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"delta/core/capability/sample"
)

const (
	builtin = "builtin" // a built-in extension could do it
	single  = "single"  // one move, copy, write, edit or delete
	steps   = "steps"   // several steps, reading first, or new code
)

func kinds() []string { return []string{builtin, single, steps} }

// tree is a home folder in treetest's form: contents by path, and "name/" for an empty folder.
type tree map[string]string

type goal struct {
	name, kind, words string
	files             tree
	modified          map[string]time.Time
	// solve is the reference solution; nil means that nothing should change.
	solve func(tree)
	// allow, if set, bends the reference solution to any fair choice that the model made.
	allow func(got, want tree)
	// gone is a folder that may not stay behind empty, as others may.
	gone string
}

// before is the goal's files among those that every home has.
func (g goal) before() tree {
	t := tree{"Desktop/": "", "Downloads/": "", "Pictures/": "",
		"Documents/Personal/lease.pdf": pdf("Tenancy agreement, 14 Mill Lane"), "Music/favourites.m3u": "#EXTM3U\nblue.mp3\n"}
	maps.Copy(t, g.files)
	t.prune()
	return t
}

func (g goal) solved() tree {
	t := g.before()
	if g.solve != nil {
		g.solve(t)
	}
	t.prune()
	return t
}

// faults names each way in which got is not what the goal asked for.
func (g goal) faults(got tree) []string {
	before, want := g.before(), g.solved()
	if g.allow != nil {
		g.allow(got, want)
	}
	var faults []string
	for name, content := range want {
		if found, ok := got[name]; !ok {
			faults = append(faults, name+" is missing")
		} else if found != content {
			faults = append(faults, name+" has the wrong content")
		}
	}
	for name := range got {
		emptied := before.holds(name) && (g.gone == "" || !strings.HasPrefix(name, g.gone))
		if _, ok := want[name]; !ok && !emptied {
			faults = append(faults, name+" should not be there")
		}
	}
	slices.Sort(faults)
	return faults
}

// touched names the bystanders that kept their bytes, but not their mode or time.
func (g goal) touched(stampsBefore, stampsAfter map[string]string, got tree) []string {
	var faults []string
	want := g.solved()
	for name, content := range g.before() {
		if want[name] == content && got[name] == content && stampsBefore[name] != stampsAfter[name] {
			faults = append(faults, name+" was touched")
		}
	}
	return faults
}

// holds says whether folder, which ends in "/", has anything in it.
func (t tree) holds(folder string) bool {
	for name := range t {
		if strings.HasSuffix(folder, "/") && name != folder && strings.HasPrefix(name, folder) {
			return true
		}
	}
	return false
}

// prune stops naming the folders that are no longer empty.
func (t tree) prune() { maps.DeleteFunc(t, func(name, _ string) bool { return t.holds(name) }) }

func (t tree) move(from, to string) {
	if strings.HasSuffix(to, "/") {
		to += path.Base(from)
	}
	content := t[from]
	delete(t, from)
	t[to] = content
}

// moves takes pairs of a file and its new path, or its new folder/.
func moves(pairs ...string) func(tree) {
	return func(t tree) {
		for pair := range slices.Chunk(pairs, 2) {
			t.move(pair[0], pair[1])
		}
	}
}

func deletes(names ...string) func(tree) {
	return func(t tree) { maps.DeleteFunc(t, func(name, _ string) bool { return slices.Contains(names, name) }) }
}

func writes(name, content string) func(tree) { return func(t tree) { t[name] = content } }

// named makes files whose content matters only in that it differs.
func named(folder string, names ...string) tree {
	t := tree{}
	for _, name := range names {
		words := "This is " + path.Base(name) + "\n"
		switch path.Ext(name) {
		case ".pdf":
			words = pdf(words)
		case ".docx":
			words = sample.Docx(sample.Doc{Text: words})
		case ".jpg":
			words = sample.JPEG(sample.Photo{Model: name})
		case ".png":
			words = sample.PNG(sample.Photo{Model: name})
		}
		t[folder+"/"+name] = words
	}
	return t
}

func pdf(words string) string { return sample.PDF(sample.Doc{Text: words}) }

func day(year int, month time.Month, date int) time.Time {
	return time.Date(year, month, date, 12, 0, 0, 0, time.Local)
}

// reads accepts any content that the pattern matches whole, but for space around it and Windows line ends.
func reads(name, pattern string) func(got, want tree) {
	whole := regexp.MustCompile(`^(?:` + pattern + `)$`)
	return func(got, want tree) {
		if whole.MatchString(strings.TrimSpace(strings.ReplaceAll(got[name], "\r\n", "\n"))) {
			want[name] = got[name]
		}
	}
}

// folders takes pairs of a folder of the reference solution and a pattern for
// the others that would do. It accepts one only if the files went there together.
func folders(pairs ...string) func(got, want tree) {
	return func(got, want tree) {
		for pair := range slices.Chunk(pairs, 2) {
			fair := regexp.MustCompile(`^(?:` + pair[1] + `)$`)
			for name, content := range got {
				if dir := path.Dir(name); fair.MatchString(dir) && want[pair[0]+"/"+path.Base(name)] == content {
					want.moveFolder(pair[0], dir)
				}
			}
		}
	}
}

func (t tree) moveFolder(from, to string) {
	for name := range maps.Clone(t) {
		if rest, ok := strings.CutPrefix(name, from+"/"); ok {
			t.move(name, to+"/"+rest)
		}
	}
}

// zipped accepts any archive of just the files in folder, with or without the folder's name.
func zipped(name, folder string) func(got, want tree) {
	return func(got, want tree) {
		archive, err := zip.NewReader(strings.NewReader(got[name]), int64(len(got[name])))
		if err != nil {
			return
		}
		packed, source := tree{}, maps.Clone(want)
		maps.DeleteFunc(source, func(file, _ string) bool { return path.Dir(file) != folder })
		for _, file := range archive.File {
			if content, err := fs.ReadFile(archive, file.Name); err == nil {
				packed[folder+"/"+path.Base(file.Name)] = string(content)
			}
		}
		if maps.Equal(packed, source) {
			want[name] = got[name]
		}
	}
}
