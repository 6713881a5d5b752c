# An extension's own storage, and facts about disks and processes, need no question.
META = {"name": "routine", "actions": ["storage.*", "system.read"], "may": ["allow"], "evidence": []}

def evaluate(intent, evidence):
    if intent["context"]["delta"].get("own"):
        return allow("it touches none of your files")
    return None
