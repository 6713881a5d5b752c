// Package engine runs llama-server for the local model.
//
// Every Delta process on a data folder shares one server. Each holds a shared
// file lock, its lease, for as long as it wants the model in memory. A keeper
// process ends the server once it can take that lock alone, so the kernel counts
// the users, however they end.
package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v3/cpu"

	"delta/app/config"
	"delta/core/text"
)

const (
	usualWindow  = 8192
	longestReply = 4096
	// mostThreads is about where memory, not arithmetic, sets the pace.
	mostThreads = 8
)

// Spec is all that makes one server differ from another.
type Spec struct {
	Program, Model string
	Window         int
	// stamp changes when either file does.
	stamp string
}

// FindProgram returns the path of the llama-server that the settings name.
func FindProgram(s config.Settings) (string, error) {
	name := s.Path(config.LlamaServer)
	path, err := exec.LookPath(cmp.Or(name, "llama-server"))
	switch {
	case err == nil:
		return path, nil
	case name == "":
		return "", errors.New("llama-server, which runs the local model, is not on the PATH; run `delta setup`")
	}
	return "", fmt.Errorf("%s is not a program; correct %s, or run `delta setup`", text.Path(name), config.LlamaServer)
}

// Resolve finds the files that the settings name. It starts nothing.
func Resolve(s config.Settings) (Spec, error) {
	spec := Spec{Model: s.Path(config.LocalModel), Window: cmp.Or(s.Int(config.ContextTokens), usualWindow)}
	own, err := trainedWindow(spec.Model)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return spec, fmt.Errorf("the local model %s can't be read (%w); correct %s, or run `delta setup`", text.Path(spec.Model), err, config.LocalModel)
	}
	if own > 0 {
		spec.Window = min(spec.Window, own)
	}
	if spec.Program, err = FindProgram(s); err != nil {
		return spec, err
	}
	for _, path := range []string{spec.Program, spec.Model} {
		if info, err := os.Stat(path); err == nil {
			spec.stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return spec, nil
}

// ModelName is what the local model is called: its file's name.
func ModelName(path string) string {
	return text.Line(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

func (s Spec) id() string {
	sum := sha256.Sum256(fmt.Appendln(nil, s.Program, s.Model, s.Window, s.stamp))
	return fmt.Sprintf("%x", sum[:6])
}

func (s Spec) command(socket, key string) (args, env []string) {
	threads := strconv.Itoa(threads())
	args = []string{
		s.Program, "--model", s.Model, "--host", socket, "--ctx-size", strconv.Itoa(s.Window), "--parallel", "1",
		"--threads", threads, "--n-predict", strconv.Itoa(min(s.Window/2, longestReply)), "--jinja",
	}
	// Newer options go by the environment: a build that lacks one ignores it there, but would refuse the flag.
	return args, append(environment(), "LLAMA_API_KEY="+key, "OMP_NUM_THREADS="+threads,
		"LLAMA_ARG_CACHE_RAM=256", "LLAMA_ARG_REASONING=off", "LLAMA_ARG_THINK_BUDGET=0", "LLAMA_ARG_ENDPOINT_SLOTS=0", "LLAMA_ARG_UI=0")
}

// threads is one for each real core that this process may use. llama-server's own
// choice overlooks a container's limit, and its threads then spin on each other.
func threads() int {
	if n, err := strconv.Atoi(os.Getenv("LLAMA_ARG_THREADS")); err == nil && n > 0 {
		return n
	}
	n := min(runtime.GOMAXPROCS(0), mostThreads)
	if cores, err := cpu.Counts(false); err == nil && cores > 0 {
		n = min(n, cores)
	}
	return n
}

// environment keeps only what finds libraries and picks a graphics card.
func environment() (env []string) {
	names := []string{
		"HOME", "PATH", "TMPDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LLAMA_ARG_N_GPU_LAYERS", "GGML_BACKEND_PATH",
		"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GGML_VK_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "VK_ICD_FILENAMES",
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, name)
	})
}
