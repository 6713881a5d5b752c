// Package treetest builds and compares folder trees for tests.
package treetest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// T is the part of testing.T that property tests have too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Write makes files under dir. A name that ends in "/" is a folder, and content
// that starts with "-> " is a symbolic link.
func Write(t T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil && strings.HasSuffix(name, "/") {
			err = os.MkdirAll(path, 0o755)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatalf("making %q: %v", name, err)
		}
	}
}

// Read returns what is under dir, in the form that Write takes. Only empty folders are named.
func Read(t T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	walk(t, dir, func(rel string, info fs.FileInfo, content string) {
		delete(files, filepath.Dir(rel)+"/")
		if info.IsDir() {
			rel += "/"
		}
		files[rel] = content
	})
	return files
}

// Snapshot records the name, bytes, mode and modification time of everything under dir.
func Snapshot(t T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	walk(t, dir, func(rel string, info fs.FileInfo, content string) {
		files[rel] = fmt.Sprintf("%v %d %.8x", info.Mode(), info.ModTime().UnixNano(), sha256.Sum256([]byte(content)))
	})
	return files
}

// Same fails the test, naming each difference, unless the trees are equal.
func Same(t T, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		g, inGot := got[name]
		w, inWant := want[name]
		switch {
		case !inWant:
			differences = append(differences, fmt.Sprintf("%q should not be there", name))
		case !inGot:
			differences = append(differences, fmt.Sprintf("%q is missing", name))
		case g != w:
			differences = append(differences, fmt.Sprintf("%q is %.200q, want %.200q", name, g, w))
		}
	}
	if n := len(differences); n > 0 {
		t.Fatalf("%d differences:\n%s", n, strings.Join(differences[:min(n, 20)], "\n"))
	}
}

func walk(t T, dir string, visit func(rel string, info fs.FileInfo, content string)) {
	t.Helper()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		var content string
		if info.Mode()&fs.ModeSymlink != 0 {
			content, err = os.Readlink(path)
			content = "-> " + content
		} else if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		}
		visit(path[len(dir)+1:], info, content)
		return err
	})
	if err != nil {
		t.Fatalf("reading %s: %v", dir, err)
	}
}
