# Secrets and Delta's own data are never read or changed. A secret may travel
# with its folder ("carried") as long as it is still a secret where it lands.
META = {"name": "secrets", "actions": ["fs.*"], "may": ["deny"], "evidence": []}

def evaluate(intent, evidence):
    facts = intent["context"]["delta"]
    guard = facts.get("guard")
    if guard == "data":
        return deny("it is in Delta's own data folder")
    if guard == "secret" and not facts["carried"]:
        return deny("it holds secrets, which Delta never touches")
    return None
