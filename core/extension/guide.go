package extension

import (
	"strings"

	"delta/core/capability"
	"delta/core/sandbox"
	"delta/core/sandbox/dialect"
)

const guideExample = `META = {"name": "file_scans", "description": "Move a folder's scans into Scans",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path", "default": "~/Downloads"}},  # path, paths, string, int, bool
    "phrases": ["file the scans in {folder}"]}  # how the user will ask again
def run(args):
    found = fs.list(args["folder"], glob="scan*.pdf")
    for f in found:
        fs.move(f.path, path.join(args["folder"], "Scans", f.name))
    return "Filed %d scans" % len(found)
`

// Guide tells a model how to write an extension. It is made from the API's own
// tables, so it can't fall behind them.
func Guide() string {
	var guide strings.Builder
	guide.WriteString("Write Starlark (like Python), in this form:\n" + guideExample + "Functions, under the capability that they need:")
	needs := ""
	for _, f := range capability.Functions() {
		if now := strings.Join(f.Needs, "+"); now != needs {
			needs = now
			guide.WriteString("\n[" + needs + "]")
		}
		guide.WriteString("\n" + f.Signature() + ": " + f.Doc)
	}
	guide.WriteString("\nAn entry has " + strings.Join(sandbox.EntryFields(), ", ") +
		". ext is lower case with no dot. A file that can't be read gives None. fail(message) applies nothing.\n")
	return guide.String() + dialect.Reference()
}
