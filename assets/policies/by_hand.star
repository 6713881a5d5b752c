# What the owner does by hand is recorded, and does not ask.
META = {"name": "by_hand", "actions": ["change.undo", "extension.*", "grant.*"], "may": ["allow"], "evidence": []}

def evaluate(intent, evidence):
    if intent["context"]["delta"].get("byOwner"):
        return allow("you did it by hand")
    return None
