package config

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"delta/core/text"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folderWith returns a data folder with this .env, and clears the settings from the environment.
func folderWith(t *testing.T, env string) Folder {
	t.Helper()
	for _, k := range known() {
		t.Setenv(k.name, "")
	}
	folder := Folder(t.TempDir())
	must(t, os.WriteFile(folder.Env(), []byte(env), 0o644))
	return folder
}

func TestEnvFilesAsPeopleWriteThem(t *testing.T) {
	for _, c := range [][2]string{
		{"DELTA_MODEL=a", "a"},
		{"\ufeffDELTA_MODEL=a\r\n", "a"},
		{"\xff\xfe" + strings.Join(strings.Split("DELTA_MODEL=a\r\n", ""), "\x00") + "\x00", "a"},
		{"# note\r\rDELTA_MODEL=a\r", "a"},
		{"export DELTA_MODEL=a", "a"},
		{"SET delta_model = a \n\x1a", "a"},
		{"\tDELTA_MODEL\u00a0=\u200ba", "a"},
		{"DELTA_MODEL=old\nDELTA_MODEL=a", "a"},
		{`DELTA_MODEL="a # b" # note`, "a # b"},
		{`DELTA_MODEL='a\"b'`, `a\"b`},
		{`DELTA_MODEL="a\"b\\c\n"`, `a"b\c\n`},
		{"DELTA_MODEL=“a”", "a"},
		{"DELTA_MODEL=a # note", "a"},
		{"DELTA_MODEL= # note", ""},
		{"DELTA_MODEL=a#b=$HOME${c}", "a#b=$HOME${c}"},
		{"#DELTA_MODEL=a", ""},
	} {
		if s, err := Load(folderWith(t, c[0])); err != nil || s.Get(Model) != c[1] {
			t.Errorf("%q: got %q, %v; want %q", c[0], s.Get(Model), err, c[1])
		}
	}
}

func TestABadLineIsNamedButNeverQuoted(t *testing.T) {
	for line, want := range map[string]string{
		"hunter2":                      "line 2: write each setting as NAME=value",
		"GEMINI_API_KEY: hunter2":      "line 2: write each setting as NAME=value",
		`GEMINI_API_KEY="hunter2`:      "line 2: add the closing quote",
		`GEMINI_API_KEY="hunter2" too`: "line 2: remove the text after",
		"GEMINI_API_KEY=hunter2…":      "GEMINI_API_KEY must be the key alone",
		"DELTA_PORT=hunter2":           "DELTA_PORT must be a whole number from 0 to 65535",
		"DELTA_MODEL_URL=hunter2:8080": "DELTA_MODEL_URL must be an address",
		"DELTA_FALLBACK=hunter2":       "DELTA_FALLBACK must be none, gemini or local",
		"DELTA_LOCAL_MODEL=hunter2":    "DELTA_LOCAL_MODEL must be a full path",
		"DELTA_LLAMA_SERVER=./hunter2": "DELTA_LLAMA_SERVER must be a full path",
		"DELTA_LOG_LEVEL=hunter2":      "DELTA_LOG_LEVEL must be DEBUG",
	} {
		s, err := Load(folderWith(t, "\n"+line+"\nDELTA_MODEL=a"))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ".env") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
		if s.Get(Model) != "a" || s.Int(Port) != 8000 {
			t.Errorf("%s: the other settings were lost: %v", line, s.Shown())
		}
	}
}

func TestTheEnvironmentWinsAndKeysAreHidden(t *testing.T) {
	folder := folderWith(t, "DELTA_MODEL=file\nDELTA_LOG_LEVEL=warning\nGEMINI_API_KEY=k1\nDELTA_MODEL_URL=http://ann:k2@host/v1\nDELTA_COLOR=a\nOTHER=b")
	t.Setenv(Model, "outer")
	s, err := Load(folder)
	must(t, err)
	for _, want := range []Value{
		{Model, "outer", "environment"}, {GeminiKey, "(set)", ".env"}, {ModelURL, "http://ann:xxxxx@host/v1", ".env"}, {Port, "8000", "default"},
	} {
		if !slices.Contains(s.Shown(), want) {
			t.Errorf("%v is not in %v", want, s.Shown())
		}
	}
	if !slices.Equal(s.Secrets(), []string{"k2", "k1"}) || !slices.Equal(s.Unknown, []string{"DELTA_COLOR"}) || s.Level() != slog.LevelWarn {
		t.Errorf("got secrets %v, unknown %v, level %v", s.Secrets(), s.Unknown, s.Level())
	}
}

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	folder := folderWith(t, "\ufeff# mine\r\nexport DELTA_MODEL=a\r\nDELTA_PORT=1\r\nDELTA_MODEL=\"b\r\nOTHER=c")
	must(t, Set(folder, "delta_model", " two words "))
	must(t, Set(folder, Port, ""))
	data, _ := os.ReadFile(folder.Env())
	info, err := os.Stat(folder.Env())
	if want := "# mine\nOTHER=c\nDELTA_MODEL=\"two words\"\n"; string(data) != want || err != nil || info.Mode() != 0o600 {
		t.Errorf("got %q, %v, %v", data, info, err)
	}
}

