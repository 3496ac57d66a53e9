"""Adding tasks, and running them with a shell command for an agent."""

COMMITS = 'cat >"$BRAIN_TASK.txt" && git add -A && git commit -qm Work'


def add(checkout, text="Write it down", *options):
    return checkout.brain("task", "add", "--json", *options, "--", text).json["id"]


def states(checkout):
    tasks = checkout.brain("task", "list", "--json").json["tasks"]
    return {task["id"]: task["state"] for task in tasks}


def run(checkout, command=COMMITS, *options, code=0):
    return checkout.brain("run", "--json", "--command", command, *options, code=code)


def questions(checkout):
    return checkout.status()["decisions"]


def noted(checkout, name):
    file = checkout.world.root / "home" / name
    return file.read_text() if file.exists() else ""
