META = {
    "name": "made_in",
    "description": "List the PDFs that were made in a year",
    "required_capabilities": ["fs.list", "fs.read"],
    "params": {"folder": {"type": "path"}, "year": {"type": "int"}},
    "phrases": ["which PDFs in {folder} were made in {year}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.pdf"):
        info = fs.info(f.path)
        if info and not info.created:
            print("No date in", f.name)
        elif info and int(time.format(info.created, "%Y")) == args["year"]:
            print(f.name)
