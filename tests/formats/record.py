"""Records a repository as this release writes it: `python -m tests.formats.record NAME`.

Run it when a stored format gains something. A recording is never edited or deleted.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.guardian.missions import CONCEPT, MISSION, approve, land, member, report, task
from tests.guardian.packs import FOLDER
from tests.keys import Key, enrol
from tests.running.steps import COMMITS, add, run
from tests.sharing.team import APP, NUMBERED, SHARED, change
from tests.work.steps import add_commit, started
from tests.world import POLICY, World, entry

READINGS = (
    "status --no-sync",
    "log --no-sync --limit 500",
    "task list --no-sync",
    "audit",
    "guardian validate",
    "lab scenarios replay",
    "mission status login --no-sync",
    "check --base origin/main --head origin/work",
)
_AT_TIME = (
    "import sys, time; time.time = lambda: {}; from brain.cli.main import main; sys.exit(main())"
)


def restore(world, recording):
    world.at(".").git("init", "-q", "--bare", "remote.git")
    world.remote.run("sh", "-c", 'git fast-import --quiet <"$0"', recording / "repository.stream")
    return world.clone("reader", install=False)


def read(checkout, command, at):
    words = (*command.split(), "--json")
    return checkout.run("python", "-c", _AT_TIME.format(at), *words).json


def tell_a_story(world, key):
    a = world.project()
    enrol(a, key.line())
    owner = key.at(a)
    a.brain("guardian", "init", "standard")
    skill = {
        "skills/pdf/SKILL.md": "---\ndescription: Forms\n---\n",
        "skills/pdf/fill.py": "pass\n",
    }
    a.write(skill | {".brain/Memory/deploys.md": entry(), "AGENTS.md": "Run the tests.\n"})
    a.write({".brain/Memory/notes.md": entry(id="notes", trust_tier=1)})
    owner.brain("revalidate", ".")
    land(a, {MISSION + "concept.md": CONCEPT, MISSION + "tasks/auth.md": task("auth", "src/auth/")})
    approve(a, owner)

    leader, first = member(a, "leader", "team_leader"), member(a, "first", "team_worker")
    second = member(a, "second", "team_worker")
    leader.brain("mission", "dispatch", "auth", "--to", "first")
    a.git("switch", "-qc", "work")
    first.commit({"src/auth/new.py": "pass\n", MISSION + "reports/auth.md": report("auth")})
    first.brain("handoff", "second", "--note", "The report is written")
    first.brain("end")
    second.git("push", "-q")
    a.stage({POLICY: "default_branch: main\nlanguage: fr\n"})
    owner.brain("approve", POLICY)
    a.commit({})
    approve(second, owner)
    second.git("push", "-q")
    second.brain("release")
    leader.brain("claim", "docs/plan.md#Backend", "db/**/*.sql", "--intent", "caf\u00e9")
    second.brain("claim", "db/", "--contest", code=1)
    second.brain("signal", "CHECKPOINT", "Half done", "--to", "leader")
    leader.brain("ask", "Postgres?", "--kind", "architecture")
    a.brain("supervise")


def tell_of_sharing(world, owner):
    """Shared and function claims, a question with options, a yes to a seal, and imports."""
    a = world.clone("sharer")
    land(a, {POLICY: SHARED + "context: {include: [prompts/]}\n", APP: NUMBERED})
    a.write({"CLAUDE.md": "@docs/rules.md and @later.md\n", "docs/rules.md": "Be kind.\n"})
    a.write({".mcp.json": "{}\n", "prompts/tone.txt": "Calm.\n", "skills/pdf/out.txt": "1\n"})
    owner.at(a).brain("revalidate", ".", "skills/pdf")
    land(a, {"lib.py": "def one():\n    pass\n\n\ndef two():\n    pass\n"})
    a.stage({"docs/rules.md": "Be brief.\n"})
    asked = a.brain("ask", "--change", "docs/rules.md", "--json").json["decision"]["id"]
    owner.at(a).brain("answer", asked, "yes", "--note", "Shorter is better")
    a.brain("revalidate", "--approved")
    land(a, {})

    a.git("switch", "-qc", "sharer")
    change(a, 10)
    a.commit({})
    a.git("push", "-q")
    change(a, 30)
    a.brain("claim", "lib.py#two")
    a.brain("ask", "Which database?", "--option", "Postgres", "--option", "SQLite")
    waiter = a.worktree("waiter")
    waiter.git("reset", "-q", "--hard", "origin/main")
    change(waiter, 10, code=2)
    waiter.brain("claim", APP, "--shared", "--queue", code=None)
    a.brain("sync")


def tell_of_tasks(world, owner):
    """A backlog, a landing, work that was handed back, and a pushed branch with no session."""
    a = owner.at(world.clone("runner"))
    policy = a.read(POLICY) + "landing: {test: test ! -e bad}\n"
    land(a, {POLICY: policy} | a.replace(FOLDER + "pack.yml", '["**"]', '["src/**"]'))
    first = add(a, "Write it down")
    run(a, COMMITS, "--land")
    a.brain("task", "cancel", add(a, "Think again"))
    add(a, "Announce it", "--after", add(a, "Translate it", "--after", first))
    clumsy = started(a.worktree("clumsy"))
    clumsy.checkout.brain("task", "take")
    clumsy.commit({"bad": "x\n"})
    clumsy.end()
    a.brain("land", "clumsy", code=1)
    add_commit(world.clone("cloud", install=False), "cloud", 50, "main")
    a.git("fetch", "-q")
    a.brain("sync")


if __name__ == "__main__":
    recording = Path(__file__).parent / sys.argv[1]
    recording.mkdir()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        key = Key(world := World(Path(one)), "owner")
        tell_a_story(world, key)
        tell_of_sharing(world, key)
        tell_of_tasks(world, key)
        world.remote.run("sh", "-c", 'git fast-export --all >"$0"', recording / "repository.stream")
        reader, now = restore(World(Path(other)), recording), round(time.time())
        readings = {command: read(reader, command, now) for command in READINGS}
    (recording / "readings.json").write_text(json.dumps({"at": now, **readings}, indent=1) + "\n")
