# The owner may always take a change back.
META = {"name": "undo", "actions": ["change.undo"], "may": ["allow"], "evidence": []}

def evaluate(intent, evidence):
    if intent["context"]["delta"].get("byOwner"):
        return allow("you asked to undo it")
    return None
