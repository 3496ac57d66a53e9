"""Records a repository as this release writes it: `python -m tests.formats.record NAME`.

Run it when a stored format gains something. A recording is never edited or deleted.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.guardian.missions import CONCEPT, MISSION, approve, land, member, report, task
from tests.keys import Key, enrol
from tests.world import POLICY, World, entry

READINGS = (
    "status --no-sync",
    "log --no-sync --limit 500",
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


def tell_a_story(world):
    a, key = world.project(), Key(world, "owner")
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


if __name__ == "__main__":
    recording = Path(__file__).parent / sys.argv[1]
    recording.mkdir()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        tell_a_story(world := World(Path(one)))
        world.remote.run("sh", "-c", 'git fast-export --all >"$0"', recording / "repository.stream")
        reader, now = restore(World(Path(other)), recording), round(time.time())
        readings = {command: read(reader, command, now) for command in READINGS}
    (recording / "readings.json").write_text(json.dumps({"at": now, **readings}, indent=1) + "\n")
