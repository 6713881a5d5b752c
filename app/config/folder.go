// Package config finds the data folder and reads the settings.
//
// Settings come from .env in the data folder; the environment wins over it.
package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Folder is the absolute path of the data folder.
type Folder string

// FindFolder returns the data folder, which need not exist yet.
func FindFolder() (Folder, error) {
	dir := os.Getenv(DataDir)
	if dir == "" {
		dir = "~/.delta"
	}
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is no home folder; set HOME: %w", err)
		}
		dir = filepath.Join(home, rest)
	}
	dir, err := filepath.Abs(dir)
	return Folder(dir), err
}

// Create makes the folder, for its owner alone.
func (f Folder) Create() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return fmt.Errorf("the data folder can't be made (%w); set %s to a folder that you can write", err, DataDir)
	}
	return nil
}

// Join returns a path inside the folder.
func (f Folder) Join(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// Env is the settings file.
func (f Folder) Env() string { return f.Join(".env") }

// Log is the current log file.
func (f Folder) Log() string { return f.Join("logs", "delta.log") }

// Token is the file that holds the key to the daemon's routes.
func (f Folder) Token() string { return f.Join("token") }

// DaemonLock is held for as long as a daemon runs.
func (f Folder) DaemonLock() string { return f.Join("daemon.lock") }

// Socket is where the daemon listens. A socket's path holds about 100 bytes, so
// under a long folder name it lies in a private folder of /tmp.
func (f Folder) Socket() string { return f.SocketAt("delta.sock") }

// SocketAt is Socket for any path inside the folder.
func (f Folder) SocketAt(names ...string) string {
	path := f.Join(names...)
	if len(path) <= 100 {
		return path
	}
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("/tmp/delta-%d/%x.sock", os.Getuid(), sum[:8])
}
