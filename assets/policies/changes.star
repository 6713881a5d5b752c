# A change to files asks once, unless the owner granted it to this version of an
# extension. A change to what runs by itself later always needs a person.
META = {"name": "changes", "actions": ["fs.write", "fs.move", "fs.delete"], "may": ["allow", "escalate"], "evidence": []}

def evaluate(intent, evidence):
    facts = intent["context"]["delta"]
    if facts.get("guard") == "startup" and not facts["carried"]:
        return escalate("it changes something that runs by itself later", person=True)
    if facts.get("granted"):
        return allow("you chose to always allow it")
    return None
