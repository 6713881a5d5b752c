package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// Migrations are numbered from 1 without gaps. A released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (db *DB) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	// SQLite does not wait its turn when it switches to WAL, so first starts queue here.
	lock := flock.New(db.path + ".lock")
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("the database can't be locked: %w", err)
	}
	defer lock.Close()

	version, err := db.version(ctx)
	switch {
	case err != nil || version == len(files):
		return err
	case version > len(files):
		return fmt.Errorf("%s was written by a newer Delta and was left as it is; update Delta", db.path)
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	folder, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.DB, folder, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func (db *DB) version(ctx context.Context) (version int, err error) {
	var started bool
	err = db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'`).Scan(&started)
	if err == nil && started {
		err = db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&version)
	}
	return version, err
}
