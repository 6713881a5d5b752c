META = {
    "name": "bill_numbers",
    "description": "Name bills for the invoice number in their names",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["name the bills in {folder} by number"],
}

def run(args):
    for f in fs.list(args["folder"], "*.pdf"):
        number = re.search(r"_RG(\d{6})_", f.stem)
        if number:
            fs.move(f.path, path.join(args["folder"], number.group(1) + ".pdf"))
