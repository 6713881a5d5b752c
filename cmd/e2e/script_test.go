// Package e2e drives the built binaries as a user would.
package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"delta/cmd/e2e/harness"
	"delta/core/llm/llmtest"
)

// TestScripts runs testdata/*.txtar. Each script's folder is its HOME. Besides
// testscript's own verbs, there are:
//
//	exits N PROGRAM ARG...   run a program that must exit with status N
//	json PATH [NAME]         stdout is one JSON value; print the part at PATH (such as
//	                         changes.0.op, or . for all) for `stdout`, or keep it in $NAME
//	model REPLY...           serve a scripted model; a reply is text, or "call TOOL {JSON}"
//	replace FILE OLD NEW     change the first OLD in a file
func TestScripts(t *testing.T) {
	delta := harness.Binary(t, "delta")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("DELTA_SETUP_PROBE", "none")
			env.Setenv("PATH", filepath.Dir(delta)+string(os.PathListSeparator)+env.Getenv("PATH"))
			stop := exec.Command(delta, "stop")
			stop.Env = env.Vars
			env.Defer(func() {
				if out, err := stop.CombinedOutput(); err != nil {
					t.Errorf("delta stop: %v: %s", err, out)
				}
			})
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   verb(2, exits),
			"json":    verb(1, pickJSON),
			"replace": verb(3, replace),
			"model": verb(1, func(ts *testscript.TestScript, replies []string) {
				ts.Setenv("DELTA_MODEL_URL", llmtest.NewServer(t, modelSteps(replies)...).URL)
			}),
		},
	})
}

func verb(leastArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("this verb takes no ! and at least %d arguments", leastArgs)
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func pickJSON(ts *testscript.TestScript, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.FieldsFuncSeq(args[0], func(r rune) bool { return r == '.' }) {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if member, ok := object[key]; ok {
			value = member
		} else if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else {
			ts.Fatalf("there is no %s in %v", key, value)
		}
	}
	part, ok := value.(string)
	if !ok {
		encoded, err := json.Marshal(value)
		ts.Check(err)
		part = string(encoded)
	}
	if len(args) > 1 {
		ts.Setenv(args[1], part)
		return
	}
	fmt.Fprintln(ts.Stdout(), part)
}

func replace(ts *testscript.TestScript, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, args[1], args[2], 1)), 0o600))
}

func modelSteps(replies []string) []llmtest.Step {
	steps := make([]llmtest.Step, len(replies))
	for i, reply := range replies {
		if call, ok := strings.CutPrefix(reply, "call "); ok {
			tool, args, _ := strings.Cut(call, " ")
			steps[i].Calls = append(steps[i].Calls, llmtest.Call(tool, json.RawMessage(args)))
		} else {
			steps[i].Text = reply
		}
	}
	return steps
}
