META = {
    "name": "by_camera",
    "description": "Group photos by camera, then by day",
    "required_capabilities": ["fs.list", "fs.read", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["group the photos in {folder} by camera"],
}

def run(args):
    for f in fs.list(args["folder"], "*.{jpg,heic,cr3}"):
        exif = fs.exif(f.path)
        if exif and exif.model and exif.taken:
            fs.move(f.path, path.join(args["folder"], path.safe_name(exif.model), time.format(exif.taken, "%Y-%m-%d"), f.name))
