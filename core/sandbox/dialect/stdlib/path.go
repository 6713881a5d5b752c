package stdlib

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"delta/core/text"
)

const maxName = 255

func pathModule() starlark.Value {
	return module("path", map[string]Func{
		"join":      join,
		"relpath":   relpath,
		"dirname":   ofPath(func(p string) starlark.Value { return splitPath(p)[0] }),
		"basename":  ofPath(func(p string) starlark.Value { return splitPath(p)[1] }),
		"split":     ofPath(func(p string) starlark.Value { return splitPath(p) }),
		"splitext":  ofPath(splitExt),
		"normpath":  ofPath(func(p string) starlark.Value { return starlark.String(path.Clean(p)) }),
		"isabs":     ofPath(func(p string) starlark.Value { return starlark.Bool(path.IsAbs(p)) }),
		"safe_name": ofPath(safeName),
	})
}

// pathArg is a string, or the path of anything that has one.
type pathArg string

func (p *pathArg) Unpack(v starlark.Value) error {
	if holder, ok := v.(starlark.HasAttrs); ok && v.Type() != "string" {
		if inner, _ := holder.Attr("path"); inner != nil {
			v = inner
		}
	}
	s, ok := v.(starlark.String)
	if !ok {
		return fmt.Errorf("got %s, want a string or an entry", v.Type())
	}
	*p = pathArg(s)
	return nil
}

func ofPath(f func(string) starlark.Value) Func {
	return func(c Call) (starlark.Value, error) {
		var p pathArg
		err := c.Unpack("path", &p)
		return f(string(p)), err
	}
}

func join(c Call) (starlark.Value, error) {
	if len(c.Args) == 0 || len(c.Kwargs) > 0 {
		return nil, errors.New("path.join: call it as path.join(folder, name, ...)")
	}
	joined := make([]byte, 0, 256)
	for _, arg := range c.Args {
		var part pathArg
		if err := part.Unpack(arg); err != nil {
			return nil, fmt.Errorf("path.join: %w", err)
		}
		if path.IsAbs(string(part)) {
			joined = joined[:0]
		} else if len(joined) > 0 && joined[len(joined)-1] != '/' {
			joined = append(joined, '/')
		}
		joined = append(joined, part...)
	}
	return starlark.String(joined), nil
}

func splitPath(p string) starlark.Tuple {
	dir, name := path.Split(p)
	return texts([]string{cmp.Or(strings.TrimRight(dir, "/"), dir), name})
}

func splitExt(p string) starlark.Value {
	_, name := path.Split(p)
	ext := path.Ext(strings.TrimLeft(name, "."))
	return starlark.Tuple(texts([]string{p[:len(p)-len(ext)], ext}))
}

func relpath(c Call) (starlark.Value, error) {
	var target, start pathArg
	if err := c.Unpack("path", &target, "start", &start); err != nil {
		return nil, err
	}
	rel, err := filepath.Rel(string(start), string(target))
	if err != nil {
		return nil, fmt.Errorf("path.relpath: %q and %q must both be absolute or both be relative", target, start)
	}
	return starlark.String(rel), nil
}

// safeName makes any text one visible file name that common disks accept.
func safeName(name string) starlark.Value {
	var safe strings.Builder
	for _, character := range strings.Split(name, "") {
		switch r, _ := utf8.DecodeRuneInString(character); {
		case strings.ContainsRune(`/\:*?"<>|`, r):
			safe.WriteByte('_')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			safe.WriteByte(' ')
		default:
			safe.WriteString(character)
		}
	}
	name = strings.Trim(safe.String(), " .")
	if ext := path.Ext(name); len(name) > maxName {
		if len(ext) > 16 {
			ext = ""
		}
		name = strings.TrimRight(text.Clip(name, maxName-len(ext)), " .") + ext
	}
	return starlark.String(cmp.Or(name, "_"))
}
