package capability

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"delta/core/capability/document"
)

const (
	maxCacheBytes = 256 << 20
	// maxCacheAge bounds how long the text of a deleted file lingers.
	maxCacheAge = 30 * 24 * time.Hour
	// cacheBlock is the least that a file takes on a disk.
	cacheBlock = 4 << 10
)

// cached is one file of the cache. It holds only while the document's stamp is the same.
type cached struct {
	Stamp string
	document.Document
}

// read parses a document, unless it is as it was the last time. The cache only
// saves time, so a failure to use it is no error.
func (d *Documents) read(ctx context.Context, file *os.File, withText bool) (document.Document, error) {
	if d.Parser == nil {
		return document.Document{}, errors.New("documents can't be read here")
	}
	identity, stamp := stampOf(file)
	if d.Cache == "" || identity == "" {
		return d.Parser.Parse(ctx, file, withText)
	}
	path := filepath.Join(d.Cache, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, identity, withText))))
	var entry cached
	// Dates with no zone are read as local time, so the zone is part of the stamp.
	version := fmt.Sprint(" ", document.Version, time.Unix(0, 0).Format(" -0700"))
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &entry) == nil && entry.Stamp == stamp+version {
		return entry.Document, nil
	}
	doc, err := d.Parser.Parse(ctx, file, withText)
	if _, after := stampOf(file); err == nil && after == stamp {
		_ = d.keep(path, cached{stamp + version, doc})
	}
	return doc, err
}

func (d *Documents) keep(path string, entry cached) error {
	data, err := json.Marshal(entry)
	if err == nil {
		err = os.MkdirAll(d.Cache, 0o700)
	}
	if err != nil {
		return err
	}
	const slack = maxCacheBytes / 8
	if d.sinceTrim == 0 || d.sinceTrim+len(data) > slack {
		trimCache(d.Cache, maxCacheBytes-slack, time.Now().Add(-maxCacheAge))
		d.sinceTrim = 0
	}
	d.sinceTrim += max(len(data), cacheBlock)
	file, err := os.CreateTemp(d.Cache, "new")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// trimCache keeps the newest files that fit.
func trimCache(dir string, room int64, oldest time.Time) {
	entries, _ := os.ReadDir(dir) // what can't be listed can't be trimmed
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range files {
		if room -= max(f.Size(), cacheBlock); room < 0 || f.ModTime().Before(oldest) {
			_ = os.Remove(filepath.Join(dir, f.Name())) // another process may have been first
		}
	}
}
