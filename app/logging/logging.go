// Package logging writes Delta's log: JSON lines, rotated, and free of keys.
//
// Any number of processes may log to one data folder at once.
package logging

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"delta/app/config"
)

const (
	maxMegabytes = 5
	maxBackups   = 3
	hidden       = "[hidden]"
)

// New returns a logger for a data folder. It holds no file open.
func New(folder config.Folder) *slog.Logger {
	settings, _ := config.Load(folder) // a bad level must not stop the log that would explain it
	keys := &keys{folder: folder}
	out := &sharedFile{log: &lumberjack.Logger{Filename: folder.Log(), MaxSize: maxMegabytes, MaxBackups: maxBackups}}
	handler := slog.NewJSONHandler(out, &slog.HandlerOptions{Level: settings.Level(), ReplaceAttr: keys.hide})
	return slog.New(learner{handler, keys}).With("pid", os.Getpid())
}

// learner rereads the settings before anything is written, so that a key that was just set is hidden too.
type learner struct {
	slog.Handler
	keys *keys
}

func (l learner) Handle(ctx context.Context, record slog.Record) error {
	l.keys.learn()
	return l.Handler.Handle(ctx, record)
}

func (l learner) WithAttrs(attrs []slog.Attr) slog.Handler {
	l.keys.learn()
	return learner{l.Handler.WithAttrs(attrs), l.keys}
}

func (l learner) WithGroup(name string) slog.Handler {
	return learner{l.Handler.WithGroup(name), l.keys}
}

// sharedFile opens the log afresh for each line, under a lock. lumberjack alone
// would go on writing to a file that another process has rotated away.
type sharedFile struct{ log *lumberjack.Logger }

func (f *sharedFile) Write(line []byte) (int, error) {
	dir := filepath.Dir(f.log.Filename)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return 0, err
	}
	defer lock.Close()
	defer f.log.Close()
	return f.log.Write(line)
}

// keys remembers every secret that the settings have held while this process ran.
type keys struct {
	folder config.Folder

	mu sync.Mutex
	// forms are the secrets as they might be written, longest first.
	forms []string
}

func (k *keys) learn() {
	settings, _ := config.Load(k.folder) // it returns the good settings along with the error
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, secret := range settings.Secrets() {
		for _, form := range spellings(secret) {
			if !slices.Contains(k.forms, form) {
				k.forms = append(k.forms, form)
			}
		}
	}
	slices.SortFunc(k.forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// spellings returns a secret as it is, and as JSON, %q and addresses escape it.
func spellings(secret string) []string {
	inJSON, _ := json.Marshal(secret)
	inGo := strconv.Quote(secret)
	return []string{secret, string(inJSON[1 : len(inJSON)-1]), inGo[1 : len(inGo)-1],
		url.QueryEscape(secret), url.UserPassword("", secret).String()[1:]}
}

func (k *keys) without(s string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, form := range k.forms {
		s = strings.ReplaceAll(s, form, hidden)
	}
	return s
}

func (k *keys) hide(_ []string, attr slog.Attr) slog.Attr {
	var written string
	switch value := attr.Value.Any().(type) {
	case string:
		written = value
	case error:
		written = value.Error()
	case []byte:
		written = string(value)
	default:
		if attr.Value.Kind() != slog.KindAny {
			return attr
		}
		data, err := json.Marshal(value)
		if written = string(data); err != nil {
			written = fmt.Sprint(value)
		}
	}
	if clean := k.without(written); clean != written {
		attr.Value = slog.StringValue(clean)
	}
	return attr
}
