package config

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"delta/core/text"
)

// The names of the settings.
const (
	DataDir       = "DELTA_DATA_DIR"
	LogLevel      = "DELTA_LOG_LEVEL"
	ModelURL      = "DELTA_MODEL_URL"
	Model         = "DELTA_MODEL"
	ModelKey      = "DELTA_MODEL_KEY"
	GeminiKey     = "GEMINI_API_KEY"
	ContextTokens = "DELTA_CONTEXT_TOKENS"
	LocalModel    = "DELTA_LOCAL_MODEL"
	LlamaServer   = "DELTA_LLAMA_SERVER"
	IdleMinutes   = "DELTA_IDLE_MINUTES"
	Fallback      = "DELTA_FALLBACK"
	ToolCalls     = "DELTA_TOOL_CALLS"
	EmbedURL      = "DELTA_EMBED_URL"
	EmbedModel    = "DELTA_EMBED_MODEL"
	Port          = "DELTA_PORT"
	Hotkey        = "DELTA_HOTKEY"
	ExtMemory     = "DELTA_EXT_MEMORY_MB"
	ExtCPU        = "DELTA_EXT_CPU_SECONDS"
	ExtWall       = "DELTA_EXT_WALL_SECONDS"
	ExtOutput     = "DELTA_EXT_OUTPUT_KB"
)

type setting struct {
	name     string
	fallback string
	secret   bool
	// choices are the only values allowed, if there are any. They are read in any case.
	choices []string
	// check says what a value should be, if it is not.
	check func(string) error
}

func known() []setting {
	return []setting{
		{name: LogLevel, fallback: "INFO", check: checkLevel},
		{name: ModelURL, check: checkURL},
		{name: Model},
		{name: ModelKey, secret: true, check: checkKey},
		{name: GeminiKey, secret: true, check: checkKey},
		{name: ContextTokens, check: between(512, 1<<24)},
		{name: LocalModel, check: checkPath},
		{name: LlamaServer, check: checkProgram},
		{name: IdleMinutes, fallback: "10", check: between(0, 10080)},
		{name: Fallback, fallback: "none", choices: []string{"none", "gemini", "local"}},
		{name: ToolCalls, fallback: "auto", choices: []string{"auto", "native", "guided"}},
		{name: EmbedURL, check: checkURL},
		{name: EmbedModel},
		{name: Port, fallback: "8000", check: between(0, 65535)},
		{name: Hotkey, fallback: "Ctrl+Shift+D"},
		{name: ExtMemory, fallback: "512", check: between(256, 1<<20)},
		{name: ExtCPU, fallback: "20", check: between(1, 86400)},
		{name: ExtWall, fallback: "600", check: between(1, 86400)},
		{name: ExtOutput, fallback: "1024", check: between(1, 65536)},
	}
}

// Value is one setting as it stands.
type Value struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Source is "environment", ".env" or "default".
	Source string `json:"source"`
}

// Settings are the values in force. The zero value has none set.
type Settings struct {
	values []Value
	// Unknown lists names in .env that look like Delta's but are not.
	Unknown []string
}

// Load reads the settings. A bad value is an error that names it; the Settings
// returned with the error hold the default in its place.
func Load(folder Folder) (Settings, error) {
	var problems []error
	data, err := os.ReadFile(folder.Env())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		problems = append(problems, fmt.Errorf("the settings can't be read: %w", err))
	}
	file, err := parseEnv(text.FromFile(data))
	if err != nil {
		problems = append(problems, fmt.Errorf("%s, %w", text.Path(folder.Env()), err))
	}
	var s Settings
	for _, k := range known() {
		v := Value{Name: k.name, Value: strings.TrimSpace(os.Getenv(k.name)), Source: "environment"}
		if v.Value == "" {
			v.Value, v.Source = file[k.name], ".env"
		}
		delete(file, k.name)
		if err := k.validate(v.Value); err != nil {
			problems = append(problems, fmt.Errorf("%w; correct it in the %s", err, strings.Replace(v.Source, ".env", "file "+text.Path(folder.Env()), 1)))
			v.Value = ""
		}
		if v.Value == "" {
			v.Value, v.Source = k.fallback, "default"
		}
		if k.choices != nil {
			v.Value = strings.ToLower(v.Value)
		}
		s.values = append(s.values, v)
	}
	for name := range file {
		if strings.HasPrefix(name, "DELTA") || strings.HasPrefix(name, "GEMINI") {
			s.Unknown = append(s.Unknown, name)
		}
	}
	slices.Sort(s.Unknown)
	if len(problems) > 0 {
		return s, problems[0]
	}
	return s, nil
}

