// Command delta-desktop is Delta as a tray app. It is also the daemon, unless one is running.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"delta/app/client"
	"delta/app/config"
	"delta/app/daemon"
	"delta/app/logging"
	"delta/assets"
	"delta/assets/icons"
	"delta/ui/desktop"
	"delta/ui/desktop/hotkey"
)

// appID is the ID in FyneApp.toml.
const appID = "app.delta.desktop"

var version = "dev"

func main() {
	showVersion := flag.Bool("version", false, "print the version")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "delta-desktop takes no arguments; the commands are those of `delta`.")
		os.Exit(2)
	}
	if *showVersion {
		fmt.Println("delta-desktop", version)
		return
	}
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, client.Sentence(err))
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	folder, err := config.FindFolder()
	if err != nil {
		return err
	}
	// The app lives as long as a daemon does, so it never needs a core of its own.
	core := client.New(folder, func() (client.Core, error) {
		return nil, errors.New("the daemon has stopped; run `delta start`")
	})
	lock, err := claimOrRaise(ctx, folder, core)
	if lock == nil {
		return err
	}
	defer lock.Close()
	slog.SetDefault(logging.New(folder))

	ctx, stopDaemon, err := host(ctx, daemon.Options{Folder: folder, Assets: assets.FS(), Version: version, Desktop: true}, core)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopDaemon()) }()

	settings, _ := config.Load(folder) // a bad setting is named by the first goal that needs it
	key := settings.Get(config.Hotkey)
	fmt.Printf("Delta is running. Press %s, or use its tray icon.\n", key)
	return desktop.Run(ctx, newApp(), desktop.Options{Core: core, Icons: icons.FS(), Hotkey: key, Listen: hotkey.Listen})
}

// newApp sets the ID last. Given one at the start, Fyne keeps a preferences file
// of its own, and logs an error when it reads that while writing it at exit.
func newApp() fyne.App {
	about := fyne.AppMetadata{Name: "Delta", Version: version}
	app.SetMetadata(about)
	a := app.New()
	about.ID = appID
	app.SetMetadata(about)
	return a
}
