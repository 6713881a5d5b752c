package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/capability"
	"delta/core/change"
)

func valueOf(thread *starlark.Thread, r capability.Result) (starlark.Value, error) {
	switch r.Kind {
	case capability.String:
		return starlark.String(r.Text), nil
	case capability.OneEntry:
		return (*entry)(&r.Entries[0]), nil
	case capability.Entries:
		entries := make([]starlark.Value, len(r.Entries))
		for i := range r.Entries {
			entries[i] = (*entry)(&r.Entries[i])
		}
		return starlark.NewList(entries), nil
	case capability.JSON, capability.Stored:
		value, err := starlark.Call(thread, json.Module.Members["decode"], starlark.Tuple{starlark.String(r.Text)}, nil)
		if err == nil && r.Kind == capability.JSON {
			value = withFields(value)
		}
		return value, err
	}
	return starlark.None, nil
}

func argsOf(args map[string]any) starlark.Value {
	dict := starlark.NewDict(len(args))
	for _, name := range slices.Sorted(maps.Keys(args)) {
		var value starlark.Value = starlark.None
		switch v := args[name].(type) {
		case string:
			value = starlark.String(v)
		case int64:
			value = starlark.MakeInt64(v)
		case bool:
			value = starlark.Bool(v)
		case []string:
			items := make([]starlark.Value, len(v))
			for i, item := range v {
				items[i] = starlark.String(item)
			}
			value = starlark.NewList(items)
		}
		_ = dict.SetKey(starlark.String(name), value) // fails only when frozen
	}
	return dict
}

// show words what run returned: a string as it is, and a list a line at a time.
func show(value starlark.Value) string {
	switch v := value.(type) {
	case starlark.NoneType:
		return ""
	case starlark.String:
		return string(v)
	case *starlark.List:
		var lines []string
		for item := range v.Elements() {
			lines = append(lines, show(item))
		}
		return strings.Join(lines, "\n")
	case *entry:
		return v.Path
	}
	return value.String()
}

// record is a dict whose keys are also fields.
type record struct{ *starlark.Dict }

func withFields(value starlark.Value) starlark.Value {
	switch v := value.(type) {
	case *starlark.Dict:
		return record{v}
	case *starlark.List:
		for i := range v.Len() {
			_ = v.SetIndex(i, withFields(v.Index(i))) // fails only when frozen
		}
	}
	return value
}

func (r record) Type() string { return "record" }

func (r record) Attr(name string) (starlark.Value, error) {
	if value, found, _ := r.Get(starlark.String(name)); found {
		return value, nil
	}
	return r.Dict.Attr(name)
}

func (r record) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	return r.Dict.CompareSameType(op, other.(record).Dict, depth)
}

// entry is a file or folder. Entries compare by path, and answer to f["name"] too.
type entry capability.File

func (e *entry) String() string        { return "entry(" + starlark.String(e.Path).String() + ")" }
func (e *entry) Type() string          { return "entry" }
func (e *entry) Freeze()               {}
func (e *entry) Truth() starlark.Bool  { return true }
func (e *entry) Hash() (uint32, error) { return starlark.String(e.Path).Hash() }

func (e *entry) Cmp(other starlark.Value, _ int) (int, error) {
	return strings.Compare(e.Path, other.(*entry).Path), nil
}

// EntryFields lists the fields of an entry.
func EntryFields() []string {
	return []string{"path", "rel", "name", "stem", "ext", "size", "is_dir", "is_link", "modified", "added", "created", "accessed"}
}

func (e *entry) AttrNames() []string { return EntryFields() }

func (e *entry) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, _ := starlark.AsString(key)
	value, err := e.Attr(name)
	return value, err == nil, nil
}

func (e *entry) Attr(name string) (starlark.Value, error) {
	switch name {
	case "path":
		return starlark.String(e.Path), nil
	case "rel":
		return starlark.String(e.Path[e.Rel:]), nil
	case "name":
		return starlark.String(filepath.Base(e.Path)), nil
	case "stem":
		stem, _ := e.split()
		return starlark.String(stem), nil
	case "ext":
		_, ext := e.split()
		return starlark.String(lower(strings.TrimPrefix(ext, "."))), nil
	case "size":
		return starlark.MakeInt64(e.Size), nil
	case "is_dir":
		return starlark.Bool(e.Mode.IsDir()), nil
	case "is_link":
		return starlark.Bool(change.Info{Mode: e.Mode}.IsLink()), nil
	case "modified":
		return starlark.MakeInt64(e.Modified / 1e9), nil
	case "added":
		return seconds(e.Added), nil
	case "created":
		return seconds(e.Created), nil
	case "accessed":
		return seconds(e.Accessed), nil
	}
	return nil, starlark.NoSuchAttrError("an entry has no ." + name + ", only " + strings.Join(EntryFields(), ", "))
}

func (e *entry) split() (stem, dotExt string) {
	if e.Mode.IsDir() {
		return filepath.Base(e.Path), ""
	}
	return change.SplitName(filepath.Base(e.Path))
}

// lower leaves a name that is not UTF-8 as it is, which ToLower would not.
func lower(s string) string {
	if strings.ToValidUTF8(s, "") != s {
		return s
	}
	return strings.ToLower(s)
}

func seconds(nanos int64) starlark.Value {
	if nanos == 0 {
		return starlark.None
	}
	return starlark.MakeInt64(nanos / 1e9)
}
