META = {
    "name": "old_pictures",
    "description": "Trash the pictures that are over a year old",
    "required_capabilities": ["fs.list", "fs.delete"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["bin last year's pictures on {folder}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.{png,jpg,jpeg}"):
        if f.modified < time.now() - 365 * time.DAY:
            fs.delete(f.path)