func TestSetWritesThroughALink(t *testing.T) {
	kept, folder := folderWith(t, ""), Folder(t.TempDir())
	must(t, os.Symlink(kept.Env(), folder.Env()))
	must(t, Set(folder, Model, "a"))
	if s, _ := Load(kept); s.Get(Model) != "a" {
		t.Error("the link was replaced")
	}
}

func TestSetRefusesWhatLoadWould(t *testing.T) {
	folder := folderWith(t, "")
	for _, c := range [][2]string{{"NOPE", "a"}, {DataDir, "/a"}, {Port, "65536"}, {Model, "a\nDELTA_PORT=1"}, {ModelURL, "localhost"}, {GeminiKey, "clé"}} {
		if err := Set(folder, c[0], c[1]); !errors.Is(err, ErrBadSetting) {
			t.Errorf("%q: got %v", c, err)
		}
	}
	if data, _ := os.ReadFile(folder.Env()); len(data) > 0 {
		t.Errorf("it wrote %q", data)
	}
}

func TestSetsAtOnceLoseNothing(t *testing.T) {
	folder := folderWith(t, "")
	names := []string{Model, ModelKey, GeminiKey, ContextTokens, EmbedModel, Port, Hotkey}
	var all sync.WaitGroup
	for _, name := range names {
		all.Go(func() {
			if err := Set(folder, name, "1024"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	s, _ := Load(folder)
	for _, name := range names {
		if s.Get(name) != "1024" {
			t.Errorf("%s was lost", name)
		}
	}
}

func TestTheExampleAndTheManualNameEverySetting(t *testing.T) {
	example, err := os.ReadFile("../../.env.example")
	must(t, err)
	manual, err := os.ReadFile("../../docs/settings.md")
	must(t, err)
	s, err := Load(folderWith(t, strings.NewReplacer("#DELTA", "DELTA", "#GEMINI", "GEMINI").Replace(string(example))))
	if err != nil || len(s.Unknown) > 0 {
		t.Errorf("with its lines switched on: %v, unknown %v", err, s.Unknown)
	}
	for _, k := range known() {
		if !strings.Contains(string(example), "#"+k.name+"="+k.fallback) || !strings.Contains(string(manual), "`"+k.name+"`") {
			t.Errorf("%s, with its default, is missing", k.name)
		}
	}
}

func TestFindFolder(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	here, _ := os.Getwd()
	for set, want := range map[string]string{"": "/home/ann/.delta", "~/d": "/home/ann/d", "/a/b/": "/a/b", "d": filepath.Join(here, "d")} {
		t.Setenv(DataDir, set)
		if got, err := FindFolder(); err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v", set, got, err)
		}
	}
}

func FuzzParseEnv(f *testing.F) {
	for _, seed := range []string{"A=b", `export A="b\"" # c`, "A='", "A=“b”", `a\ #"`, "a\u200bb", "a\u00a0b", "\xff\xfeA\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		values, _ := parseEnv(text.FromFile([]byte(source)))
		for name, value := range values {
			if name == "" || strings.Contains(value, "\n") {
				t.Fatalf("read %q=%q", name, value)
			}
		}
		// Whatever Set takes reads back the same.
		if value := tidy(source); checkSetting(Model, value) == nil {
			if values, err := parseEnv(formatLine(Model, value)); err != nil || values[Model] != value {
				t.Fatalf("%q came back as %q, %v", value, values[Model], err)
			}
		}
	})
}
