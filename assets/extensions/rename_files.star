META = {
    "name": "rename_files",
    "description": "Rename a folder's files by a pattern, such as IMG_*.jpg to Rome-*.jpg, or replace text in their names",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {
        "folder": {"type": "path"},
        "pattern": {"type": "string", "default": ""},
        "to": {"type": "string", "default": ""},
        "old": {"type": "string", "default": ""},
        "new": {"type": "string", "default": ""},
    },
    "phrases": [
        "rename files matching {pattern} to {to} in {folder}",
        "rename the files matching {pattern} to {to} in {folder}",
        "rename files named {pattern} to {to} in {folder}",
        "rename files like {pattern} to {to} in {folder}",
        "replace {old} with {new} in the file names in {folder}",
        "replace {old} with {new} in file names in {folder}",
        "replace {old} with {new} in filenames in {folder}",
        "remove {old} from the file names in {folder}",
    ],
}

SPOKEN = {"spaces": " ", "underscores": "_", "dashes": "-", "hyphens": "-", "dots": ".", "nothing": ""}
UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    pattern, to = args["pattern"], args["to"]
    if not (pattern and to) and not args["old"]:
        fail("give a pattern and to, such as IMG_*.jpg and Rome-*.jpg, or old and new")
    if pattern.count("*") != to.count("*"):
        fail("both patterns need the same number of *, as in IMG_*.jpg and Rome-*.jpg")
    renamed = 0
    for f in finished(fs.list(args["folder"])):
        name = by_pattern(f.name, pattern, to) if pattern else by_text(f, args["old"], args["new"])
        if name == f.name:
            continue
        if not name or name.startswith(".") or "/" in name:
            fail("%r would become %r; a name can't be empty, start with a dot or hold a slash" % (f.name, name))
        fs.move(f.path, path.join(args["folder"], name))
        renamed += 1
    return "Renamed " + count(renamed, "file") if renamed else "No file there needs renaming"

def by_pattern(name, pattern, to):
    found = fit("(?is)", pattern, name)
    if not found:
        return name
    new = "".join([fixed + kept for fixed, kept in zip(to.split("*"), list(found.groups()) + [""])])

    # A second run of "*.jpg" to "Rome-*.jpg" must not make "Rome-Rome-1.jpg".
    return name if fit("(?s)", to, name) and fit("(?is)", pattern, new) else new

def fit(flags, pattern, name):
    return re.fullmatch(flags + "(.*)".join([re.escape(part) for part in pattern.split("*")]), name)

def by_text(f, old, new):
    old, new = SPOKEN.get(old, old), SPOKEN.get(new, new)

    # Where the new text holds the old, what has been replaced already stays.
    parts = f.stem.split(new) if old in new else [f.stem]
    return new.join([part.replace(old, new) for part in parts]) + f.name.removeprefix(f.stem)

def finished(entries):
    """The plain files. A browser keeps "a.zip" beside "a.zip.part" until it is done."""
    busy = set([path.join(path.dirname(f.path), f.stem) for f in entries if f.ext in UNFINISHED])
    return [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.path in busy)]

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")
