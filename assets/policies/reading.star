# Reading needs no question in the home folder, the working folder and mounted drives.
META = {"name": "reading", "actions": ["fs.list", "fs.read"], "may": ["allow", "escalate"], "evidence": []}

def evaluate(intent, evidence):
    place = intent["context"]["delta"].get("place")
    if place == "outside":
        return escalate("it is outside your home folder, the working folder and mounted drives")
    return allow("reading your own files") if place else None
