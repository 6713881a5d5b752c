package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"delta/assets"
	"delta/core/capability"
	"delta/core/change"
	"delta/core/change/treetest"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/proposal"
	"delta/core/sandbox/sandboxtest"
	"delta/core/store"
)

var workerPath string

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m, &workerPath)) }

type tree = map[string]string

// home is a home folder under the default rules, in which programs run in a real worker.
type home struct {
	Sandbox
	t        testing.TB
	dir      string
	db       *store.DB
	declared []string
	session  *capability.Session
}

func newHome(t testing.TB, files tree) *home {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, value := range (tree{"HOME": dir, "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": ""}) {
		t.Setenv(name, value)
	}
	treetest.Write(t, dir, files)
	must(t, os.MkdirAll(dir+"/.delta/policies", 0o700))
	db, err := store.Open(t.Context(), dir+"/.delta/delta.db")
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	h := &home{Sandbox: Sandbox{Worker: workerPath, Limits: DefaultLimits()}, t: t, dir: dir, db: db,
		declared: []string{"fs.list", "fs.read", "fs.write", "fs.move", "fs.delete", "system.read"}}
	h.newGoal()
	return h
}

func (h *home) newGoal() {
	defaults, err := fs.Sub(assets.FS(), "policies")
	must(h.t, err)
	rules, err := gate.LoadRules(defaults, os.DirFS(h.dir+"/.delta/policies"))
	must(h.t, err)
	places, err := place.New(assets.FS(), h.dir+"/.delta", h.dir)
	must(h.t, err)
	stage := change.NewStage(h.dir + "/.delta/" + store.NewID())
	h.t.Cleanup(stage.Close)
	h.session = capability.NewSession(gate.New(h.db, time.Now), proposal.NewTerms(rules, places), stage,
		func(context.Context, *gate.Ruling, proposal.Read) (bool, error) { return false, errors.New("it asked") })
	h.session.Documents = capability.Documents{Parser: h.Sandbox, Cache: h.dir + "/.delta/cache/text"}
}

// run runs lines as the body of run(args), and writes the home folder as ~.
func (h *home) run(lines ...string) (text string, err error) {
	program := Program{Source: "def run(args):\n    " + strings.Join(lines, "\n    "), Declared: h.declared}
	err = h.session.As(h.t.Context(), "ext:test", func() error {
		out, err := h.Run(h.t.Context(), h.session, program)
		text = strings.ReplaceAll(out.Text, h.dir, "~")
		return err
	})
	return text, err
}

func (h *home) gives(want string, lines ...string) {
	h.t.Helper()
	if got, err := h.run(lines...); got != want || err != nil {
		h.t.Errorf("%q\n gave %q, %v\n want %q; %q", lines, got, err, want, h.session.Skipped(capability.Mark{}))
	}
}

func (h *home) fails(want string, lines ...string) {
	h.t.Helper()
	_, err := h.run(lines...)
	says(h.t, err, want)
}

// skipped checks the goal's skips, each by some of its words, and starts a new goal.
func (h *home) skipped(want ...string) {
	h.t.Helper()
	got := h.session.Skipped(capability.Mark{})
	same := len(got) == len(want)
	for i := 0; same && i < len(want); i++ {
		same = strings.Contains(got[i], want[i])
	}
	if !same {
		h.t.Errorf("skipped %q, want %q", got, want)
	}
	h.newGoal()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
