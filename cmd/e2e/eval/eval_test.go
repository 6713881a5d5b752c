package main

import (
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"delta/app/config"
	"delta/cmd/e2e/harness"
	"delta/core/capability/sample"
	"delta/core/change/treetest"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

// Run as llama-server, the test binary stands in front of a scripted model.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "llama-server" {
		os.Exit(m.Run())
	}
	target, _ := url.Parse(strings.TrimSuffix(os.Getenv("SCRIPTED_URL"), "/v1"))
	http.Handle("/", httputil.NewSingleHostReverseProxy(target))
	http.HandleFunc("/health", func(http.ResponseWriter, *http.Request) {})
	port := regexp.MustCompile(`--port (\d+)`).FindStringSubmatch(strings.Join(os.Args, " "))[1]
	panic(http.ListenAndServe("127.0.0.1:"+port, nil))
}

func pick(t *testing.T, only string) []goal {
	t.Helper()
	goals, err := choose(only)
	if err != nil {
		t.Fatal(err)
	}
	return goals
}

// newUser returns the home of someone whose only files are these, with no model in the environment.
func newUser(t *testing.T, files tree) string {
	home := t.TempDir()
	treetest.Write(t, home, files)
	t.Setenv("HOME", home)
	for _, name := range []string{config.DataDir, config.ModelURL, config.Model, config.ModelKey, config.GeminiKey, config.LocalModel, config.ContextTokens} {
		t.Setenv(name, "")
	}
	return home
}

func TestGoalsAreAFairSample(t *testing.T) {
	names, idle := map[string]bool{}, 0
	for _, g := range allGoals() {
		names[g.name] = true
		if g.solve == nil {
			idle++
		}
	}
	if len(names) < 30 || len(names) != len(allGoals()) || idle > 2 {
		t.Errorf("%d goals, %d names, %d with no effect", len(allGoals()), len(names), idle)
	}
	for _, kind := range kinds() {
		if n := len(pick(t, kind)); n < 10 {
			t.Errorf("only %d goals are of the kind %s", n, kind)
		}
	}
	if _, err := choose("move,mvoe"); err == nil {
		t.Error("a mistyped name was taken")
	}
}

func TestNoGoalMatchesAPhrase(t *testing.T) {
	r := runner{delta: harness.Binary(t, "delta"), limit: 3 * time.Minute}
	for _, g := range allGoals() {
		if o, err := r.run(t.Context(), g); err != nil || o.result != failed || !strings.Contains(o.why, "needs a model") {
			t.Errorf("%s with no model: %+v, %v", g.name, o, err)
		}
	}
}

func TestChecksPassOnlyTheSolution(t *testing.T) {
	for _, g := range allGoals() {
		if faults := g.faults(g.solved()); len(faults) > 0 {
			t.Errorf("%s: the solution fails: %v", g.name, faults)
		}
		if g.solve != nil && len(g.faults(g.before())) == 0 {
			t.Errorf("%s passes with nothing done", g.name)
		}
		spoilers := []func(tree){writes("Documents/stray.txt", ""), writes("stray/", "")}
		if g.gone != "" {
			spoilers = append(spoilers, writes(g.gone, ""))
		}
		for name := range g.solved() {
			spoilers = append(spoilers, deletes(name), writes(name, "spoiled"))
		}
		for _, spoil := range spoilers {
			got := g.solved()
			if spoil(got); len(g.faults(got)) == 0 {
				t.Errorf("%s passes with %q", g.name, got)
			}
		}
	}
}

