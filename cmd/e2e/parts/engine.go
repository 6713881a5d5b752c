package parts

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
)

// llamaServer returns the program's path, or "" if it is missing.
func llamaServer() string {
	return firstProgram("llama-server", cached("llama", "bin", "llama-server"))
}

func firstProgram(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func fetchLlamaServer(ctx context.Context, progress io.Writer) error {
	if llamaServer() != "" {
		return nil
	}
	// micromamba's installer leaves it off the PATH until the next login.
	manager := firstProgram("micromamba", os.Getenv("MAMBA_EXE"), os.Getenv("HOME")+"/.local/bin/micromamba", "mamba", "conda")
	if manager == "" {
		return fmt.Errorf("llama-server is missing, and so is micromamba, which would install it; "+
			"put either on the PATH (`brew install llama.cpp`, or see %s), then run `%s`",
			"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html", HowToFetch)
	}
	spec, dir := "llama.cpp=*=cpu*", cached("llama")
	if runtime.GOOS == "darwin" {
		spec = "llama.cpp"
	}
	fmt.Fprintf(progress, "Installing llama.cpp from conda-forge into %s, to run a real model in tests.\n", dir)
	if err := os.RemoveAll(dir); err != nil { // what an interrupted install left
		return err
	}
	install := exec.CommandContext(ctx, manager, "create", "-q", "-y", "-p", dir, "--override-channels", "-c", "conda-forge", spec)
	install.Stderr = progress
	if err := install.Run(); err != nil {
		_ = os.RemoveAll(dir) // half of it must not pass for the whole
		return fmt.Errorf("llama.cpp could not be installed (%w); put llama-server on the PATH, or run `%s` again", err, HowToFetch)
	}
	return nil
}
