META = {
    "name": "lower_extensions",
    "description": "Make every extension lower case",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["make the extensions in {folder} lower case"],
}

def run(args):
    for f in fs.list(args["folder"], recursive=True):
        if f.ext:
            fs.move(f.path, path.join(path.dirname(f.path), f.stem + "." + f.ext))
