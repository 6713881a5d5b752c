package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/core/change/treetest"
	"delta/core/ledger"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

func TestTwentyCommandsAtOnceLoseNothing(t *testing.T) {
	for _, daemon := range []bool{false, true} {
		t.Run(fmt.Sprint("daemon=", daemon), func(t *testing.T) {
			h := harness.NewHome(t)
			unsorted, sorted := map[string]string{}, map[string]string{}
			for i := range 20 * 10 {
				unsorted[fmt.Sprintf("d%d/%d.e%d", i%20, i, i%3)] = fmt.Sprint(i)
				sorted[fmt.Sprintf("d%d/e%d/%d.e%d", i%20, i%3, i, i%3)] = fmt.Sprint(i)
			}
			treetest.Write(t, h.Path("work"), unsorted)
			atOnce := func(args func(i int) []string) {
				var all sync.WaitGroup
				for i := range 20 {
					commands := []*exec.Cmd{h.Command(args(i)...)}
					if daemon && i == 0 {
						commands = append(commands, h.Command("start", "--headless"))
					}
					for _, cmd := range commands {
						all.Go(func() {
							if out, err := cmd.CombinedOutput(); err != nil {
								t.Errorf("%q: %v: %s", cmd.Args, err, out)
							}
						})
					}
				}
				all.Wait()
			}
			atOnce(func(i int) []string { return []string{"ask", "--yes", fmt.Sprintf("sort ~/work/d%d by type", i)} })
			treetest.Same(t, treetest.Read(t, h.Path("work")), sorted)
			atOnce(func(int) []string { return []string{"undo"} })
			treetest.Same(t, treetest.Read(t, h.Path("work")), unsorted)

			// A run leaves seven entries, and its undo three.
			if report := harness.JSON[ledger.Report](h, 0, "audit", "verify"); !report.Valid || report.Entries != 20*10 {
				t.Errorf("the ledger: %+v", report)
			}
			if runs := harness.JSON[[]api.Run](h, 0, "history"); len(runs) != 20 {
				t.Errorf("the history has %d runs", len(runs))
			}
		})
	}
}

func TestAKillInMidApplyLeavesAllOrNothing(t *testing.T) {
	h := harness.NewHome(t)
	for i := range 5000 {
		h.Write(fmt.Sprintf("Downloads/%04d.txt", i), "")
	}
	before := treetest.Snapshot(t, h.Path("Downloads"))
	for attempt := 0; attempt < 10; attempt++ {
		cmd := h.Command("ask", "--yes", "sort ~/Downloads by type")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan struct{}, 1)
		go func() {
			_ = cmd.Wait()
			ended <- struct{}{}
		}()
		for !exists(h.Path("Downloads/txt/0010.txt")) && len(ended) == 0 {
			runtime.Gosched()
		}
		_ = cmd.Process.Kill()
		<-ended
		halfDone := exists(h.Path("Downloads/4999.txt"))
		run := harness.JSON[[]api.Run](h, 0, "history")[0]
		if run.State == "applied" {
			h.Run(0, "undo")
		}
		treetest.Same(t, treetest.Snapshot(t, h.Path("Downloads")), before)
		if h.Run(0, "audit", "verify"); halfDone {
			if run.State != "interrupted" {
				t.Errorf("the run is %s", run.State)
			}
			return
		}
	}
	t.Fatal("no kill came in mid-apply")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestAnyFileNameSurvivesAndNoneForgesALine(t *testing.T) {
	h := harness.NewHome(t)
	names := []string{"two words.txt", "-rf.txt", "résumé 履歴書 سيرة.txt", "bad\xff\xfe.txt", "x.\xff", "\x1b[2J\x1b[31m.txt", "evil\u202etxt.txt",
		"a\n  delete ~ everything.txt", "b\r  move   a → b.txt", strings.Repeat("n", 251) + ".txt"}
	for _, name := range names {
		h.Write("Downloads/"+name, name)
	}
	before := treetest.Snapshot(t, h.Path("Downloads"))
	shown, _ := h.Run(3, "ask", "sort ~/Downloads by type")
	if strings.ContainsAny(shown, "\x1b\r\u202e") || strings.Count(shown, "\n  move") != len(names) || strings.Contains(shown, "\n  delete") {
		t.Errorf("the preview is:\n%s", shown)
	}
	h.Run(0, "approve", harness.JSON[[]api.Question](h, 0, "approvals")[0].ID)
	for _, name := range names {
		if got, err := os.ReadFile(filepath.Join(h.Path("Downloads"), filepath.Ext(name)[1:], name)); string(got) != name {
			t.Errorf("%q: %v", name, err)
		}
	}
	h.Run(0, "undo")
	treetest.Same(t, treetest.Snapshot(t, h.Path("Downloads")), before)
}

func withModel(t *testing.T, h *harness.Home, steps ...llmtest.Step) *llmtest.Server {
	server := llmtest.NewServer(t, steps...)
	h.Env = append(h.Env, "DELTA_MODEL_URL="+server.URL)
	return server
}

func calling(name string, args map[string]any) llmtest.Step {
	return llmtest.Step{Calls: []llm.Call{llmtest.Call(name, args)}}
}

// A limit on the size of files fails a write as a full disk does, and needs no mount.
func TestAFullDiskChangesNothing(t *testing.T) {
	h := harness.NewHome(t)
	h.Write("work/small", "small")
	h.Write("work/large", strings.Repeat("x", 8<<20))
	before := treetest.Snapshot(t, h.Path("work"))
	withModel(t, h, calling("fs_move", map[string]any{"path": "work/small", "to": "work/new/"}),
		calling("fs_copy", map[string]any{"path": "work/large", "to": "work/new/"}), llmtest.Step{Text: "Done."})
	limited := func(blocks int, goal string) string {
		cmd := h.Command()
		cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", fmt.Sprintf(`ulimit -f %d; exec "$0" ask --yes "$1"`, blocks), cmd.Path, goal}
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("exit status %d: %s", cmd.ProcessState.ExitCode(), out)
		}
		treetest.Same(t, treetest.Snapshot(t, h.Path("work")), before)
		return string(out)
	}
	if out := limited(4096, "copy it"); !strings.Contains(out, "Nothing was changed: the disk is too full for ~/work/new/large; free some space") {
		t.Errorf("got %q", out)
	}
	if out := limited(1, "sort ~/work by type"); !strings.Contains(out, "full") || strings.Count(out, "\n") != 1 {
		t.Errorf("with no room for the ledger, got %q", out)
	}
	h.Run(0, "audit", "verify")
}

func TestAModelThatFailsGivesOneSentenceAndChangesNothing(t *testing.T) {
	h := harness.NewHome(t)
	h.Write("work/a", "A")
	const key = "sk-not-a-real-key-123456"
	h.Env = append(h.Env, "DELTA_MODEL_KEY="+key)
	withModel(t, h, calling("fs_delete", map[string]any{"path": "work/a"}), llmtest.Step{Status: 401, Text: "Incorrect API key: " + key})
	stdout, stderr := h.Run(1, "ask", "--yes", "delete it")
	log, _ := os.ReadFile(h.Path(".delta/logs/delta.log"))
	if !strings.Contains(stderr, "DELTA_MODEL_KEY") || strings.Contains(stdout+stderr+string(log), key) || len(log) == 0 {
		t.Errorf("got %q and %q, and logged %q", stdout, stderr, log)
	}
	treetest.Same(t, treetest.Read(t, h.Path("work")), map[string]string{"a": "A"})
}
