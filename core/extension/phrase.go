package extension

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"delta/core/place"
)

const maxGoalForPhrase = 2000

var (
	slot     = regexp.MustCompile(`\{([^{}]*)\}`)
	courtesy = regexp.MustCompile(`(?i)^(?:(?:please|can you|could you|would you),?\s+)+|,?\s+please$`)
)

// Match is an extension whose phrase a goal fits.
type Match struct {
	Extension *Extension
	Phrase    string
	// Given holds the words that stood in each slot.
	Given map[string]any
	// Sure is false if the words in a path's slot seem to be something else.
	Sure bool
	// missing says that a path in it is not there.
	missing bool
}

func (m Meta) checkPhrase(phrase string) error {
	var named []string
	for _, match := range slot.FindAllStringSubmatch(phrase, -1) {
		if _, known := m.Params[match[1]]; !known || slices.Contains(named, match[1]) {
			return fmt.Errorf(`%s in the phrase %q must name one of META["params"], once`, match[0], phrase)
		}
		named = append(named, match[1])
	}
	if len(phrase) > 200 || !utf8.ValidString(phrase) || plain(slot.ReplaceAllString(phrase, "")) == "" || strings.Contains(phrase, "}{") {
		return fmt.Errorf("the phrase %q needs a few words of its own, and some between its slots", phrase)
	}
	return nil
}

// plain drops what does not change a request: courtesy and closing punctuation.
func plain(goal string) string {
	goal = strings.TrimSpace(goal)
	// "in ." and "in ../.." end in a folder, not in a full stop.
	if last := goal[strings.LastIndexAny(goal, " /")+1:]; (last != "." && last != "..") || last == goal {
		goal = strings.TrimRight(goal, ".!?…。！？,; ")
	}
	return courtesy.ReplaceAllString(goal, "")
}

// MatchGoal returns the extensions that have a phrase for goal: those that are sure,
// or else those that are not. Within one extension, a reading whose paths exist wins, and then
// the phrase with the most words of its own. Between extensions, or equal readings, the choice is not Delta's to make.
func MatchGoal(all []*Extension, goal string, places *place.Map) []Match {
	if goal = plain(goal); len(goal) > maxGoalForPhrase {
		return nil
	}
	var matches []Match
	lower := strings.ToLower(goal)
	for _, e := range all {
		var best []Match
		for _, phrase := range e.Phrases {
			for _, m := range e.match(phrase, goal, lower, places) {
				if best == nil || m.beats(best[0]) {
					best = []Match{m}
				} else if m.Sure && !best[0].beats(m) && !slices.ContainsFunc(best, func(other Match) bool { return maps.Equal(m.Given, other.Given) }) {
					best = append(best, m)
				}
			}
		}
		matches = append(matches, best...)
	}
	if slices.ContainsFunc(matches, func(m Match) bool { return m.Sure }) {
		return slices.DeleteFunc(matches, func(m Match) bool { return !m.Sure })
	}
	return matches
}

func (m Match) beats(other Match) bool {
	if m.Sure != other.Sure {
		return m.Sure
	} else if m.missing != other.missing {
		return other.missing
	}
	return len(slot.ReplaceAllString(m.Phrase, "")) > len(slot.ReplaceAllString(other.Phrase, ""))
}

func (e *Extension) match(phrase, goal, lower string, places *place.Map) (readings []Match) {
	// Most phrases fall here, before anything is compiled.
	if first, _, _ := strings.Cut(phrase, " "); !strings.ContainsAny(first, "{,.!?") && len(first) < len(phrase) &&
		!strings.Contains(lower, strings.ToLower(first)) && !courtesy.MatchString(phrase) {
		return nil
	}
	// A slot's words may hold the words that follow it, so both ways to cut are tried.
	for _, wild := range []string{`(.+?)`, `(.+)`} {
		pattern, names := e.pattern(plain(phrase), wild)
		found := pattern.FindStringSubmatch(goal)
		if found == nil {
			return nil
		}
		if m := (Match{Extension: e, Phrase: phrase, Given: map[string]any{}, Sure: true}); m.fill(names, found[1:], places) {
			readings = append(readings, m)
		}
		if len(names) < 2 {
			break
		}
	}
	return readings
}

func (e *Extension) pattern(phrase, wild string) (*regexp.Regexp, []string) {
	var names []string
	pattern := `(?is)^`
	literals := slot.Split(phrase, -1)
	for i, match := range append(slot.FindAllStringSubmatch(phrase, -1), nil) {
		if i < len(literals) {
			pattern += spaces.ReplaceAllLiteralString(regexp.QuoteMeta(literals[i]), `\s+`)
		}
		if match != nil {
			pattern, names = pattern+wild, append(names, match[1])
		}
	}
	return regexp.MustCompile(pattern + `$`), names
}

var spaces = regexp.MustCompile(`\s+`)

// fill reports whether the words can be values of their slots' types.
func (m *Match) fill(names, words []string, places *place.Map) bool {
	expand := func(words string) string {
		path, sure := places.Spoken(words)
		m.Sure, m.missing = m.Sure && sure, m.missing || !place.Exists(path)
		return path
	}
	for i, name := range names {
		p, value := m.Extension.Params[name], strings.TrimSpace(words[i])
		if p.Type == "string" {
			value = place.Unquote(value)
		}
		m.Given[name] = value
		if p.Type == "paths" {
			for _, part := range splitPaths(value, places.Expand) {
				expand(part)
			}
		} else if _, err := p.convert(value, expand); err != nil {
			return false
		}
	}
	return true
}

// Example returns the first phrase, with each slot's default or name in its place.
func (m Meta) Example() string {
	if len(m.Phrases) == 0 {
		return ""
	}
	return slot.ReplaceAllStringFunc(m.Phrases[0], func(match string) string {
		name := match[1 : len(match)-1]
		if value := m.Params[name].fallback(); value != nil && value != "" {
			return strings.Trim(fmt.Sprint(value), "[]")
		}
		return strings.ToUpper(name)
	})
}
