package extension

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"delta/core/place"
	"delta/core/text"
)

// Bind turns given values into the arguments of run: typed, with defaults filled
// in and paths made absolute. A value may be a string whatever its type; strings are text.Encode'd.
func (m Meta) Bind(given map[string]any, places *place.Map) (map[string]any, error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := m.Params[name]; !known {
			return nil, fmt.Errorf("the extension %s has no parameter %s; it takes %s", m.Name, text.Name(name), m.Usage())
		}
	}
	args := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(m.Params)) {
		p, value := m.Params[name], given[name]
		expand := func(words string) string {
			path, _ := places.Spoken(words)
			return path
		}
		if value == nil && p.Default == nil {
			return nil, fmt.Errorf("the extension %s needs %s; it takes %s", m.Name, name, m.Usage())
		} else if value == nil {
			value, expand = p.fallback(), places.Expand
		}
		if value == nil {
			args[name] = nil
			continue
		}
		var err error
		if args[name], err = p.convert(value, expand); err != nil {
			return nil, fmt.Errorf("the parameter %s %w", name, err)
		}
	}
	return args, nil
}

// Usage lists the parameters in a line.
func (m Meta) Usage() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(m.Params)) {
		part := name + ": " + m.Params[name].Type
		if fallback := m.Params[name].Default; fallback != nil {
			part += " = " + text.Line(string(fallback))
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return "no parameters"
	}
	return strings.Join(parts, ", ")
}

func (p Param) fallback() (value any) {
	_ = json.Unmarshal(p.Default, &value) // none is nil
	return value
}

func (p Param) convert(value any, expand func(string) string) (any, error) {
	list, isList := value.([]any)
	if p.Type == "paths" {
		return convertPaths(value, expand)
	} else if _, isDict := value.(map[string]any); isDict || (isList && len(list) != 1) {
		return nil, errors.New("must be a single " + p.Type)
	} else if isList {
		value = list[0]
	}
	word := text.Decode(fmt.Sprint(value))
	if number, ok := value.(float64); ok {
		word = strconv.FormatFloat(number, 'f', -1, 64)
	}
	switch p.Type {
	case "path":
		if word == "" {
			return "", nil
		}
		return expand(word), nil
	case "int":
		return wholeNumber(word)
	case "bool":
		return truth(word)
	}
	return word, nil
}

func convertPaths(value any, expand func(string) string) (any, error) {
	paths := []string{}
	switch v := value.(type) {
	case string:
		for _, words := range splitPaths(text.Decode(v), expand) {
			paths = append(paths, expand(words))
		}
	case []any:
		for _, item := range v {
			words, ok := item.(string)
			if !ok || words == "" {
				return nil, errors.New("must be a list of paths")
			}
			paths = append(paths, expand(text.Decode(words)))
		}
	default:
		return nil, errors.New("must be a list of paths")
	}
	return paths, nil
}

// splitPaths reads "a, b and c" as three paths, unless it is the name of one that exists.
func splitPaths(words string, expand func(string) string) (parts []string) {
	if place.Exists(expand(words)) && filepath.IsAbs(expand(words)) && words != "" {
		return []string{words}
	}
	for part := range strings.SplitSeq(strings.ReplaceAll(words, " and ", ","), ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func wholeNumber(word string) (int64, error) {
	word = strings.ToLower(strings.TrimSpace(word))
	if n := slices.Index(strings.Fields("zero one two three four five six seven eight nine ten eleven twelve"), word); n >= 0 {
		return int64(n), nil
	}
	if groupedDigits.MatchString(word) {
		word = strings.ReplaceAll(word, ",", "")
	}
	n, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("must be a whole number, not %s", text.Name(word))
	}
	return n, nil
}

var groupedDigits = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)

func truth(word string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %s", text.Name(word))
}
