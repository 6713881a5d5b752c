META = {
    "name": "unopened",
    "description": "Put away the files that nobody has opened for a month",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}},
    "phrases": ["put what I no longer open on {folder} into {to}"],
}

def run(args):
    for f in fs.list(args["folder"]):
        if not f.is_dir and f.accessed and max(f.accessed, f.modified) < time.now() - 30 * time.DAY:
            fs.move(f.path, path.join(args["to"], f.name))
