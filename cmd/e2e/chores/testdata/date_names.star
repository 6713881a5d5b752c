META = {
    "name": "date_names",
    "description": "Start each document's name with its date",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["put dates on the documents in {folder}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.{pdf,docx,odt,txt}"):
        if not re.match(r"\d{4}-\d\d-\d\d ", f.name):
            day = time.format(min(f.created or f.modified, f.modified), "%Y-%m-%d")
            fs.move(f.path, path.join(args["folder"], day + " " + f.name))
