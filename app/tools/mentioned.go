package tools

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"delta/core/place"
)

const maxMentions = 12

// mentions are the paths that a goal's own words may mean, as the model writes them.
type mentions struct {
	files, folders []string
	// fresh are names that are not there yet, in each folder where they might be meant.
	fresh []string
}

var (
	wordOrQuote = regexp.MustCompile(`"[^"]+"|“[^”]+”|\B'[^']+'\B|[^\s,;:!?()]+`)
	pathLike    = regexp.MustCompile(`^[~/]|^[^/\s]*\pL[^\s]*/|[^.\s]\.\pL[\pL\d]{0,4}$`)
)

func note(list *[]string, path string) {
	if !slices.Contains(*list, path) && len(*list) < maxMentions {
		*list = append(*list, path)
	}
}

// found notes a path if it is there. It looks only where the rules allow that without a question.
func (k *Kit) found(ctx context.Context, m *mentions, path string) bool {
	entry := k.Session.Peek(ctx, path)
	if entry.Mode.IsDir() {
		note(&m.folders, path)
	} else if entry.Exists {
		note(&m.files, path)
	}
	return entry.Exists
}

// mentioned reads a goal for paths.
func (k *Kit) mentioned(ctx context.Context, goal string) (m mentions) {
	places := k.Session.Terms.Places
	var names []string
	for _, word := range wordOrQuote.FindAllString(goal, 80) {
		name := strings.TrimRight(place.Unquote(word), ".")
		isPath := word != place.Unquote(word) || pathLike.MatchString(name)
		switch standard := places.Standard(name); {
		case name == "" || (standard != "" && k.found(ctx, &m, standard)):
		case strings.Contains(name, "/") && isPath:
			if path := places.Expand(name); !k.found(ctx, &m, path) {
				note(&m.fresh, path)
			}
		case isPath || name != strings.ToLower(name) || len(name) > 3:
			names = append(names, name)
		}
	}
	for _, name := range names {
		k.findBare(ctx, &m, name)
	}
	m.fresh = placed(m.fresh, m.files, m.folders, places.Work)
	for _, list := range [][]string{m.files, m.folders, m.fresh} {
		for i, path := range list {
			list[i] = oneLine(shown(path))
		}
	}
	return m
}

// findBare looks for a name in the folders that were mentioned, the working folder and the usual ones.
func (k *Kit) findBare(ctx context.Context, m *mentions, name string) {
	places := k.Session.Terms.Places
	nearby := append(slices.Clone(m.folders), places.Work)
	if pathLike.MatchString(name) || name != strings.ToLower(name) {
		nearby = append(nearby, places.Standard("downloads"), places.Standard("desktop"), places.Standard("documents"), places.Standard("pictures"))
	}
	if !slices.ContainsFunc(nearby, func(dir string) bool { return k.found(ctx, m, filepath.Join(dir, name)) }) && pathLike.MatchString(name) {
		note(&m.fresh, name)
	}
}

// placed puts each bare new name beside the files, or in the folders, that were mentioned.
func placed(fresh, files, folders []string, work string) (paths []string) {
	homes := slices.Clone(folders)
	for _, file := range files {
		homes = append(homes, filepath.Dir(file))
	}
	if homes == nil {
		homes = []string{work}
	}
	for _, name := range fresh {
		for _, dir := range homes {
			path := name
			if !filepath.IsAbs(name) {
				path = filepath.Join(dir, name)
			}
			if !slices.Contains(paths, path) && len(paths) < maxMentions {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
