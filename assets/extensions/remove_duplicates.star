META = {
    "name": "remove_duplicates",
    "description": "Move duplicate files to the Trash, and keep the original of each",
    "required_capabilities": ["fs.list", "fs.read", "fs.delete"],
    "params": {"folders": {"type": "paths", "default": ["~/Downloads"]}},
    "phrases": [
        "remove duplicates in {folders}",
        "remove duplicates from {folders}",
        "remove duplicate files in {folders}",
        "remove duplicate files from {folders}",
        "remove the duplicates in {folders}",
        "delete duplicates in {folders}",
        "delete duplicates from {folders}",
        "delete duplicate files in {folders}",
        "find and remove duplicates in {folders}",
        "find and delete duplicates in {folders}",
        "remove duplicate files",
        "delete duplicate files",
    ],
}

UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    home = fs.stat("~").path
    sizes = []
    for same in twins(args["folders"]):
        for copy in same[1:]:
            fs.delete(copy.path, note="keeping " + shown(same[0].path, home))
            sizes.append(copy.size)
    if not sizes:
        return "There are no duplicates"
    return "Moved %s (%s) to the Trash" % (count(len(sizes), "duplicate"), size(sum(sizes)))

def twins(folders):
    """Lists of files with the same content, each with its original first."""
    files = {f.path: f for folder in folders for f in finished(fs.list(folder, recursive=True))}
    by_size, by_hash, projects = {}, {}, {}
    for f in files.values():
        by_size.setdefault(f.size, []).append(f)
    for f in files.values():
        if f.size > 0 and len(by_size[f.size]) > 1 and not in_project(f, projects):
            by_hash.setdefault(fs.hash(f.path), []).append(f)
    by_hash.pop(None, None)  # what can't be read is the same as nothing else
    return [sorted(same, key=originality) for same in by_hash.values() if len(same) > 1]

def originality(f):
    named_as_copy = re.search(r"\(\d{1,3}\)(\.tar)?$|\bcopy\b", f.stem.lower()) != None
    return (named_as_copy, min(f.created or f.modified, f.modified), len(f.path), f.path)

def in_project(f, known):
    """A git project needs its own copy of a file, however many others there are."""
    folder = f.path
    for _ in range(f.rel.count("/")):
        folder = path.dirname(folder)
        if folder not in known:
            known[folder] = fs.exists(path.join(folder, ".git"))
        if known[folder]:
            return True
    return False

def finished(entries):
    """The plain files. A browser keeps "a.zip" beside "a.zip.part" until it is done."""
    busy = set([path.join(path.dirname(f.path), f.stem) for f in entries if f.ext in UNFINISHED])
    return [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.path in busy)]

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")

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
