META = {
    "name": "by_customer",
    "description": "File invoices under the customer that they name",
    "required_capabilities": ["fs.list", "fs.read", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["file the invoices in {folder} by customer"],
}

def run(args):
    for f in fs.list(args["folder"], "*.pdf"):
        customer = re.search(r"Customer: *(.+)", fs.text(f.path) or "")
        if customer:
            fs.move(f.path, path.join(args["folder"], path.safe_name(customer.group(1).strip()), f.name))
