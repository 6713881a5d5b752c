META = {
    "name": "sort_by_type",
    "description": "Move a folder's files into subfolders named for their extension",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path", "default": "~/Downloads"}},
    "phrases": [
        "sort {folder} by type",
        "sort {folder} by file type",
        "sort {folder} by extension",
        "sort the files in {folder} by type",
        "organize {folder} by type",
        "organise {folder} by type",
        "tidy {folder} by type",
        "sort by type",
    ],
}

UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    folder = args["folder"]
    entries = fs.list(folder)

    # A browser keeps an empty "a.zip" beside "a.zip.part" until it is done.
    busy = set([f.stem for f in entries if f.ext in UNFINISHED])
    files = [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.name in busy)]

    # A file or a link may already have the name that a subfolder needs.
    taken = set([f.name for f in entries if not f.is_dir])
    for f in files:
        kind = f.ext or "other"
        while kind in taken:
            kind += " files"
        fs.move(f.path, path.join(folder, kind, f.name))
    if not files:
        return "There is nothing to sort"
    return "Sorted %d file%s" % (len(files), "" if len(files) == 1 else "s")
