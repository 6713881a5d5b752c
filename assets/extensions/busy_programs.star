META = {
    "name": "busy_programs",
    "description": "Show the programs that use the most CPU and memory",
    "required_capabilities": ["system.read"],
    "phrases": [
        "what is using my CPU",
        "what is using my memory",
        "what is using my RAM",
        "what is using the CPU",
        "what is using CPU",
        "what is using memory",
        "what is using the most CPU",
        "what is using the most memory",
        "what's using my CPU",
        "what's using my memory",
        "what's using my RAM",
        "what's using the most CPU",
        "what's using the most memory",
        "show CPU usage",
        "show memory usage",
    ],
}

def run(args):
    # A browser is dozens of processes, so they are added up by name.
    cpu, memory = {}, {}
    for p in system.processes():
        cpu[p.name] = cpu.get(p.name, 0) + p.cpu
        memory[p.name] = memory.get(p.name, 0) + p.memory
    busy = ["- %s: %s%%" % (name, format(used, ".1f")) for name, used in top(cpu)]
    large = ["- %s: %s" % (name, size(used)) for name, used in top(memory)]
    return ["CPU:"] + (busy or ["- nothing is busy"]) + ["", "Memory:"] + large

def top(use):
    return [(name.replace("\n", " "), used) for name, used in sorted(use.items(), key=lambda item: -item[1])[:5] if used > 0]

def size(n):
    for power, unit in [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")]:
        if n >= power * 0.99995:
            return format(n / power, ".1f") + " " + unit
    return "%d B" % n
