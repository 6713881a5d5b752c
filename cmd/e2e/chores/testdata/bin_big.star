META = {
    "name": "bin_big",
    "description": "Trash the files over a size",
    "required_capabilities": ["fs.list", "fs.delete"],
    "params": {"folder": {"type": "path"}, "megabytes": {"type": "int"}},
    "phrases": ["bin whatever is over {megabytes} MB in {folder}"],
}

def run(args):
    for f in fs.list(args["folder"]):
        if not f.is_dir and f.size > args["megabytes"] * 1000 * 1000:
            fs.delete(f.path)
