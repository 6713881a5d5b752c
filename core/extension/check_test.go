package extension

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"delta/core/capability"
	"delta/core/sandbox"
)

const (
	plainMeta = `META = {"name": "x", "description": "Test", "required_capabilities": ["fs.list"]}` + "\n"
	plainRun  = "\ndef run(args):\n    pass\n"
)

func TestTheCheckNamesTheLineAndTheWayOut(t *testing.T) {
	meta := func(more string) string {
		return `META = {"name": "x", "description": "Test", ` + more + "}" + plainRun
	}
	for source, want := range map[string]string{
		"":                                                              "it needs a META at the top",
		plainMeta:                                                       "it needs def run(args)",
		plainMeta + "def run(folder, n):\n pass":                        "line 2: run takes one dict",
		plainMeta + plainMeta + plainRun:                                "line 2: META is set twice",
		plainMeta + "x = (" + plainRun:                                  "line 2: this ( is never closed",
		plainMeta + "nope()" + plainRun:                                 "line 2: ",
		plainMeta + "fs.move(1, 2)" + plainRun:                          `line 2: fs.move needs "fs.move" in META["required_capabilities"]`,
		plainMeta + "f = fs.read" + plainRun:                            `fs.read needs "fs.read"`,
		plainMeta + "fs.rename(1, 2)" + plainRun:                        "there is no fs.rename; fs has list, ",
		`META = dict(name="x")` + plainRun:                              "with no names or calls",
		`META = {"name": "x" * 999999999}` + plainRun:                   "with no names or calls",
		`META = ["x"]` + plainRun:                                       "META has the wrong form",
		`META = {"name": "../x", "description": "d"}` + plainRun:        `META needs a "name"`,
		`META = {"name": "x"}` + plainRun:                               `META needs a "description"`,
		meta(`"required_capabilities": ["root"]`):                       `"root" is not a capability; there are fs.delete, fs.list`,
		meta(`"required_capabilities": "fs.list"`):                      `META["required_capabilities"] has the wrong form`,
		meta(`"params": {"n": {"type": "float"}}`):                      `needs a "type" of path, paths`,
		meta(`"params": {"n": {"type": "int", "default": "many"}}`):     "the default of n must be a whole number",
		meta(`"phrases": ["sort {folder}"]`):                            `{folder} in the phrase "sort {folder}" must name one of META["params"]`,
		meta(`"params": {"a": {"type": "string"}}, "phrases": ["{a}"]`): "needs a few words of its own",
		strings.Repeat("#", 300<<10):                                    "at most 256 KiB",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", source, err, want)
		}
	}
}

func TestWhatPassesTheCheck(t *testing.T) {
	for _, source := range []string{
		"\ufeff" + strings.ReplaceAll(plainMeta+plainRun, "\n", "\r\n"),
		plainMeta + "def run(args):\n    fs = args\n    return fs.get('x')\n",
		`META = {"name": "x", "description": "a" + "b", "params": {"n": {"type": "int", "default": 5 * 1024}, "m": {"type": "path", "default": None}}}` + plainRun,
	} {
		if _, err := Parse(source); err != nil {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestBindingArguments(t *testing.T) {
	places := newPlaces(t)
	e, err := Parse(`META = {"name": "x", "description": "d", "params": {"n": {"type": "int"}, "all": {"type": "bool", "default": False}}}` + plainRun)
	if err != nil {
		t.Fatal(err)
	}
	if args, err := e.Bind(map[string]any{"n": 5e6, "all": "Yes"}, places); err != nil || args["n"] != int64(5e6) || args["all"] != true {
		t.Errorf("got %v, %v", args, err)
	}
	for want, given := range map[string]map[string]any{
		"x needs n; it takes all: bool = false, n: int": nil, "has no parameter m": {"n": 1, "m": 1},
		"n must be a whole number, not 1.5": {"n": 1.5}, "must be a single int": {"n": []any{1, 2}}, "true or false": {"n": 1, "all": "maybe"},
	} {
		if _, err := e.Bind(given, places); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", given, err, want)
		}
	}
}

func TestTheGuideIsTrueToTheAPI(t *testing.T) {
	if _, err := Parse(guideExample); err != nil {
		t.Errorf("its example: %v", err)
	}
	guide, exists := Guide(), map[string]bool{}
	for _, f := range capability.Functions() {
		if exists[f.Name] = true; !strings.Contains(guide, f.Signature()) {
			t.Errorf("it lacks %s", f.Signature())
		}
		for _, need := range f.Needs {
			if Ability(need) == "" {
				t.Errorf("%s has no plain words", need)
			}
			exists[need] = true
		}
	}
	for _, name := range regexp.MustCompile(`\b(fs|storage|system)\.\w+`).FindAllString(guide, -1) {
		if !exists[name] {
			t.Errorf("it names %s, which does not exist", name)
		}
	}
	for _, field := range regexp.MustCompile(`\bf\.(\w+)`).FindAllStringSubmatch(guideExample, -1) {
		if !strings.Contains(strings.Join(sandbox.EntryFields(), " "), field[1]) {
			t.Errorf("an entry has no %s", field[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(guideExample)
	f.Add(plainMeta + plainRun)
	f.Fuzz(func(t *testing.T, source string) {
		if e, err := Parse(source); err == nil {
			if again, err := Parse(e.Source); err != nil || again.Name != e.Name {
				t.Errorf("what was saved does not load: %v", err)
			}
		}
	})
}

func TestEveryBuiltInPassesTheCheck(t *testing.T) {
	all, err := readBuiltIns(os.DirFS("../../assets"))
	if err != nil || len(all) < 12 {
		t.Fatalf("%d built-ins: %v", len(all), err)
	}
	for _, e := range all {
		if _, err := Parse(e.Source); err != nil {
			t.Errorf("%s: %v", e.Name, err)
		}
	}
}
