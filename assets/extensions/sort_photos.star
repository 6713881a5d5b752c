META = {
    "name": "sort_photos",
    "description": "Move a folder's photos into subfolders named for the day on which they were taken",
    "required_capabilities": ["fs.list", "fs.read", "fs.move"],
    "params": {
        "folder": {"type": "path", "default": "~/Pictures"},
        "pattern": {"type": "string", "default": "%Y-%m-%d"},
    },
    "phrases": [
        "sort the photos in {folder} by the day taken",
        "sort the photos in {folder} by date taken",
        "sort the photos in {folder} by day",
        "sort the photos in {folder} by date",
        "sort photos in {folder} by date",
        "sort {folder} by the day taken",
        "sort {folder} by day taken",
        "sort {folder} by date taken",
        "sort {folder} by the day they were taken",
        "organize {folder} by date taken",
        "organise {folder} by date taken",
    ],
}

PHOTOS = ["jpg", "jpeg", "heic", "heif", "avif", "png", "webp", "tif", "tiff", "dng", "cr2", "cr3", "nef", "arw", "orf", "rw2"]
UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    files = finished(fs.list(args["folder"]))
    sidecars = {f.name.lower(): f for f in files if f.ext in ["xmp", "aae"]}
    moved, undated = 0, 0
    for photo in [f for f in files if f.ext in PHOTOS]:
        exif = fs.exif(photo.path)
        if not exif or exif.taken == None:
            undated += 1
            continue
        day = path.join(args["folder"], time.format(exif.taken, args["pattern"]))
        chosen = path.basename(fs.move(photo.path, path.join(day, photo.name)))
        moved += 1

        # An editor finds its notes on a photo by name, so they follow it, numbered alike.
        for name in [photo.name + ".xmp", photo.stem + ".xmp", photo.stem + ".aae"]:
            notes = sidecars.pop(name.lower(), None)
            if notes:
                fs.move(notes.path, path.join(day, chosen.rpartition(".")[0] + notes.name[len(photo.stem):]))
    answer = "Sorted " + count(moved, "photo") if moved else "There are no dated photos to sort"
    return answer + ("; left %s with no date taken" % count(undated, "photo") if undated else "")

def finished(entries):
    """The plain files. A browser keeps "a.zip" beside "a.zip.part" until it is done."""
    busy = set([path.join(path.dirname(f.path), f.stem) for f in entries if f.ext in UNFINISHED])
    return [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.path in busy)]

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")
