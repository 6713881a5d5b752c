package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"delta/core/capability"
)

func TestEachLimitStopsARunAndIsNamed(t *testing.T) {
	const memory, output = "memory limit of 512 MiB, which DELTA_EXT_MEMORY_MB", "output limit of 1024 KiB, which DELTA_EXT_OUTPUT_KB"
	shortCPU := func(l *Limits) { l.CPU = time.Second }
	for name, c := range map[string]struct {
		code, want string
		set        func(*Limits)
	}{
		"hoarding":       {code: "return len(['x' * 1000000 + str(i) for i in range(5000)])", want: memory},
		"doubling":       {code: "s = 'x'\n    while True: s += s", want: memory},
		"less memory":    {"return len([[i] * 200 for i in range(120000)])", "memory limit of 256 MiB", func(l *Limits) { l.MemoryMiB = 256 }},
		"recursion":      {code: "return run(args)", want: "calls itself without end"},
		"a loop":         {"while True: pass", "CPU limit of 1s, which DELTA_EXT_CPU_SECONDS", shortCPU},
		"in a built-in":  {"return max(range(1<<31))", "CPU limit of 1s", shortCPU},
		"the wall clock": {"while True: fs.exists('~')", "time limit of 300ms, which DELTA_EXT_WALL_SECONDS", func(l *Limits) { l.Wall = 300 * time.Millisecond }},
		"returning":      {code: "return 'x' * (1024 * 1024 + 1)", want: output},
		"printing":       {code: "while True: print('x' * 1000)", want: output},
		"one huge call":  {"fs.write('~/big', 'x' * 135000000)", "more than 128 MiB at once", func(l *Limits) { l.MemoryMiB = 2048 }},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, nil)
			if c.set != nil {
				c.set(&h.Limits)
			}
			h.fails(c.want, c.code)
			h.Limits = DefaultLimits()
			h.gives("2", "return 1 + 1")
		})
	}
}

func TestHarmlessWorkOnManyEntriesFitsTheDefaults(t *testing.T) {
	h := newHome(t, tree{"in/0.txt": "x"})
	// Links to a few files are quicker to make than files, and a disk limits the links to one.
	for i := 1; i < 100_000; i++ {
		path := fmt.Sprintf("%s/in/%d.txt", h.dir, i)
		if i%1000 == 0 {
			must(t, os.WriteFile(path, []byte("x"), 0o644))
		} else {
			must(t, os.Link(fmt.Sprintf("%s/in/%d.txt", h.dir, i/1000*1000), path))
		}
	}
	h.gives("100000", "files = sorted(fs.list('~/in'), key=lambda f: (f.size, f.name))", "seen = {f.name: [f.ext, f.modified] for f in files}",
		"for f in files: fs.move(f, path.join('~/out', f.stem[-2:], f.name))", "return len(seen)")
	if ops, _ := h.session.Staged(capability.Mark{}); len(ops) < 100_000 {
		t.Errorf("%d operations were staged", len(ops))
	}
}

func TestAnUndeclaredCapabilityIsRefusedHoweverItIsReached(t *testing.T) {
	h := newHome(t, tree{"a.txt": "secret"})
	h.declared = []string{"fs.list", "fs.write"}
	for code, need := range map[string]string{
		"f = fs; return f.read('~/a.txt')":           "fs.read",
		"getattr(fs, 'del' + 'ete')('~/a.txt')":      "fs.delete",
		"[fs.move][0]('~/a.txt', '~/b.txt')":         "fs.move",
		"return sorted(['~/a.txt'], key=fs.text)":    "fs.read",
		"getattr(fs, 'pack')('~/a.txt', '~/a.zip')":  "fs.read",
		"return getattr(system, 'proc' + 'esses')()": "system.read",
	} {
		h.fails(fmt.Sprintf("needs %q", need), code)
	}
	if ops, _ := h.session.Staged(capability.Mark{}); len(ops) > 0 {
		t.Errorf("staged %v", ops)
	}
}

func TestTheWorkerIsNeverFoundThroughPATH(t *testing.T) {
	h := newHome(t, nil)
	t.Setenv("PATH", filepath.Dir(workerPath))
	self, err := os.Executable()
	must(t, err)
	self, err = filepath.EvalSymlinks(self)
	must(t, err)
	found, err := FindWorker()
	if want := filepath.Join(filepath.Dir(self), "delta"); found != want || err != nil {
		t.Errorf("found %q, %v; want %q", found, err, want)
	}
	for _, h.Worker = range []string{found, "delta"} {
		h.fails("put both of Delta's programs in one folder", "return 1")
	}
}
