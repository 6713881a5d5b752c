package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"delta/core/text"
)

const (
	maxDiffBytes = 256 << 10
	maxDiffs     = 200
	maxGroups    = 12
)

// mergeWrites makes one write of several in a row to the same file.
func mergeWrites(ops []Op) []Op {
	if !slices.ContainsFunc(ops, func(op Op) bool { return op.Kind == Write }) {
		return slices.Clip(ops)
	}
	merged := make([]Op, 0, len(ops))
	for _, op := range ops {
		if n := len(merged); n > 0 && op.Kind == Write && merged[n-1].Kind == Write && merged[n-1].Path == op.Path && op.Via == "" {
			merged[n-1].Content = op.Content
		} else {
			merged = append(merged, op)
		}
	}
	return merged
}

func (s *Stage) withDiffs(ops []Op) []Op {
	budget := maxDiffs
	for i := range ops {
		if op := &ops[i]; op.Kind == Write && budget > 0 {
			budget--
			op.Diff = s.diff(*op)
		}
	}
	return ops
}

// diff is empty for content that is not text, or too long to read.
func (s *Stage) diff(op Op) string {
	var sides [2]string
	for i, path := range []string{op.Replaces, op.Content} {
		if path != "" {
			content, err := s.disk.readSmall(path)
			if err != nil || len(content) > maxDiffBytes || !utf8.ValidString(content) || strings.ContainsRune(content, 0) {
				return ""
			}
			sides[i] = content
		}
	}
	return text.Block(udiff.Unified("before", "after", sides[0], sides[1]))
}

// verb is how an operation is told to people.
type verb struct{ will, did string }

func (op Op) verb() verb {
	from, _ := split(op.Path)
	switch {
	case op.Kind == Move && len(op.To) > len(from) && op.To == join(from, op.To[strings.LastIndexByte(op.To, '/')+1:]):
		return verb{"rename", "renamed"}
	case op.Kind == Move:
		return verb{"move", "moved"}
	case op.Kind == Copy:
		return verb{"copy", "copied"}
	case op.Kind == Delete:
		return verb{"trash", "trashed"}
	case op.Replaces != "":
		return verb{"change", "changed"}
	}
	return verb{"create", "created"}
}

// tally counts operations of one verb.
type tally struct {
	verb           verb
	first          Op
	files, folders int
	// within counts what the folders hold.
	within  int
	targets map[string]bool
}

// tallies groups what was asked for, by verb and, with byFolder, by where it happens.
func tallies(ops []Op, byFolder bool) []*tally {
	type key struct {
		verb verb
		dir  string
	}
	index := map[key]*tally{}
	var all []*tally
	for _, op := range ops {
		if op.For != "" {
			continue
		}
		k := key{verb: op.verb()}
		dir, _ := split(cmp.Or(op.To, op.Path))
		if byFolder {
			k.dir = dir
		}
		t := index[k]
		if t == nil {
			t = &tally{verb: k.verb, first: op, targets: map[string]bool{}}
			index[k], all = t, append(all, t)
		}
		t.targets[dir], t.within = true, t.within+len(op.Within)
		if op.Folder {
			t.folders++
		} else {
			t.files++
		}
	}
	return all
}

func (t *tally) words(done bool) string {
	var things []string
	if t.files > 0 {
		things = append(things, text.Count(t.files, "file"))
	}
	if t.folders > 0 {
		things = append(things, text.Count(t.folders, "folder"))
	}
	what := strings.Join(things, " and ")
	if t.within > 0 {
		what += " holding " + text.Count(t.within, "item")
	}
	where := text.Count(len(t.targets), "folder")
	if len(t.targets) == 1 {
		where = text.Path(slices.Collect(maps.Keys(t.targets))[0])
	}
	word, link := t.verb.will, "in"
	if done {
		word = t.verb.did
	}
	if t.first.Kind == Copy || t.verb.will == "move" {
		link = "into"
	}
	switch {
	case t.first.Kind == Delete && done:
		return fmt.Sprintf("moved %s from %s to the Trash", what, where)
	case t.first.Kind == Delete:
		return fmt.Sprintf("move %s from %s to the Trash", what, where)
	case t.files+t.folders == 1 && t.first.To == "":
		return word + " " + text.Path(t.first.Path)
	}
	return strings.Join([]string{word, what, link, where}, " ")
}

// Clauses say in plain words what operations will do, or did: "move 214 files into 6 folders".
func Clauses(ops []Op, done bool) (clauses []string) {
	for _, t := range tallies(ops, false) {
		clauses = append(clauses, t.words(done))
	}
	return clauses
}

// Groups sum operations up by kind and folder, a line each, largest first.
func Groups(ops []Op) (lines []string) {
	all := tallies(ops, true)
	slices.SortStableFunc(all, func(a, b *tally) int { return (b.files + b.folders) - (a.files + a.folders) })
	rest := 0
	for i, t := range all {
		if i < maxGroups || len(all) == maxGroups+1 {
			lines = append(lines, t.words(false))
		} else {
			rest += t.files + t.folders
		}
	}
	if rest > 0 {
		lines = append(lines, fmt.Sprintf("and %s in %s", text.Count(rest, "more change"), text.Count(len(all)-maxGroups, "other folder")))
	}
	return lines
}
