META = {
    "name": "shelve",
    "description": "Archive the projects in which nothing has changed for 90 days",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}},
    "phrases": ["shelve the idle projects in {folder} under {to}"],
}

def run(args):
    for project in fs.list(args["folder"]):
        if project.is_dir:
            inside = fs.list(project.path, recursive=True, hidden=True)
            newest = max([f.modified for f in inside if not f.is_dir] or [project.modified])
            if newest < time.now() - 90 * time.DAY:
                fs.move(project.path, path.join(args["to"], project.name))
