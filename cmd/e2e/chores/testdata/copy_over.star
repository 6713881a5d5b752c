META = {
    "name": "copy_over",
    "description": "Copy documents, but not those that are there already",
    "required_capabilities": ["fs.list", "fs.read", "fs.write"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}},
    "phrases": ["copy the documents in {folder} over to {to}"],
}

def run(args):
    there = [f for f in fs.list(args["to"]) if not f.is_dir]
    for f in fs.list(args["folder"], "*.{pdf,txt}"):
        namesakes = [t for t in there if t.size == f.size and (t.name == f.name or t.name.startswith(f.stem + " ("))]
        if not any([fs.hash(t.path) == fs.hash(f.path) for t in namesakes]):
            fs.copy(f.path, path.join(args["to"], f.name))