// Get returns a setting's value, or its default.
func (s Settings) Get(name string) string {
	for _, v := range s.values {
		if v.Name == name {
			return v.Value
		}
	}
	return ""
}

// Int returns a numeric setting, or zero if it has no value.
func (s Settings) Int(name string) int {
	n, _ := strconv.Atoi(s.Get(name)) // Load has checked it
	return n
}

// Path returns a setting that names a file, with ~ as the home folder.
func (s Settings) Path(name string) string {
	value := s.Get(name)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(value, "~/") {
		return filepath.Join(home, value[2:])
	}
	return value
}

// Level returns the log level.
func (s Settings) Level() slog.Level {
	level, _ := parseLevel(s.Get(LogLevel))
	return level
}

// Secrets returns the values that must never be shown or logged.
func (s Settings) Secrets() []string {
	var secrets []string
	for _, k := range known() {
		value := s.Get(k.name)
		if u, err := url.Parse(value); err == nil && !k.secret {
			value, _ = u.User.Password()
		} else if !k.secret {
			continue
		}
		if value != "" {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Shown returns every setting, with keys hidden.
func (s Settings) Shown() []Value {
	shown := slices.Clone(s.values)
	for i, k := range known()[:len(shown)] {
		if k.secret && shown[i].Value != "" {
			shown[i].Value = "(set)"
		} else if u, err := url.Parse(shown[i].Value); err == nil && u.User != nil {
			shown[i].Value = u.Redacted()
		}
		shown[i].Value = text.Line(shown[i].Value)
	}
	return shown
}

func (k setting) validate(value string) error {
	if last := len(k.choices) - 1; value != "" && last > 0 && !slices.Contains(k.choices, strings.ToLower(value)) {
		return fmt.Errorf("%s must be %s or %s", k.name, strings.Join(k.choices[:last], ", "), k.choices[last])
	}
	if value == "" || k.check == nil {
		return nil
	}
	if err := k.check(value); err != nil {
		return fmt.Errorf("%s must be %w", k.name, err)
	}
	return nil
}

func parseLevel(value string) (level slog.Level, err error) {
	if strings.EqualFold(value, "warning") {
		value = "warn"
	}
	err = level.UnmarshalText([]byte(value))
	return level, err
}

func checkLevel(value string) error {
	if _, err := parseLevel(value); err != nil {
		return errors.New("DEBUG, INFO, WARN or ERROR")
	}
	return nil
}

func checkURL(value string) error {
	if u, err := url.Parse(value); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("an address such as http://127.0.0.1:8080/v1")
	}
	return nil
}

// checkPath refuses a relative path, which the daemon and a command would read differently.
func checkPath(value string) error {
	if !filepath.IsAbs(value) && !strings.HasPrefix(value, "~/") {
		return errors.New("a full path, which starts with / or ~/")
	}
	return nil
}

func checkProgram(value string) error {
	if strings.Contains(value, "/") {
		return checkPath(value)
	}
	return nil
}

func checkKey(value string) error {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("the key alone, in plain ASCII characters")
	}
	return nil
}

func between(low, high int) func(string) error {
	return func(value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < low || n > high {
			return fmt.Errorf("a whole number from %d to %d", low, high)
		}
		return nil
	}
}
