META = {
    "name": "unpack_archives",
    "description": "Unpack a zip or tar archive, or each one in a folder, into a folder beside it",
    "required_capabilities": ["fs.list", "fs.read", "fs.write"],
    "params": {"folder": {"type": "path", "default": "~/Downloads"}},
    "phrases": [
        "unpack the archives in {folder}",
        "unpack archives in {folder}",
        "unpack all archives in {folder}",
        "unpack the archive {folder}",
        "extract the archives in {folder}",
        "extract archives in {folder}",
        "extract all archives in {folder}",
        "unzip everything in {folder}",
        "unzip the files in {folder}",
        "unzip {folder}",
        "unpack archives",
    ],
}

ARCHIVE = r"(?is)(.+?)\.(zip|tar|tgz|tar\.(gz|bz2|xz|zst))"
UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    given = fs.stat(args["folder"])
    one = given and re.fullmatch(ARCHIVE, given.name) and not given.is_dir
    archives = [given] if one else [f for f in finished(fs.list(args["folder"])) if re.fullmatch(ARCHIVE, f.name)]
    unpacked, left = 0, []
    for f in archives:
        name = re.fullmatch(ARCHIVE, f.name).group(1)
        to = path.join(path.dirname(f.path), name)
        if fs.exists(to):
            left.append("Left %r, since %r is already there" % (f.name, name))
        elif fs.unpack(f.path, to) != None:
            unpacked += 1
    return ["Unpacked " + count(unpacked, "archive") if unpacked else "There is nothing to unpack"] + left

def finished(entries):
    """The plain files. A browser keeps "a.zip" beside "a.zip.part" until it is done."""
    busy = set([path.join(path.dirname(f.path), f.stem) for f in entries if f.ext in UNFINISHED])
    return [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.path in busy)]

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")
