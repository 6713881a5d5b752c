META = {
    "name": "disk_space",
    "description": "Show how full each disk is",
    "required_capabilities": ["system.read"],
    "phrases": [
        "how full is my disk",
        "how full are my disks",
        "how much disk space is free",
        "how much disk space is left",
        "how much disk space do I have",
        "how much disk space do I have left",
        "how much free space do I have",
        "show disk space",
        "show disk usage",
        "check disk space",
    ],
}

def run(args):
    return [
        "- %s: %s free of %s (%d%% full)" % (disk.path, size(disk.free), size(disk.total), round(disk.percent))
        for disk in system.disks()
    ] or "No disk was found"

def size(n):
    for power, unit in [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")]:
        if n >= power * 0.99995:
            return format(n / power, ".1f") + " " + unit
    return "%d B" % n
