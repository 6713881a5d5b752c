META = {
    "name": "find_duplicates",
    "description": "List the files that have the same content, and change nothing",
    "required_capabilities": ["fs.list", "fs.read"],
    "params": {"folders": {"type": "paths", "default": ["~/Downloads"]}},
    "phrases": [
        "find duplicates in {folders}",
        "find duplicate files in {folders}",
        "find the duplicates in {folders}",
        "list duplicates in {folders}",
        "show duplicates in {folders}",
        "show me the duplicates in {folders}",
        "are there duplicates in {folders}",
        "are there any duplicates in {folders}",
        "find duplicate files",
        "find duplicates",
    ],
}

UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    groups = sorted(twins(args["folders"]), key=wasted, reverse=True)
    if not groups:
        return "There are no duplicates"
    home = fs.stat("~").path
    lines = ["Found %s, taking up %s:" % (count(sum([len(g) - 1 for g in groups]), "duplicate"), size(sum([wasted(g) for g in groups])))]
    for same in groups[:100]:
        lines.append("- %s (%s)" % (shown(same[0].path, home), size(same[0].size)))
        lines += ["  - copy: " + shown(f.path, home) for f in same[1:11]]
        if len(same) > 11:
            lines.append("  - and %d more" % (len(same) - 11))
    if len(groups) > 100:
        lines.append("- and copies of " + count(len(groups) - 100, "more file"))
    return lines

def wasted(same):
    return same[0].size * (len(same) - 1)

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
