package dialect

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyfmt"
)

// evaluate gives the repr of a script's last expression.
func evaluate(source string) (string, error) {
	script, err := Parse(source)
	if err != nil {
		return "", err
	}
	last := &script.File.Stmts[len(script.File.Stmts)-1]
	if statement, ok := (*last).(*syntax.ExprStmt); ok {
		*last = &syntax.AssignStmt{Op: syntax.EQ, LHS: &syntax.Ident{Name: "result"}, RHS: statement.X}
	}
	entry := starlarkstruct.FromStringDict(starlark.None, starlark.StringDict{"path": starlark.String("/a/b.txt")})
	globals, err := script.Exec(new(starlark.Thread), starlark.StringDict{"entry": entry})
	if err != nil || globals["result"] == nil {
		return "", err
	}
	return pyfmt.Repr(globals["result"]), nil
}

func expect(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got, err := evaluate(c[0]); got != c[1] || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

// recorded returns the scripts whose results testdata/record.py took from Python.
func recorded(t testing.TB) (cases [][2]string) {
	data, err := os.ReadFile("testdata/python.txt")
	if err != nil {
		t.Fatal(err)
	}
	for c := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
		source, want, _ := strings.Cut(c, "\n=> ")
		cases = append(cases, [2]string{source, want})
	}
	return cases
}

func TestSameAsPython(t *testing.T) { expect(t, recorded(t)) }

func TestBeyondPython(t *testing.T) {
	expect(t, [][2]string{
		{`d = {"k": 1}; f"{d["k"]:02}"`, `'01'`},
		{"\ufeffif True:\r\n\tx = 1\r\nx", `1`},
		{`path.join(entry, "c"), path.basename(entry)`, `('/a/b.txt/c', 'b.txt')`},
		{`[path.safe_name(s) for s in ("../a:b\n", "..", "", "caf\udce9")]`, `['_a_b', '_', '_', 'caf\udce9']`},
		{`s = path.safe_name("é" * 200 + ".pdf"); len(s), s[-5:]`, `(254, 'é.pdf')`},
		{`s = "aéb"; len(s), [(s[:n], s[n:]) for n in (1, 2, 3)]`, `(4, [('a', 'éb'), ('a', 'éb'), ('aé', 'b')])`},
		{`time.format(time.parse("2024-02-29 13:05", "%Y-%m-%d %H:%M") + 0.5, "%a %d %B %y %I:%M%p %j \udce9")`, `'Thu 29 February 24 01:05PM 060 \udce9'`},
		{`[time.parse(s, "%Y-%m-%d") for s in ("2023-02-29", "2024-04-31", "2024-13-01", "2024-01-00", "2024-00-01", "2024-01-01x", "")]`, `[None, None, None, None, None, None, None]`},
		{`time.parse("1970-01-02 +0100", "%Y-%m-%d %z"), time.DAY, time.now() > 1e9`, `(82800, 86400, True)`},
		{`time.format(time.parse("1 Mar 2024", "%d %b %Y"), "%F"), time.parse("2024-01-01 x", "%Y-%m-%d %z")`, `('2024-03-01', None)`},
		{`[time.parse(s, "%Y%m%d_%H%M%S") for s in ("20240101_250000", "20230230_100000", "20240101_106100")]`, `[None, None, None]`},
		{`json.decode(json.encode({"b": "\udce9", "a": 1})), json.loads("{", default=None)`, `({'a': 1, 'b': '\udce9'}, None)`},
		{`csv.dumps([{"a": 'x,"', "b": None}, {"b": 1.0}]), csv.dumps([[""]])`, `('a,b\n"x,""",\n,1.0\n', '""\n')`},
	})
}

