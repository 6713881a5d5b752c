META = {
    "name": "disk_use",
    "description": "Show what takes up the most space in a folder, hidden files included",
    "required_capabilities": ["fs.list"],
    "params": {"folder": {"type": "path", "default": "~"}},
    "phrases": [
        "what is using my disk",
        "what is using my disk space",
        "what is using disk space",
        "what is taking up space",
        "what is taking up space in {folder}",
        "what is using space in {folder}",
        "what's using my disk",
        "what's using my disk space",
        "what's taking up space",
        "what's taking up space in {folder}",
        "show the largest folders in {folder}",
    ],
}

def run(args):
    sizes = {}
    for f in fs.list(args["folder"], recursive=True, hidden=True):
        if not (f.is_dir or f.is_link):
            top = path.join(args["folder"], f.rel.split("/")[0])
            sizes[top] = sizes.get(top, 0) + f.size
    home = fs.stat("~").path
    largest = sorted(sizes.items(), key=lambda item: -item[1])[:10]
    heading = "%s holds %s" % (shown(args["folder"], home), size(sum(sizes.values())))
    return [heading] + ["- %s: %s" % (shown(top, home), size(n)) for top, n in largest]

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
