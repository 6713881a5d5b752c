META = {
    "name": "name_scans",
    "description": "Name scans for the first date printed on them",
    "required_capabilities": ["fs.list", "fs.read", "fs.move"],
    "params": {"folder": {"type": "path"}},
    "phrases": ["name the scans in {folder} by their printed date"],
}

def run(args):
    for f in fs.list(args["folder"], "scan*.pdf"):
        day = printed_date(fs.text(f.path) or "")
        if day == None:
            print("No date in", f.name)
        else:
            fs.move(f.path, path.join(args["folder"], time.format(day, "%Y-%m-%d.pdf")))

def printed_date(text):
    for words in re.findall(r"\d\d?\.\d\d?\.\d{4}|\d\d? [A-Z][a-z]+ \d{4}", text):
        day = time.parse(words, "%d.%m.%Y") or time.parse(words, "%d %B %Y")
        if day:
            return day
    return None
