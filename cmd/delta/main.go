// Command delta is Delta's command line and its headless daemon.
package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"

	"delta/app/client"
	"delta/app/config"
	"delta/app/daemon"
	"delta/app/doctor"
	"delta/app/engine"
	"delta/app/logging"
	"delta/app/models"
	"delta/assets"
	"delta/core/sandbox"
	"delta/ui/cli"
)

var version = "dev"

func main() {
	if len(os.Args) == 2 && os.Args[1] == sandbox.WorkerArg {
		os.Exit(sandbox.Serve())
	}
	if len(os.Args) > 1 && os.Args[1] == engine.KeeperArg {
		os.Exit(engine.Keep(os.Args[2:]))
	}
	os.Exit(commandLine())
}

func commandLine() int {
	folder, noFolder := config.FindFolder()
	opts := daemon.Options{Folder: folder, Assets: assets.FS(), Version: version}
	openHere := func() (client.Core, error) {
		// A command is soon over, so it collects garbage seldom until it has grown large.
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(300 << 20)
		slog.SetDefault(logging.New(folder))
		return daemon.Open(opts)
	}
	examine := func(ctx context.Context) []client.Check {
		slog.SetDefault(slog.New(slog.DiscardHandler)) // the findings say it all, and a log would make the data folder
		return doctor.Run(ctx, folder, opts.Assets)
	}
	return cli.Run(context.Background(), cli.Env{
		Version: version,
		Connect: func() (*client.Client, error) { return client.New(folder, openHere), noFolder },
		Serve:   func(ctx context.Context, ready func()) error { return daemon.Serve(ctx, opts, ready) },
		Doctor:  examine,
		Model:   func(ctx context.Context) client.ModelStatus { return models.Status(ctx, folder) },
		In:      os.Stdin, Out: os.Stdout, Err: os.Stderr,
	}, os.Args[1:])
}
