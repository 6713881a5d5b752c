META = {
    "name": "sort_by_date",
    "description": "Move a folder's files into subfolders named for the month in which they were last changed",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {
        "folder": {"type": "path", "default": "~/Downloads"},
        "pattern": {"type": "string", "default": "%Y-%m"},
    },
    "phrases": [
        "sort {folder} by date",
        "sort {folder} by month",
        "sort the files in {folder} by date",
        "sort the files in {folder} by month",
        "organize {folder} by date",
        "organise {folder} by date",
        "organize {folder} by month",
        "organise {folder} by month",
        "tidy {folder} by date",
        "sort by date",
    ],
}

UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    entries = fs.list(args["folder"])
    files = finished(entries)

    # A file or a link may already have the name that a subfolder needs.
    taken = set([f.name for f in entries if not f.is_dir])
    for f in files:
        date = time.format(f.modified, args["pattern"]).split("/")
        while date[0] in taken:
            date[0] += " files"
        fs.move(f.path, path.join(args["folder"], "/".join(date), f.name))
    return "Sorted " + count(len(files), "file") if files else "There is nothing to sort"

def finished(entries):
    """The plain files. A browser keeps "a.zip" beside "a.zip.part" until it is done."""
    busy = set([path.join(path.dirname(f.path), f.stem) for f in entries if f.ext in UNFINISHED])
    return [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.path in busy)]

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")
