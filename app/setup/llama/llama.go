// Package llama finds or installs llama.cpp's llama-server.
//
// A program counts only if it starts. Callers keep two installs into one folder apart.
package llama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"delta/app/setup/fetch"
	"delta/core/text"
)

const program = "llama-server"

// Installer gets llama-server.
type Installer struct {
	// Dir is the installer's own folder, which it empties as it sees fit.
	Dir string
	// Release is the address of GitHub's account of a release; empty leaves that way out.
	Release string
	// System lets it use Homebrew and the distribution's packages, which install outside Dir.
	System bool
	fetch.Downloader
}

// Way is one way to install.
type Way struct {
	// About completes "Install llama.cpp", and says if root is used.
	About string
	// Size is about how many bytes it downloads; zero means unknown.
	Size int64
	// Command does the same by hand.
	Command string
	// run returns the program's path.
	run func(ctx context.Context, progress Progress) (string, error)
}

// Progress hears of a download's bytes.
type Progress func(done, total int64)

func (in Installer) own() string { return filepath.Join(in.Dir, "bin", program) }

// unfinished exists while Dir is being filled, and so after a crash.
func (in Installer) unfinished() string { return in.Dir + ".unfinished" }

// Find returns the first that starts of preferred (which may be empty), the one
// on the PATH and the one installed earlier. With none, it returns "".
func (in Installer) Find(ctx context.Context, preferred string) string {
	names := []string{preferred, program}
	if _, err := os.Stat(in.unfinished()); err != nil {
		names = append(names, in.own())
	}
	for _, name := range names {
		if path := onPath(name); path != "" && starts(ctx, path) == nil {
			return path
		}
	}
	return ""
}

// Install tries each way in turn, telling of each, and returns the program's path.
func (in Installer) Install(ctx context.Context, say func(string), progress Progress) (string, error) {
	ways := in.Ways(ctx)
	for _, way := range ways {
		say("Installing llama.cpp " + way.About)
		path, err := way.run(ctx, progress)
		if err == nil {
			return path, nil
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		say("That failed: " + text.Line(err.Error()))
	}
	return "", fmt.Errorf("llama.cpp could not be installed; run this, then try again:\n  %s", in.byHand(ways))
}

func (in Installer) byHand(ways []Way) string {
	// A way that lacked only a password is the likeliest to work.
	for _, way := range ways {
		if strings.HasPrefix(way.Command, "sudo ") {
			return way.Command
		}
	}
	if len(ways) > 0 && ways[0].Command != "" {
		return ways[0].Command
	}
	source := quote(in.Dir + "-source")
	return fmt.Sprintf("git clone --depth 1 https://github.com/ggml-org/llama.cpp %[1]s && cmake -S %[1]s -B %[2]s && cmake --build %[2]s -j 4 -t %[3]s",
		source, quote(in.Dir), program)
}

// filling empties Dir for fill, and again unless that leaves a program that starts.
func (in Installer) filling(ctx context.Context, fill func() error) (string, error) {
	if err := os.MkdirAll(filepath.Dir(in.Dir), 0o755); err != nil {
		return "", err
	}
	if err := errors.Join(os.WriteFile(in.unfinished(), nil, 0o644), os.RemoveAll(in.Dir)); err != nil {
		return "", err
	}
	err := fill()
	if err == nil {
		err = starts(ctx, in.own())
	}
	if err != nil && os.RemoveAll(in.Dir) != nil {
		return "", err
	}
	return in.own(), cmp.Or(err, os.Remove(in.unfinished()))
}

func onPath(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

func starts(ctx context.Context, path string) error {
	// On macOS a first start compiles shaders.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if err := execute(ctx, nil, path, "--version"); err != nil {
		return fmt.Errorf("it does not start on this %s/%s machine: %w", runtime.GOOS, runtime.GOARCH, err)
	}
	return nil
}

// execute runs a command with no input. Its error ends with the last thing printed.
func execute(ctx context.Context, env []string, argv ...string) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	// A package manager that is asked to stop tidies up; one that is killed does not.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	output, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	said := strings.TrimSpace(string(output))
	said = strings.TrimSpace(said[strings.LastIndexByte(said, '\n')+1:])
	return fmt.Errorf("%s: %s", filepath.Base(argv[0]), cmp.Or(text.Clip(said, 300), err.Error()))
}

// quote writes words as a shell would read them.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./") != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
