package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"delta/core/agent"
	"delta/core/capability"
	"delta/core/change"
	"delta/core/text"
)

func (k *Kit) reading() []agent.Tool {
	offset := optional("offset", "integer", "")
	return []agent.Tool{
		{Name: "fs_list", Description: "List a folder.", Step: step("Listing", "path"), Run: k.list,
			Params: []agent.Param{required("path"), optional("glob", "string", "like *.{jpg,png}"),
				optional("recursive", "boolean", ""), optional("hidden", "boolean", ""), offset}},
		{Name: "fs_read", Description: "Read a text, PDF or office file, a page at a time.", Step: step("Reading", "path"), Run: k.read,
			Params: []agent.Param{required("path"), offset}},
		{Name: "fs_search", Description: "Find the files below a folder that contain some text.", Step: step("Searching", "path"), Run: k.search,
			Params: []agent.Param{required("path"), required("text"), offset}},
	}
}

func (k *Kit) list(ctx context.Context, args agent.Args, budget int) (string, error) {
	filter := capability.Filter{Glob: args.String("glob"), Recursive: args.Bool("recursive"), Hidden: args.Bool("hidden")}
	listing, err := k.Session.List(ctx, pathArg(args, "path"), filter)
	if err != nil {
		return "", err
	}
	lines := make([]string, len(listing.Entries))
	for i, e := range listing.Entries {
		lines[i] = entryLine(listing.Rel(e), e)
	}
	return fmt.Sprintf("%s in %s\n%s", text.Count(len(lines), "item"), oneLine(shown(listing.Dir)), page(lines, args.Int("offset"), budget)), nil
}

// oneLine keeps a name with a line break in it from posing as two. text.Decode reads it back.
func oneLine(name string) string {
	return strings.NewReplacer("\n", "\ufffd0a", "\r", "\ufffd0d", "\t", "\ufffd09").Replace(text.Encode(name))
}

func entryLine(rel string, e change.Entry) string {
	switch name := oneLine(rel); {
	case e.Mode.IsDir():
		return name + "/"
	case e.IsLink():
		return name + "\tlink"
	default:
		return name + "\t" + humanize.Bytes(uint64(e.Size)) + "\t" + time.Unix(0, e.Modified).Format(time.DateOnly)
	}
}

// page returns the lines from offset on that fit the budget, and says how to get the rest.
func page(lines []string, offset, budget int) string {
	offset = min(max(offset, 0), len(lines))
	end, size := offset, 0
	for ; end < len(lines) && (end == offset || size+len(lines[end]) < budget); end++ {
		size += len(lines[end]) + 1
	}
	out := strings.Join(lines[offset:end], "\n")
	if end < len(lines) {
		out += fmt.Sprintf("\n[%d more; go on with offset=%d]", len(lines)-end, end)
	}
	return out
}

func (k *Kit) read(ctx context.Context, args agent.Args, budget int) (string, error) {
	content, err := k.Session.OpenText(ctx, pathArg(args, "path"))
	if err != nil {
		return "", err
	}
	defer content.Close()
	return readPage(content, max(args.Int("offset"), 0), budget)
}

func readPage(content io.Reader, offset, budget int) (string, error) {
	if _, err := io.CopyN(io.Discard, content, int64(offset)); errors.Is(err, io.EOF) {
		return "", fmt.Errorf("the file ends before offset %d", offset)
	} else if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(content, int64(budget)+1))
	switch {
	case err != nil:
		return "", err
	case len(data) == 0:
		return "[empty]", nil
	case len(data) <= budget:
		return text.Encode(string(data)), nil
	}
	part := text.Clip(string(data), budget)
	if end := strings.LastIndexByte(part, '\n'); end > budget/2 {
		part = part[:end+1]
	}
	return fmt.Sprintf("%s\n[There is more; go on with offset=%d]", text.Encode(part), offset+len(part)), nil
}

func (k *Kit) search(ctx context.Context, args agent.Args, budget int) (string, error) {
	found, hits, err := k.Session.Search(ctx, pathArg(args, "path"), args.String("text"), capability.Filter{})
	if err != nil {
		return "", err
	}
	lines := make([]string, len(hits))
	for i, hit := range hits {
		lines[i] = fmt.Sprintf("%s:%d: %s", oneLine(shown(found.Entries[i].Path)), hit.Line, hit.Excerpt)
	}
	return fmt.Sprintf("Found in %s\n%s", text.Count(len(lines), "file"), page(lines, args.Int("offset"), budget)), nil
}
