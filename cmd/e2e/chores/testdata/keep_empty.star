META = {
    "name": "keep_empty",
    "description": "Trash all that is inside some folders, and keep the folders",
    "required_capabilities": ["fs.list", "fs.delete"],
    "params": {"folders": {"type": "paths"}},
    "phrases": ["keep {folders} empty"],
}

def run(args):
    for folder in args["folders"]:
        for f in fs.list(folder, hidden=True):
            fs.delete(f.path)
