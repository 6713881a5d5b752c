META = {
    "name": "find_files",
    "description": "Find files by a part of their name, or by words in their text, PDFs and office files included",
    "required_capabilities": ["fs.list", "fs.read"],
    "params": {
        "folder": {"type": "path", "default": "~"},
        "name": {"type": "string", "default": ""},
        "text": {"type": "string", "default": ""},
    },
    "phrases": [
        "find files named {name} in {folder}",
        "find files called {name} in {folder}",
        "find a file named {name} in {folder}",
        "find a file called {name} in {folder}",
        "find the file named {name} in {folder}",
        "find files with {name} in the name",
        'find files named "{name}"',
        'find a file named "{name}"',
        "find files containing {text} in {folder}",
        "find files that contain {text} in {folder}",
        "find files that mention {text} in {folder}",
        "find the file that mentions {text} in {folder}",
        'find files containing "{text}"',
        'find files that mention "{text}"',
        'which files in {folder} mention "{text}"',
    ],
}

def run(args):
    name, text = args["name"], args["text"]
    if not (name or text):
        fail("give a name or a text to look for")
    wanted = "(?is)" + ".*".join([re.escape(part) for part in name.split("*")])
    fits = re.fullmatch if "*" in name else re.search
    candidates = fs.search(args["folder"], text) if text else fs.list(args["folder"], recursive=True)
    found = [f.path for f in candidates if fits(wanted, f.name)]
    home = fs.stat("~").path
    if not found:
        return "Nothing in %s %s" % (shown(args["folder"], home), "mentions %r" % text if text else "has a name like %r" % name)
    lines = ["- " + shown(file, home) for file in found]
    return lines[:100] + (["- and %d more" % (len(lines) - 100)] if len(lines) > 100 else [])

def shown(file, home):
    """A path on one line, with the home folder as "~"."""
    if (file + "/").startswith(home + "/"):
        file = "~" + file.removeprefix(home)
    return file.replace("\n", "\\n")
