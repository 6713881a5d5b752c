package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"delta/core/capability"
	"delta/core/text"
)

// maxMessage bounds what Delta holds of one message from a worker.
const maxMessage = 2 * capability.MaxRead

// process is Delta's end of a worker.
type process struct {
	cmd    *exec.Cmd
	limits Limits
	stderr head
	budget *io.LimitedReader
	from   *gob.Decoder
	to     *gob.Encoder
	stop   func()
}

// start starts a worker, with file as its descriptor 3 if there is one.
func (s Sandbox) start(ctx context.Context, file *os.File, first order) (*process, error) {
	if !filepath.IsAbs(s.Worker) { // exec would look for a bare name in PATH
		return nil, s.cannotStart(fs.ErrNotExist)
	}
	cmd := exec.CommandContext(ctx, s.Worker, WorkerArg)
	cmd.Dir, cmd.Env = string(os.PathSeparator), []string{"GOMAXPROCS=2"}
	if zone, set := os.LookupEnv("TZ"); set {
		cmd.Env = append(cmd.Env, "TZ="+zone)
	}
	if file != nil {
		cmd.ExtraFiles = []*os.File{file}
	}
	p := &process{cmd: cmd, limits: s.Limits}
	cmd.Stderr, cmd.SysProcAttr = &p.stderr, ownGroup()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), s.cannotStart(err))
	}
	p.stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have ended by itself
		_ = cmd.Wait()
	})
	p.budget = &io.LimitedReader{R: stdout}
	p.from, p.to = gob.NewDecoder(bufio.NewReaderSize(p.budget, 64<<10)), gob.NewEncoder(stdin)
	first.Limits = s.Limits
	if err := p.tell(first); err != nil {
		return nil, p.causeOfDeath(ctx)
	}
	return p, nil
}

func (s Sandbox) cannotStart(cause error) error {
	return fmt.Errorf("the sandbox can't start, as it needs %s; put both of Delta's programs in one folder (%w)", text.Path(s.Worker), cause)
}

func (p *process) tell(message any) error { return p.to.Encode(message) }

func (p *process) hear(message *utterance) error {
	p.budget.N = maxMessage
	return p.from.Decode(message)
}

// causeOfDeath explains a worker that went quiet before its end.
func (p *process) causeOfDeath(ctx context.Context) error {
	p.stop()
	state, last := p.cmd.ProcessState, p.stderr.String()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case p.budget.N <= 0:
		return &Failure{Message: fmt.Sprintf("it was stopped for handing over more than %d MiB at once", maxMessage>>20)}
	case strings.Contains(last, "stack overflow"), strings.Contains(last, "stack exceeds"):
		return &Failure{Message: "it was stopped at its memory limit, in a function that calls itself without end"}
	case strings.Contains(last, "out of memory"), strings.Contains(last, "cannot allocate"), strings.Contains(last, "failed to create new OS thread"),
		// Go's runtime doesn't check each of its own allocations, and faults on a refused one.
		// A fault in other code would be a panic.
		strings.HasPrefix(last, "SIGSEGV"), strings.Contains(last, "unexpected signal during runtime execution"):
		return overLimit("memory", fmt.Sprintf("%d MiB", p.limits.MemoryMiB), "DELTA_EXT_MEMORY_MB")
	// The kernel counts in ticks, so the total that it reports can fall a little short.
	case state.UserTime()+state.SystemTime() >= p.limits.CPU*8/10:
		return overLimit("CPU", p.limits.CPU.String(), "DELTA_EXT_CPU_SECONDS")
	}
	line, _, _ := strings.Cut(last, "\n")
	return &Failure{Message: fmt.Sprintf("its process ended early (%v) %s", state, line)}
}

// head keeps the start of what is written to it.
type head struct{ strings.Builder }

func (h *head) Write(p []byte) (int, error) {
	h.Builder.Write(p[:min(len(p), max(2048-h.Len(), 0))])
	return len(p), nil
}
