META = {
    "name": "shopping",
    "description": "Gather the PDFs named like an invoice, order or purchase",
    "required_capabilities": ["fs.list", "fs.move"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}},
    "phrases": ["send the shopping papers in {folder} to {to}"],
}

def run(args):
    for f in fs.list(args["folder"], "*{invoice,order,purchase}*.pdf"):
        fs.move(f.path, path.join(args["to"], f.name))
