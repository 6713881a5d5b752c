META = {
    "name": "stalled",
    "description": "Trash the downloads that stopped over a day ago",
    "required_capabilities": ["fs.list", "fs.delete"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["clear the stalled downloads out of {folder}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.{part,crdownload,download}"):
        if f.modified < time.now() - time.DAY:
            fs.delete(f.path)
