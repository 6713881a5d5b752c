package pyparse

// unsupported says what to write in place of a keyword that can't be translated.
func unsupported(keyword string) string {
	switch keyword {
	case "try", "except", "finally":
		return `there is no try: test first (fs.exists(p), s.isdigit()); fs.read, fs.text and time.parse give None when they can't; fail("why") stops`
	case "with":
		return "there is no with or open: use text = fs.read(path) and fs.write(path, text)"
	case "class":
		return `there is no class: use functions, and a dict such as {"name": name, "size": 0}`
	case "nonlocal":
		return `there is no nonlocal: keep the value in a dict, as in state["count"] += 1`
	case "yield":
		return "there is no yield: append to a list and return it"
	case "async", "await":
		return "there is no async or await: use def, and call it plainly"
	case "@":
		return "there are no decorators: write f = decorator(f) after the def"
	case ":=":
		return ":= works only at the start of an if or while; assign on a line of its own"
	}
	return ""
}

// Instead says what takes the place of a Python module. It is empty for one that it doesn't know.
func Instead(module string) string {
	switch module {
	case "os":
		return "use fs.list(dir, recursive=True), fs.exists, fs.stat, fs.move, fs.mkdir, fs.delete and path.join, which need no import"
	case "shutil":
		return "use fs.move(src, dst), fs.copy(src, dst), fs.delete, fs.pack, fs.unpack and system.disks"
	case "pathlib", "Path":
		return "paths are strings: use path.join(a, b) and fs.list(dir), whose entries have .path, .name, .stem and .ext"
	case "datetime", "calendar", "dateutil", "timedelta":
		return `times are Unix seconds: use time.now() - 7 * time.DAY, time.format(t, "%Y-%m-%d") and time.parse(text, pattern)`
	case "glob", "fnmatch":
		return `use fs.list(dir, glob="*.pdf")`
	case "collections", "defaultdict", "Counter":
		return "use a dict: groups.setdefault(key, []).append(x), or counts[key] = counts.get(key, 0) + 1"
	case "itertools", "functools", "operator", "heapq":
		return "use a for loop, a comprehension or sorted(items, key=lambda x: ...)"
	case "hashlib", "filecmp":
		return "use fs.hash(path), which gives the SHA-256 in hex"
	case "zipfile", "tarfile", "gzip":
		return "use fs.pack and fs.unpack"
	case "subprocess":
		return "use shell.run(argv)"
	case "requests", "urllib", "http":
		return "use net.get(url) and net.post"
	case "sys", "argparse":
		return `read parameters as args["name"], return the answer, and stop with fail("why")`
	case "io":
		return "use strings: fs.read(path), csv.reader(text) and csv.dumps(rows)"
	case "PIL", "exifread", "piexif":
		return "use fs.exif(path)"
	case "PyPDF2", "pypdf", "pdfplumber", "fitz", "docx":
		return "use fs.text(path) and fs.info(path)"
	case "psutil":
		return "use system.processes() and system.disks()"
	case "logging":
		return "use print"
	}
	return ""
}
