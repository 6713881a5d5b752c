META = {
    "name": "file_pdfs",
    "description": "Move the PDFs that mention a word into a folder",
    "required_capabilities": ["fs.list", "fs.read", "fs.move"],
    "params": {
        "folder": {"type": "path", "default": "~/Downloads"},
        "word": {"type": "string"},
        "to": {"type": "path", "default": ""},
    },
    "phrases": [
        "file the PDFs that mention {word} in {folder}",
        "file the PDFs that mention {word} in {folder} under {to}",
        "file the PDFs in {folder} that mention {word} under {to}",
        "file PDFs containing {word} in {folder}",
        "file PDFs containing {word} in {folder} under {to}",
        "move the PDFs that mention {word} from {folder} to {to}",
        "move PDFs that mention {word} from {folder} to {to}",
        "move PDFs containing {word} from {folder} to {to}",
        "move the PDFs in {folder} that mention {word} to {to}",
    ],
}

UNFINISHED = ["part", "partial", "crdownload", "download", "opdownload", "aria2", "!qb", "tmp"]

def run(args):
    word = " ".join(args["word"].split())
    if not word:
        fail("name a word to look for")
    to = args["to"] or path.join(args["folder"], path.safe_name(word))

    # From the start of a word, so that "tax" finds "taxes" but not "syntax".
    wanted = "(^|[^a-z])(%s)" % "|".join([re.escape(w) for w in word.lower().split(" or ")])
    moved, unread = 0, []
    for f in [f for f in finished(fs.list(args["folder"])) if f.ext == "pdf"]:
        text = " ".join((fs.text(f.path) or "").lower().split())
        if not text:
            unread.append(repr(f.name))
        elif re.search(wanted, text) and fs.move(f.path, path.join(to, f.name)) != f.path:
            moved += 1
    answer = "Filed %s in %s" % (count(moved, "PDF"), path.basename(to)) if moved else "No PDF there needs filing under %r" % word
    return answer + ("; found no text to read in " + ", ".join(unread) if unread else "")

def finished(entries):
    """The plain files. A browser keeps "a.zip" beside "a.zip.part" until it is done."""
    busy = set([path.join(path.dirname(f.path), f.stem) for f in entries if f.ext in UNFINISHED])
    return [f for f in entries if not (f.is_dir or f.is_link or f.ext in UNFINISHED or f.path in busy)]

def count(n, noun):
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")