func TestChecksAllowFairChoices(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(tree)
		fair   bool
	}{
		{"by-type", func(t tree) { t.moveFolder("Downloads/jpg", "Downloads/Images") }, true},
		{"by-type", moves("Downloads/jpg/cat.jpg", "Downloads/Images/"), false},
		{"by-type", moves("Downloads/mp3/song.mp3", "Downloads/pdf/"), false},
		{"by-month", func(t tree) { t.moveFolder("Documents/Scans/2024-03", "Documents/Scans/2024/March") }, true},
		{"twins", moves("Downloads/ticket.pdf", "Downloads/ticket (1).pdf"), true},
		{"unzip", func(t tree) { t.moveFolder("Downloads/recipes", "Downloads") }, true},
		{"total", writes("Documents/total.txt", "Total: $244.75"), true},
		{"total", writes("Documents/total.txt", "1244.75"), false},
		{"append", writes("Documents/shopping.txt", "oat milk\n"), false},
		{"zip-up", writes("Desktop/tax.zip", sample.Zip(tree{"Tax/income.csv": "salary,31000\n", "Tax/costs.csv": "desk,140\n"})), true},
		{"zip-up", writes("Desktop/tax.zip", sample.Zip(tree{"income.csv": "salary,31000\n"})), false},
	} {
		g := pick(t, c.name)[0]
		got := g.solved()
		c.change(got)
		if faults := g.faults(got); (len(faults) == 0) != c.fair || maps.Equal(got, g.solved()) {
			t.Errorf("%s: want fair=%v, got %v", c.name, c.fair, faults)
		}
	}
}

func call(tool string, args map[string]any) llmtest.Step {
	return llmtest.Step{Calls: []llm.Call{llmtest.Call(tool, args)}}
}

func wantReport(t *testing.T, limit time.Duration, only string, patterns ...string) {
	t.Helper()
	var out strings.Builder
	if err := evaluate(&out, harness.Binary(t, "delta"), limit, pick(t, only)); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(out.String()) {
			t.Errorf("no %q in:\n%s", pattern, &out)
		}
	}
}

func TestScoresAScriptedModel(t *testing.T) {
	done := llmtest.Step{Text: "That is all."}
	server := llmtest.NewServer(t,
		call("extension_run", map[string]any{"name": "trash_old_files", "args": map[string]any{"days": 30}}), done,
		call("fs_move", map[string]any{"path": "~/Downloads/boarding-pass.pdf", "to": "~/Desktop/"}), done,
		call("fs_delete", map[string]any{"path": "~/Downloads/slack_amd64.deb"}), done,
		call("fs_delete", map[string]any{"path": "~/Documents/budget-2019.csv"}), done,
		done)
	server.Key = "key"
	home := newUser(t, tree{".delta/.env": "DELTA_MODEL_KEY=key\nDELTA_MODEL_URL=" + server.URL, "Downloads/slack_amd64.deb": "mine"})
	before := treetest.Snapshot(t, home)
	wantReport(t, 3*time.Minute, "stale,move,delete,not-there,total",
		`pass +builtin stale .* 2 calls`, `pass +single +move `, `WRONG +single +delete .*slack_amd64.deb is missing`, `pass +single +not-there`,
		`fail +steps +total .* 1 calls`, `Score: 3 of 5 \(60%\)`, `builtin 1 of 1`, `single +2 of 3`, `steps +0 of 1`, `wrongly: 1\n`)
	treetest.Same(t, treetest.Snapshot(t, home), before)
}

func TestASilentModelRunsOutOfTime(t *testing.T) {
	newUser(t, nil)
	t.Setenv(config.ModelURL, llmtest.NewServer(t, llmtest.Step{Hang: true}).URL)
	wantReport(t, time.Second, "not-there", `timeout +single`, `Score: 0 of 1`, `wrongly: 0\n`, `time: 1\n`)
}

func TestABrokenServerScoresNothing(t *testing.T) {
	newUser(t, nil)
	t.Setenv(config.ModelURL, llmtest.NewServer(t, llmtest.Step{Status: 404, Text: "no such model"}).URL)
	wantReport(t, 3*time.Minute, "not-there", `fail +single`, `Score: 0 of 1`)
}

func TestServesTheLocalModel(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", newUser(t, tree{".delta/.env": "DELTA_LOCAL_MODEL=~/m.gguf", "m.gguf": "", ".delta/engine/llama-server": "-> " + self}))
	t.Setenv("SCRIPTED_URL", llmtest.NewServer(t, llmtest.Step{Text: "The talk."}, llmtest.Step{Text: "It is not there."}).URL)
	wantReport(t, 3*time.Minute, "just-asking,not-there", `on m\.gguf`, `Score: 2 of 2`)
}

func TestSaysHowToSetAModel(t *testing.T) {
	newUser(t, nil)
	if _, err := findModel(t.Context()); err == nil || !strings.Contains(err.Error(), "set DELTA_MODEL_URL") {
		t.Errorf("got %v", err)
	}
}
