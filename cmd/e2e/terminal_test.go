package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"delta/app/client"
	"delta/cmd/e2e/harness"
	"delta/core/llm/llmtest"
)

const ctrlC, ctrlD = "\x03", "\x04"

// terminal is a run of delta on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	screen string
	// seen is how much of the screen expect has passed.
	seen int
}

func onTerminal(t *testing.T, home *harness.Home, args ...string) *terminal {
	t.Helper()
	cmd := home.Command(args...)
	tty, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	// Killing the command ends a read that would wait for ever.
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Stop()
		_ = errors.Join(cmd.Process.Kill(), cmd.Wait(), tty.Close()) // it has usually ended
	})
	return &terminal{t: t, cmd: cmd, tty: tty}
}

func (term *terminal) read() bool {
	buffer := make([]byte, 4096)
	n, err := term.tty.Read(buffer)
	term.screen += string(buffer[:n])
	return err == nil
}

// expect waits for text to show, and then types keys.
func (term *terminal) expect(text, keys string) {
	term.t.Helper()
	for !strings.Contains(term.screen[term.seen:], text) {
		if !term.read() {
			term.t.Fatalf("%q never showed:\n%s", text, term.screen)
		}
	}
	term.seen += strings.Index(term.screen[term.seen:], text) + len(text)
	if _, err := term.tty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

func (term *terminal) exits(want int) {
	term.t.Helper()
	for more := true; more; {
		more = term.read()
	}
	if err := term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != want || strings.Contains(term.screen, "\x1b") {
		term.t.Fatalf("got %v, want status %d and no escape codes:\n%q", err, want, term.screen)
	}
}

// withAndWithoutDaemon runs a test both ways, each in a new home.
func withAndWithoutDaemon(t *testing.T, test func(t *testing.T, home *harness.Home), script ...llmtest.Step) {
	for name, first := range map[string]string{"in process": "status", "daemon": "start"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := harness.NewHome(t)
			if len(script) > 0 {
				home.Env = append(home.Env, "DELTA_MODEL_URL="+llmtest.NewServer(t, script...).URL)
			}
			home.Run(0, first)
			test(t, home)
		})
	}
}

func wantFile(t *testing.T, home *harness.Home, rel string) {
	t.Helper()
	if _, err := os.Stat(home.Path(rel)); err != nil {
		t.Fatal(err)
	}
}

func TestPromptAppliesOnlyOnYes(t *testing.T) {
	withAndWithoutDaemon(t, func(t *testing.T, home *harness.Home) {
		for i := range 30 {
			home.Write(fmt.Sprintf("Downloads/%02d.txt", i), "text")
		}
		home.Write("Downloads/z\x1b[2J\n.txt", "text")
		for _, no := range []string{"\n", "n\n", ctrlC, ctrlD} {
			term := onTerminal(t, home, "ask", "sort ~/Downloads by type")
			term.expect("Approve?", no)
			term.exits(1)
			wantFile(t, home, "Downloads/00.txt")
			if left := harness.JSON[[]client.Question](home, 0, "approvals"); len(left) > 0 {
				t.Fatalf("%q left %+v waiting", no, left)
			}
		}

		term := onTerminal(t, home, "ask", "sort ~/Downloads by type")
		term.expect("more changes", "")
		term.expect("Approve? [y/N/always, or l to list all]", "yep\n")
		term.expect("Approve? [y/N/always, or l to list all]", "l\n")
		term.expect(`"~/Downloads/txt/z\x1b[2J\n.txt"`, "")
		wantFile(t, home, "Downloads/00.txt")
		term.expect("Approve? [y/N/always]", "y\n")
		term.expect("delta undo", "")
		term.exits(0)
		wantFile(t, home, "Downloads/txt/z\x1b[2J\n.txt")
	})
}

func TestAQuestionMidwayIsAnsweredAndTheRunGoesOn(t *testing.T) {
	read := llmtest.Step{}
	read.Calls = append(read.Calls, llmtest.Call("fs_read", map[string]string{"path": "~/diary.txt"}))
	withAndWithoutDaemon(t, func(t *testing.T, home *harness.Home) {
		home.Write("diary.txt", "text")
		home.Write(".delta/policies/diary.star", `META = {"name": "diary", "actions": ["fs.read"], "may": ["escalate"]}
def evaluate(intent, evidence):
    return escalate("it is private")`)
		term := onTerminal(t, home, "ask", "read my diary")
		term.expect("it is private", "")
		term.expect("Approve?", "y\n")
		term.expect("I have read it.", "")
		term.exits(0)
	}, read, llmtest.Step{Text: "I have read it."})
}

func TestCtrlCStopsTheGoalAndNotTheShell(t *testing.T) {
	hang := llmtest.Step{Text: "Thinking it over \x1b[2J", Hang: true}
	withAndWithoutDaemon(t, func(t *testing.T, home *harness.Home) {
		term := onTerminal(t, home, "ask", "ponder")
		term.expect("Thinking", ctrlC)
		term.exits(1)

		term = onTerminal(t, home, "shell")
		term.expect("delta> ", "ponder\n")
		term.expect("Thinking", ctrlC)
		term.expect("delta> ", "hello\n")
		term.expect("Hello again.", "")
		term.expect("delta> ", ctrlD)
		term.exits(0)
	}, hang, hang, llmtest.Step{Text: "Hello again."})
}

func TestShellIsOneConversationWhichAskCanContinue(t *testing.T) {
	ok := llmtest.Step{Text: "Noted."}
	model := llmtest.NewServer(t, ok, ok, ok, ok)
	home := harness.NewHome(t)
	home.Env = append(home.Env, "DELTA_MODEL_URL="+model.URL)
	shell := home.Command("shell")
	shell.Stdin = strings.NewReader("my cat is Biscuit\r\nand my dog?")
	if out, err := shell.CombinedOutput(); err != nil || string(out) != "Noted.\nNoted.\n" {
		t.Fatalf("got %q, %v", out, err)
	}
	home.Run(0, "ask", "--continue", "and my fish?")
	home.Run(0, "ask", "something new")
	for i, want := range []bool{true, true, true, false} {
		if got := strings.Contains(model.Bodies()[i], "Biscuit"); got != want {
			t.Errorf("request %d holds the first goal: %t, want %t", i+1, got, want)
		}
	}
}

func TestAFailedExtensionIsRepairedAtThePromptAndThenGranted(t *testing.T) {
	const code = `META = {"name": "mark", "description": "Mark it", "required_capabilities": ["fs.write"], "phrases": ["mark it"]}
def run(args):
    fs.write("~/mark", %s)
`
	home := harness.NewHome(t)
	withModel(t, home, calling("extension_save", map[string]any{"code": fmt.Sprintf(code, `"x"`)}), llmtest.Step{Text: "Mended."})
	home.Write("mark.star", fmt.Sprintf(code, "1 // 0"))
	home.Run(0, "ext", "add", "mark.star")

	term := onTerminal(t, home, "ask", "mark it")
	term.expect("Repair it now? [y/N]", "y\n")
	term.expect("with the code]", "l\n")
	term.expect(`+    fs.write("~/mark", "x")`, "y\n")
	term.exits(0)

	term = onTerminal(t, home, "ask", "mark it")
	term.expect("mark (version 2) may create and change files", "always\n")
	term.exits(0)
	home.Run(0, "ask", "mark it")
	wantFile(t, home, "mark")
}