func TestErrorsShowTheWay(t *testing.T) {
	for _, c := range [][2]string{ // each fails on its last line
		{"import os", "fs.list"}, {"import os.path", "path.join"}, {"import re, shutil", "fs.move"},
		{"from pathlib import Path", "path.join"}, {"from datetime import datetime", "time.format"},
		{"from collections import Counter", "counts.get"}, {"import numpy as np", "no module numpy"},
		{"from re import *", "re.sub"}, {"os.listdir('.')", "fs.list"}, {"open('a')", "fs.read"},
		{"try: pass", "None"}, {"with open('a') as f: pass", "fs.read"}, {"class A: pass", "dict"},
		{"def f():\n  nonlocal x", "dict"}, {"def f():\n  yield 1", "list"}, {"@cache", "decorator(f)"},
		{"for x in []: pass\nelse: pass", "found"}, {"[y for x in [] if (y := x)]", "line of its own"},
		{"a = []; a is a", "=="}, {"x = [1]; x[:] = []", "x[:i]"}, {"raise", "fail("}, {"match x:", "elif"},
		{"args = {}\nargs.folder", `args["folder"]`}, {"'a' / 'b'", "path.join"}, {"(1).strftime('%Y')", "time.format"},
		{"def f():\n  return 1\nx = [1]\nfor i in x: x.append(i)", "list(items)"},
		{"path.exists('a')", "fs.exists"}, {"csv.writer", "csv.dumps"}, {"time.sleep(1)", "time has DAY"},
		{`re.search("(?<=a)b", "")`, "lookbehind"}, {`re.search(r"(a)\1", "")`, "backreferences"},
		{`re.sub("a", r"\2", "a")`, "no group 2"}, {`json.loads("{")`, "default=None"}, {"math.sqrt(-1)", "domain"},
		{`"%d" % "a"`, "needs a number"}, {`"%s %s" % (1,)`, "not enough"}, {`"%s" % (1, 2)`, "too many"},
		{`f"{1:%Y}"`, "time.format"}, {`f"{'a':d}"`, "convert"}, {"f'''\n\n{1 // 0}'''", "division by zero"},
		{"x = (1,\n  2)\nany(1 // y for y in [0])", "division by zero"}, {"x = [1,", "never closed"}, {"x = 010", "not a number"},
		{"def f():\n  global n\nn", "global variable n"}, {"'a'.encode()", "UTF-8"}, {"a, b = 'xy'", "list(text)"}, {"9 ** 9 ** 9", "too large"},
	} {
		_, err := evaluate("# a comment\n" + c[0])
		if err == nil {
			t.Errorf("%s: no error", c[0])
			continue
		}
		if line, message, meant := Explain(err); line != 2+strings.Count(c[0], "\n") || !strings.Contains(message, c[1]) || meant {
			t.Errorf("%s: line %d, %q; want %q", c[0], line, message, c[1])
		}
	}
}

func TestRaiseIsFail(t *testing.T) {
	for _, source := range []string{`fail("no", 1)`, `fail = 1; raise ValueError(f"no {1}")`, `assert 1 > 2, "no 1"`} {
		_, err := evaluate(source)
		if err == nil {
			t.Fatalf("%s: no error", source)
		}
		if line, message, meant := Explain(err); line != 1 || message != "no 1" || !meant {
			t.Errorf("%s: %d, %q, %v", source, line, message, meant)
		}
	}
}

