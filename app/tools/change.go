package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"delta/core/agent"
	"delta/core/capability"
	"delta/core/text"
)

func (k *Kit) changing() []agent.Tool {
	ends := []agent.Param{required("path"), {Name: "to", Type: "string", Description: "new path, or folder/"}}
	return []agent.Tool{
		{Name: "fs_write", Description: "Create or replace a file.", Step: step("Preparing to write", "path"), Run: k.write,
			Params: []agent.Param{required("path"), required("content")}},
		{Name: "fs_edit", Description: "Replace text that occurs once in a file.", Step: step("Preparing to edit", "path"), Run: k.edit,
			Params: []agent.Param{required("path"), required("old"), required("new")}},
		{Name: "fs_move", Description: "Move or rename a file or folder.", Step: step("Preparing to move", "path"),
			Params: ends, Run: k.transfer("move", k.Session.Move)},
		{Name: "fs_copy", Description: "Copy a file or folder.", Step: step("Preparing to copy", "path"),
			Params: ends, Run: k.transfer("copy", k.Session.Copy)},
		{Name: "fs_delete", Description: "Move a file or folder to the Trash.", Step: step("Preparing to trash", "path"), Run: k.delete,
			Params: []agent.Param{required("path")}},
		{Name: "fs_mkdir", Description: "Make an empty folder.", Step: step("Preparing to make", "path"), Run: k.mkdir,
			Params: []agent.Param{required("path")}},
	}
}

func staged(verb, path string, err error) (string, error) {
	return "Staged: " + verb + " " + oneLine(shown(path)), err
}

func (k *Kit) write(ctx context.Context, args agent.Args, _ int) (string, error) {
	path, err := k.Session.WriteText(ctx, pathArg(args, "path"), text.Decode(args.String("content")))
	return staged("write", path, err)
}

func (k *Kit) edit(ctx context.Context, args agent.Args, _ int) (string, error) {
	file, _, err := k.Session.Open(ctx, pathArg(args, "path"))
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := capability.ReadAll(file)
	if err == nil {
		content, err = replaceOnce(content, text.Decode(args.String("old")), text.Decode(args.String("new")))
	}
	if err != nil {
		return "", err
	}
	path, err := k.Session.WriteText(ctx, pathArg(args, "path"), content)
	return staged("edit", path, err)
}

func replaceOnce(content, old, with string) (string, error) {
	// Models write line feeds, whatever the file has.
	if strings.Count(content, "\r\n") == strings.Count(content, "\n") && strings.Contains(content, "\r\n") {
		windows := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		old, with = windows.Replace(old), windows.Replace(with)
	}
	switch n := strings.Count(content, old); {
	case old == "":
		return "", errors.New("old is empty; give the exact text to replace")
	case n == 0:
		return "", errors.New("the file does not contain old; read it and copy the text exactly")
	case n > 1:
		return "", fmt.Errorf("old occurs %d times; include more of the text around it", n)
	}
	return strings.Replace(content, old, with, 1), nil
}

func (k *Kit) transfer(verb string, stage func(ctx context.Context, from, to string) (string, error)) runFunc {
	return func(ctx context.Context, args agent.Args, _ int) (string, error) {
		from, to := pathArg(args, "path"), pathArg(args, "to")
		// As with mv, a folder as the target means "into it".
		places := k.Session.Terms.Places
		target, _ := k.Session.Stage.Look(places.Expand(to), true) // staging reports what is wrong
		if to != "" && (strings.HasSuffix(to, "/") || target.Mode.IsDir()) {
			to = filepath.Join(places.Expand(to), filepath.Base(places.Expand(from)))
		}
		chosen, err := stage(ctx, from, to)
		return staged(verb+" to", chosen, err)
	}
}

func (k *Kit) delete(ctx context.Context, args agent.Args, _ int) (string, error) {
	return staged("trash", pathArg(args, "path"), k.Session.Delete(ctx, pathArg(args, "path"), ""))
}

func (k *Kit) mkdir(ctx context.Context, args agent.Args, _ int) (string, error) {
	return staged("make", pathArg(args, "path"), k.Session.Mkdir(ctx, pathArg(args, "path")))
}
