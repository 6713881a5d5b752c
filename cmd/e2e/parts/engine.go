package parts

import (
	"context"
	"fmt"
	"io"

	"delta/app/setup/llama"
)

// engineInstaller uses conda-forge alone, so that tests change nothing outside their cache.
func engineInstaller() llama.Installer { return llama.Installer{Dir: cached("llama")} }

// llamaServer returns the program's path, or "" if it is missing.
func llamaServer(ctx context.Context) string { return engineInstaller().Find(ctx, "") }

func fetchLlamaServer(ctx context.Context, progress io.Writer) error {
	if llamaServer(ctx) != "" {
		return nil
	}
	if len(engineInstaller().Ways(ctx)) == 0 {
		return fmt.Errorf("llama-server is missing; put it on the PATH (`brew install llama.cpp`) or install micromamba (%s), then run `%s`",
			"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html", HowToFetch)
	}
	fmt.Fprintln(progress, "The tests run a real model, and llama-server is missing.")
	_, err := engineInstaller().Install(ctx, func(line string) { fmt.Fprintln(progress, line) }, func(_, _ int64) {})
	return err
}
