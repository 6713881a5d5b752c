META = {
    "name": "name_photos",
    "description": "Name photos for the moment at which they were taken",
    "required_capabilities": ["fs.list", "fs.read", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["name the photos in {folder} by when they were taken"],
}

def run(args):
    for f in fs.list(args["folder"], "img_*.{jpg,heic}"):
        exif = fs.exif(f.path)
        if exif and exif.taken:
            fs.move(f.path, path.join(args["folder"], time.format(exif.taken, "%Y-%m-%d %H.%M.%S.") + f.ext))
