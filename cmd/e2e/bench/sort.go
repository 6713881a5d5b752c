package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"delta/cmd/e2e/harness"
)

const (
	plainLoopArg    = "plain-loop"
	organizeVersion = "3.3.0"
	organizeRules   = `rules:
  - locations: ~/Downloads
    filters: [extension]
    actions:
      - move: "~/Downloads/{extension}/"
`
)

// plainLoop is the baseline: no gate, no journal, no check for a clash.
func plainLoop(dir string) error {
	entries, err := os.ReadDir(dir)
	made := map[string]bool{}
	for _, entry := range entries {
		folder := filepath.Join(dir, strings.TrimPrefix(filepath.Ext(entry.Name()), "."))
		if !made[folder] {
			check(os.Mkdir(folder, 0o777))
			made[folder] = true
		}
		check(os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(folder, entry.Name())))
	}
	return err
}

// organize installs organize-tool from PyPI, once, and returns its path.
func organize() string {
	dir := filepath.Join(must(os.UserCacheDir()), "delta-test", "organize-"+organizeVersion)
	program := filepath.Join(dir, "bin", "organize")
	if _, err := os.Stat(program); err != nil {
		for _, args := range [][]string{{"python3", "-m", "venv", dir}, {dir + "/bin/pip", "install", "-q", "organize-tool==" + organizeVersion}} {
			if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
				panic(fmt.Sprintf("installing organize-tool needs Python with venv: %v\n%s", err, out))
			}
		}
	}
	return program
}

// sortOnce times one whole command in a new home folder, and checks that it did the job.
func sortOnce(files int, command func(home string) []string) (took time.Duration, peakMB float64) {
	home := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "delta-bench"))))
	defer os.RemoveAll(home)
	kinds := strings.Fields("pdf jpg png txt zip mp3 docx csv mp4 html")
	check(os.Mkdir(home+"/Downloads", 0o777))
	check(os.WriteFile(home+"/organize.yaml", []byte(organizeRules), 0o666))
	for i := range files {
		check(os.WriteFile(fmt.Sprintf("%s/Downloads/file-%06d.%s", home, i, kinds[i%len(kinds)]), []byte("content"), 0o666))
	}
	syscall.Sync() // so that no contender pays for writing the files out
	args := command(home)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	start := time.Now()
	out, err := cmd.CombinedOutput()
	took = time.Since(start)
	if sorted := len(must(filepath.Glob(home + "/Downloads/*/*"))); err != nil || sorted != files {
		panic(fmt.Sprintf("%q sorted %d of %d files: %v\n%s", args, sorted, files, err, out))
	}
	peakMB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	if runtime.GOOS == "darwin" {
		peakMB /= 1024
	}
	return took, peakMB
}

func sorting(r *report) {
	tool := organize()
	plain := func(home string) []string { return []string{must(os.Executable()), plainLoopArg, home + "/Downloads"} }
	rival := func(home string) []string {
		return []string{tool, "run", "--format", "errorsonly", home + "/organize.yaml"}
	}
	delta := func(string) []string {
		return []string{filepath.Join(harness.Root(), "bin", "delta"), "ask", "--yes", "sort ~/Downloads by type"}
	}
	var times [5][]time.Duration
	var peak float64
	measure := func(slot, files int, command func(string) []string) (peakMB float64) {
		took, peakMB := sortOnce(files, command)
		times[slot] = append(times[slot], took)
		return peakMB
	}
	// The contenders take turns, so that a busy moment does not fall on one alone.
	for round := range 7 {
		measure(0, 10_000, plain)
		if measure(1, 10_000, delta); round%3 == 0 {
			measure(2, 10_000, rival)
			peak = max(peak, measure(3, 100_000, delta))
			measure(4, 100_000, plain)
		}
	}
	for i, what := range []string{"10,000 files, a plain Go loop", "10,000 files, delta ask --yes", "10,000 files, organize-tool " + organizeVersion,
		"100,000 files, delta ask --yes", "100,000 files, a plain Go loop"} {
		r.figure(fmt.Sprintf("%s (median of %d)", what, len(times[i])), median(times[i]).Round(time.Millisecond).String())
	}
	own := median(times[1])
	r.atMost("Delta's time over the plain loop's", ratio(own, median(times[0])), 2, "×")
	r.atLeast("organize-tool's time over Delta's", ratio(median(times[2]), own), 4, "×")
	r.atMost("Delta's time for 100,000 files over that for 10,000", ratio(median(times[3]), own), 12, "×")
	r.atMost("peak memory of its largest process, for 100,000 files", peak, 400, " MB")
}
