META = {
    "name": "trash_old_files",
    "description": "Move a folder's files that have not changed for some days to the Trash",
    "required_capabilities": ["fs.list", "fs.delete"],
    "params": {
        "folder": {"type": "path", "default": "~/Downloads"},
        "days": {"type": "int", "default": 90},
    },
    "phrases": [
        "trash files older than {days} days in {folder}",
        "trash files in {folder} older than {days} days",
        "trash the files in {folder} older than {days} days",
        "delete files older than {days} days in {folder}",
        "delete files older than {days} days from {folder}",
        "delete files in {folder} older than {days} days",
        "remove files older than {days} days from {folder}",
        "trash old files in {folder}",
        "delete old files in {folder}",
        "trash downloads older than {days} days",
        "delete downloads older than {days} days",
        "trash old downloads",
        "delete old downloads",
    ],
}

UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    if args["days"] < 1:
        fail("the number of days must be 1 or more")
    cutoff = time.now() - args["days"] * time.DAY

    # Subfolders are left whole: an old file may belong to a project that is in use.
    old = [f for f in finished(fs.list(args["folder"])) if f.modified < cutoff]
    for f in old:
        fs.delete(f.path, note="last changed " + time.format(f.modified, "%Y-%m-%d"))
    if not old:
        return "No file there is older than " + count(args["days"], "day")
    return "Moved %s (%s) to the Trash" % (count(len(old), "file"), size(sum([f.size for f in old])))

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
