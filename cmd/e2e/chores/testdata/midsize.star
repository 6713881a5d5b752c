META = {
    "name": "midsize",
    "description": "Move the JPEGs of 1 to 10 MB, in their subfolders",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}},
    "phrases": ["move the midsize JPEGs in {folder} to {to}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.{jpg,jpeg}", recursive=True):
        if 1000000 <= f.size and f.size <= 10000000:
            fs.move(f.path, path.join(args["to"], f.rel))
