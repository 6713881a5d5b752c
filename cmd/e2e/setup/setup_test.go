package setup

import (
	"bufio"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"delta/app/client"
	"delta/app/setup"
	"delta/cmd/e2e/harness"
	"delta/cmd/e2e/parts"
)

// newUser has llama-server on the PATH, no model server, and a hub with only the smallest model.
func newUser(t *testing.T) *harness.Home {
	hub := httptest.NewServer(parts.Hub(t))
	t.Cleanup(hub.Close)
	home := harness.NewHome(t)
	home.Env = append(home.Env, "HF_ENDPOINT="+hub.URL, setup.ProbeVariable+"=none", "LLAMA_ARG_THREADS=1", "PATH="+filepath.Dir(parts.LlamaServer(t)))
	return home
}

func says(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, output)
		}
	}
}

func untouched(t *testing.T, home *harness.Home) {
	t.Helper()
	for _, name := range []string{".env", "models", "engines"} {
		if _, err := os.Stat(home.Path(".delta/" + name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
}

func TestSetupThenAskAnswersFromARealLocalModel(t *testing.T) {
	home := newUser(t)
	stdout, stderr := home.Run(0, "setup", "--yes", "--model", "smollm2-135m")
	says(t, stderr+stdout, "271 MB", "It is weak", "Converting", "now uses SmolLM2 135M")
	if kept, _ := os.ReadDir(home.Path(".delta/models")); len(kept) != 1 || kept[0].Name() != "SmolLM2-135M-Instruct-Q8_0.gguf" {
		t.Errorf("models/ holds %v", kept)
	}
	home.Env = append(home.Env, "PATH="+home.Dir) // the engine's path was saved
	result := harness.JSON[client.Result](home, 0, "ask", "What is the capital of France?")
	if !result.Success || result.ModelCalls == 0 || strings.TrimSpace(result.Response) == "" {
		t.Errorf("got %+v", result)
	}
	t.Logf("the model says: %s", result.Response)
	stdout, _ = home.Run(0, "setup")
	says(t, stdout, "uses the local model")
}

func TestYesTakesASmallerModelAndSaysSoWhateverTheDaemonsEnvironment(t *testing.T) {
	home := newUser(t)
	home.Env = append(home.Env, "HF_HUB_OFFLINE=1")
	home.Run(0, "start", "--headless")
	home.Env = append(home.Env, "HF_HUB_OFFLINE=0")
	stdout, stderr := home.Run(0, "setup", "--yes", "--json")
	says(t, stderr, "can't be had", "403", "next smaller model that can be had is SmolLM2 135M")
	says(t, stdout, `{"success":true`, "SmolLM2-135M-Instruct-Q8_0.gguf")
}

func TestWithNoTerminalItOnlySaysWhatItWouldDo(t *testing.T) {
	home := newUser(t)
	_, stderr := home.Run(3, "setup")
	says(t, stderr, "Download", "add --yes")
	if outcome := harness.JSON[client.SetupOutcome](home, 3, "setup"); outcome.Next == nil || outcome.Next.Bytes < 1e8 {
		t.Errorf("got %+v", outcome)
	}
	home.Run(2, "setup", "--model", "")
	_, stderr = home.Run(1, "setup", "--yes", "--model", "gpt")
	says(t, stderr, "no model or file called gpt", "smollm2-135m")
	untouched(t, home)
}

func TestAFileThatDoesNotLoadIsNotSaved(t *testing.T) {
	home := newUser(t)
	home.Write("cut.gguf", "GGUF and no more")
	_, stderr := home.Run(1, "setup", "--yes", "--model", "cut.gguf")
	says(t, stderr, "can't load ~/cut.gguf")
	untouched(t, home)
}

// onTerminal runs `delta setup`, types a reply to its question, and returns the screen.
func onTerminal(t *testing.T, home *harness.Home, reply string, wantStatus int) string {
	t.Helper()
	cmd := home.Command("setup")
	tty, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	defer time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	screen := bufio.NewReader(tty)
	question, _ := screen.ReadString(']')
	fmt.Fprint(tty, reply)
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("want status %d, got %v:\n%s%s", wantStatus, err, question, rest)
	}
	return question + string(rest)
}

func TestOnATerminalItAsksFirst(t *testing.T) {
	home := newUser(t)
	for _, reply := range []string{"n\n", "\n", "\x03", "\x04"} {
		says(t, onTerminal(t, home, reply, 1), "Download about", "No model was set up")
	}
	untouched(t, home)

	server := parts.StartLlama(t, parts.ChatModel(t), "--alias", "running")
	home.Env = append(home.Env, setup.ProbeVariable+"="+server)
	says(t, onTerminal(t, home, "y\n", 0), "is running at", "now uses running at "+server)
	if result := harness.JSON[client.Result](home, 0, "ask", "What is the capital of France?"); result.ModelCalls == 0 {
		t.Errorf("got %+v", result)
	}
}
