META = {
    "name": "two_steps",
    "description": "Move new pictures, then list what arrived, and insist on a number",
    "required_capabilities": ["fs.list", "fs.move", "fs.write"],
    "params": {"folder": {"type": "path"}, "to": {"type": "path"}, "wanted": {"type": "int"}},
    "phrases": ["hand {wanted} pictures in {folder} to {to}"],
}

def run(args):
    for f in fs.list(args["folder"], "*.jpg"):
        fs.move(f.path, path.join(args["to"], f.name))
    arrived = [f.name for f in fs.list(args["to"], "*.jpg")]
    index = path.join(args["to"], "index.txt")
    if not fs.exists(index):
        fs.write(index, " ".join(arrived))
    if len(arrived) < args["wanted"]:
        fail("too few pictures")
