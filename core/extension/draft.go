package extension

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"delta/core/place"
	"delta/core/sandbox"
	"delta/core/text"
)

var (
	fenced   = regexp.MustCompile("(?s)^\\s*```[A-Za-z]*[ \\t]*\\r?\\n(.*?)```\\s*$")
	hasMeta  = regexp.MustCompile(`(?m)^META\b`)
	metaName = regexp.MustCompile(`(?s)META.*?["']name["']\s*:\s*["']([\w-]+)`)
	hasRun   = regexp.MustCompile(`(?m)^def run\b`)
)

// Unfence takes code out of the Markdown fence in which a model may have put it.
func Unfence(code string) string {
	if match := fenced.FindStringSubmatch(code); match != nil {
		return match[1]
	}
	return code
}

// NameIn returns the name in the META of code that may not even parse.
func NameIn(source string) string {
	if match := metaName.FindStringSubmatch(source); match != nil {
		return match[1]
	}
	return ""
}

// ParseScript is Parse for code that runs once, which needs neither META nor run.
// Without META it may do what Delta's own tools may, and has no storage.
func ParseScript(source string) (*Extension, error) {
	source = text.FromFile([]byte(source))
	if !hasRun.MatchString(source) {
		source += "\ndef run(args):\n    pass\n"
	}
	if hasMeta.MatchString(source) {
		e, err := Parse(source)
		if err == nil && slices.ContainsFunc(e.Capabilities, isStorage) {
			return nil, &sandbox.Failure{Message: "only a saved extension has storage"}
		} else if err == nil {
			e.oneOff = true
		}
		return e, err
	}
	capabilities := strings.Join(slices.DeleteFunc(knownCapabilities(), isStorage), `", "`)
	// It goes last, so that lines keep their numbers.
	return ParseScript(source + fmt.Sprintf("\nMETA = {'name': 'script', 'description': 'Runs once', 'required_capabilities': [\"%s\"]}\n", capabilities))
}

func isStorage(capability string) bool { return strings.HasPrefix(capability, "storage.") }

// Quote returns the line of source that err names, ready to follow it; models count lines badly.
func Quote(source string, err error) string {
	lines := strings.Split(text.FromFile([]byte(source)), "\n")
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok && failure.Line > 0 && failure.Line <= len(lines) {
		return "\nThat line is: " + text.Clip(strings.TrimSpace(lines[failure.Line-1]), 200)
	}
	return ""
}

// Clashes warns of each of e's phrases that another extension would answer to as well.
func Clashes(all []*Extension, e *Extension, places *place.Map) (warnings []string) {
	others := slices.DeleteFunc(slices.Clone(all), named(e.Name))
	for _, phrase := range e.Phrases {
		for _, m := range MatchGoal(others, slot.ReplaceAllString(phrase, "1"), places) {
			if m.Sure {
				warnings = append(warnings, fmt.Sprintf("The phrase %q fits %s too, so it will run neither; change it, or remove one of them.", phrase, m.Extension.Name))
			}
		}
	}
	return warnings
}
