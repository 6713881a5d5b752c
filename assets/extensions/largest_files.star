META = {
    "name": "largest_files",
    "description": "List the largest files in a folder and all below it",
    "required_capabilities": ["fs.list"],
    "params": {
        "folder": {"type": "path", "default": "~"},
        "count": {"type": "int", "default": 10},
    },
    "phrases": [
        "show the largest files in {folder}",
        "show the {count} largest files in {folder}",
        "show me the largest files in {folder}",
        "show me the biggest files in {folder}",
        "show the biggest files in {folder}",
        "find the largest files in {folder}",
        "find the {count} largest files in {folder}",
        "find the biggest files in {folder}",
        "list the largest files in {folder}",
        "what are the largest files in {folder}",
        "what are the biggest files in {folder}",
        "what are the {count} largest files in {folder}",
        "what are the {count} biggest files in {folder}",
        "largest files in {folder}",
        "biggest files in {folder}",
        "show my largest files",
        "what are my largest files",
        "what are my biggest files",
    ],
}

def run(args):
    if args["count"] < 1:
        fail("the count must be 1 or more")
    files = [f for f in fs.list(args["folder"], recursive=True) if not (f.is_dir or f.is_link)]
    largest = sorted(files, key=lambda f: -f.size)[:args["count"]]
    home = fs.stat("~").path
    return ["- %s: %s" % (shown(f.path, home), size(f.size)) for f in largest] or "There are no files there"

def size(n):
    for power, unit in [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")]:
        if n >= power * 0.99995:
            return format(n / power, ".1f") + " " + unit
    return "%d B" % n

def shown(file, home):
    """A path on one line, with the home folder as "~"."""
    if (file + "/").startswith(home + "/"):
        file = "~" + file.removeprefix(home)
    return file.replace("\n", "\\n")
