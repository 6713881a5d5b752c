package sandbox

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"delta/core/capability"
	"delta/core/sandbox/dialect"
)

// Unheeded calls are sent this many at a time, or once they are this large.
const (
	batchCalls = 128
	batchBytes = 1 << 20
)

// worker is the confined process's end of the pipe.
type worker struct {
	limits  Limits
	to      *gob.Encoder
	results chan capability.Result

	pending      []call
	pendingBytes int
	printed      strings.Builder
}

// Serve makes this process a worker, and returns its exit status.
func Serve() int {
	from := gob.NewDecoder(bufio.NewReaderSize(os.Stdin, 64<<10))
	var o order
	if err := from.Decode(&o); err != nil {
		fmt.Fprintln(os.Stderr, "Only Delta itself starts a worker.")
		return 2
	}
	_ = time.Local.String() // the zone's file must be read while that is allowed
	missing := append(limit(o.Limits), confine()...)
	w := &worker{limits: o.Limits, to: gob.NewEncoder(os.Stdout), results: make(chan capability.Result)}
	go func() {
		for {
			var result capability.Result
			if from.Decode(&result) != nil {
				os.Exit(1) // Delta is gone, and a worker never outlives it
			}
			w.results <- result
		}
	}()
	if o.Program == nil {
		return w.parse(o.WithText)
	}
	end := w.run(o.Program)
	end.Missing = missing
	w.finish(end)
	return 0
}

func (w *worker) run(program *Program) (end ending) {
	text, err := w.execute(program)
	end.Text, end.Printed = text, w.printed.String()
	if err != nil {
		end.Line, end.Error, end.Meant = dialect.Explain(err)
	}
	if len(end.Text)+len(end.Printed) > w.limits.OutputKiB<<10 {
		return ending{TooLong: true}
	}
	end.Error = end.Error[:min(len(end.Error), 4096)]
	return end
}

func (w *worker) execute(program *Program) (string, error) {
	script, err := dialect.Parse(program.Source)
	if err != nil {
		return "", err
	}
	thread := &starlark.Thread{Print: func(_ *starlark.Thread, line string) {
		if w.printed.WriteString(line + "\n"); w.printed.Len() > w.limits.OutputKiB<<10 {
			w.finish(ending{TooLong: true})
			os.Exit(0)
		}
	}}
	globals, err := script.Exec(thread, w.modules(unheededCalls(script.File)))
	if err != nil {
		return "", err
	}
	run, ok := globals["run"].(starlark.Callable)
	if !ok {
		return "", errors.New("it needs def run(args)")
	}
	value, err := starlark.Call(thread, run, starlark.Tuple{argsOf(program.Args)}, nil)
	if err != nil {
		return "", err
	}
	return show(value), nil
}

// send hands a call to Delta, and waits for its result unless it is unheeded.
func (w *worker) send(c call) capability.Result {
	w.pending = append(w.pending, c)
	for _, arg := range c.Args {
		w.pendingBytes += len(arg)
	}
	if !c.Unheeded || len(w.pending) >= batchCalls || w.pendingBytes >= batchBytes {
		w.flush()
	}
	if c.Unheeded {
		return capability.Result{}
	}
	return <-w.results
}

func (w *worker) flush() {
	if len(w.pending) > 0 {
		w.say(utterance{Calls: w.pending})
	}
	w.pending, w.pendingBytes = w.pending[:0], 0
}

func (w *worker) finish(end ending) {
	w.flush()
	w.say(utterance{End: &end})
}

func (w *worker) say(message utterance) {
	if w.to.Encode(message) != nil {
		os.Exit(1)
	}
}
