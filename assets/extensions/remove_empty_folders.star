META = {
    "name": "remove_empty_folders",
    "description": "Move the empty folders below a folder, at any depth, to the Trash",
    "required_capabilities": ["fs.list", "fs.delete"],
    "params": {"folder": {"type": "path", "default": "~/Downloads"}},
    "phrases": [
        "remove empty folders in {folder}",
        "remove empty folders from {folder}",
        "remove the empty folders in {folder}",
        "remove all empty folders in {folder}",
        "remove empty directories in {folder}",
        "delete empty folders in {folder}",
        "delete empty folders from {folder}",
        "delete the empty folders in {folder}",
        "delete all empty folders in {folder}",
        "delete empty directories in {folder}",
        "remove empty folders",
        "delete empty folders",
    ],
}

def run(args):
    folders = [f.path for f in fs.list(args["folder"], recursive=True) if f.is_dir]

    # Deepest first, so that a folder of empty folders is empty too. Unlike a
    # listing, fs.count includes what is hidden or off limits.
    empty, empty_inside = set(), {}
    for folder in reversed(folders):
        if fs.count(folder) == empty_inside.get(folder, 0):
            empty.add(folder)
            parent = path.dirname(folder)
            empty_inside[parent] = empty_inside.get(parent, 0) + 1
    for folder in sorted(empty):
        if path.dirname(folder) not in empty:
            fs.delete(folder, note="empty")
    return "Moved %s to the Trash" % count(len(empty), "empty folder") if empty else "There are no empty folders"

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")
