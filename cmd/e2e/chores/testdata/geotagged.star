META = {
    "name": "geotagged",
    "description": "Copy the pictures that know where they were taken",
    "required_capabilities": ["fs.list", "fs.read", "fs.write"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}},
    "phrases": ["copy the geotagged pictures in {folder} to {to}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.{jpg,heic}", recursive=True):
        exif = fs.exif(f.path)
        if exif and exif.lat != None and not fs.exists(path.join(args["to"], f.rel)):
            fs.copy(f.path, path.join(args["to"], f.rel))