func TestTreeKeepsWhatCallersLookFor(t *testing.T) {
	script, err := Parse("META: dict = {'a': 'b' 'c'}\n" + `fs.copy(f"{1:02}", "%d" % 2)`)
	if err != nil {
		t.Fatal(err)
	}
	entry := script.File.Stmts[0].(*syntax.AssignStmt).RHS.(*syntax.DictExpr).List[0].(*syntax.DictEntry)
	statement := script.File.Stmts[1].(*syntax.ExprStmt).X.(*syntax.CallExpr)
	if entry.Value.(*syntax.Literal).Value != "bc" || statement.Fn.(*syntax.DotExpr).X.(*syntax.Ident).Name != "fs" {
		t.Error("META or fs.copy was rewritten")
	}
	var at syntax.Position
	probe := starlark.NewBuiltin("copy", func(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (value, error) {
		at = thread.CallFrame(1).Pos
		return starlark.None, nil
	})
	_, err = script.Exec(new(starlark.Thread), starlark.StringDict{"fs": &starlarkstruct.Module{Members: starlark.StringDict{"copy": probe}}})
	if err != nil || at.Line != statement.Lparen.Line || at.Col != statement.Lparen.Col {
		t.Errorf("called at %v, %v; want %v", at, err, statement.Lparen)
	}
}

func TestDepthAndSizeAreBounded(t *testing.T) {
	for _, unit := range []string{"(", "-", "not ", "1+", "1<", "2**", "x.", "x if x else ", "lambda:", "f'{", "f'{x:{", "if x: pass\nel"} {
		if _, err := Parse(strings.Repeat(unit, 10000) + "x"); err == nil || !strings.Contains(err.Error(), "too deeply") {
			t.Errorf("%q: %v", unit, err)
		}
	}
	if _, err := Parse(strings.Repeat("x = 1\n", 1<<16)); err == nil {
		t.Error("a huge script was read")
	}
}

// The compiled size stands in for the compiler's time, which far-apart positions make quadratic.
func TestCompiledSizeIsLinear(t *testing.T) {
	for _, c := range [][3]string{{"[", "*x,", "]"}, {"{", "**x,", "}"}, {"", "x[x]=", "1"}, {"del ", "x[x],", "x"}, {"", "f'{x}' ", ""}} {
		source := c[0] + strings.Repeat(c[1], 5000) + c[2]
		script, err := Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		program, err := script.compile(predeclared(), []string{"x"})
		var compiled bytes.Buffer
		if err != nil || program.Write(&compiled) != nil || compiled.Len() > 50*len(source) {
			t.Errorf("%s: %d bytes became %d, %v", c[1], len(source), compiled.Len(), err)
		}
	}
}

func TestReference(t *testing.T) {
	reference := Reference()
	if len(reference) > 900 {
		t.Errorf("it is %d bytes", len(reference))
	}
	for _, name := range regexp.MustCompile(`\w+\.\w+|\b(fail|len|sum|round|format)\b`).FindAllString(reference, -1) {
		if _, err := evaluate(name); err != nil {
			t.Error(err)
		}
	}
	for name := range strings.FieldsSeq("path.join path.dirname path.basename path.relpath path.safe_name re. json. csv. math. time.now time.DAY time.format time.parse sum round format(value") {
		if !strings.Contains(reference, name) {
			t.Errorf("it lacks %s", name)
		}
	}
}

// FuzzCheck holds that no text breaks the parser or the compiler, and that an error's line exists.
func FuzzCheck(f *testing.F) {
	for _, c := range recorded(f) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		script, err := Parse(source)
		if err == nil {
			err = script.Check(nil)
		}
		if err == nil {
			return
		}
		if line, message, _ := Explain(err); line < 1 || line > 1+strings.Count(source, "\n")+strings.Count(source, "\r") {
			t.Errorf("line %d: %s", line, message)
		}
	})
}

// FuzzText feeds the small languages: formats, patterns, replacements, JSON, CSV and dates.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"%-5.2s", "{0!r:>{1}}", "08,.2f", `(?P<a>\w+)[^\S]$`, `\g<1>`, `{"a":["\udce9",1e3]}`, "a,\"b\"\n", "%Y-%m-%d"} {
		f.Add(seed, "2024-01-02 caf\xe9")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		names := starlark.StringDict{"a": starlark.String(a), "b": starlark.String(b)}
		run := func(source string) error {
			script, err := Parse(source)
			if err != nil {
				t.Fatal(err)
			}
			_, err = script.Exec(new(starlark.Thread), names)
			return err
		}
		for _, source := range []string{"a % (b, 1)", "a.format(b, 3)", "format(1.5, a)", "re.sub(a, b, b)", "re.sub('(.)', a, b)", "json.loads(a)", "csv.reader(a)", "time.parse(b, a)"} {
			_ = run(source) // only a panic is wrong
		}
		if err := run("assert json.loads(json.dumps(a)) == a and re.fullmatch(re.escape(a), a) and a[:len(b)] + a[len(b):] == a"); err != nil {
			t.Error(err)
		}
	})
}

// BenchmarkJoin compares a loop as translated with the same loop as Starlark parses it.
func BenchmarkJoin(b *testing.B) {
	const source = "def run():\n  for i in range(10000):\n    path.join('/home/a', 'pdf', 'report.pdf')\nrun()"
	for name, parse := range map[string]func() (*Script, error){
		"dialect": func() (*Script, error) { return Parse(source) },
		"starlark": func() (*Script, error) {
			file, err := new(syntax.FileOptions).Parse("", source, 0)
			return &Script{File: file}, err
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				script, err := parse()
				if err == nil {
					_, err = script.Exec(new(starlark.Thread), nil)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
