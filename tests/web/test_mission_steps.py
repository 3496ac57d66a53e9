"""Over random teams and missions, people paste only the steps that they are given."""

import os
import random
import re

import pytest

from tests.guardian.missions import CONCEPT, MISSION, approve, land, standing, task
from tests.guardian.packs import FOLDER
from tests.web.served import CONTROL
from tests.world import eventually

SEEDS = range(int(os.environ.get("SEEDS", "2")))


def planned(a, *names):
    a.brain("guardian", "init", "standard")
    tasks = {f"{MISSION}tasks/{n}.md": task(n, f"{n}/, .github/{n}.yml") for n in names}
    land(a, {MISSION + "concept.md": CONCEPT} | tasks)
    approve(a, a)


class Squad:
    def __init__(self, world, lead, chance):
        self.world, self.lead, self.chance, self.members = world, lead, chance, []

    def newcomer(self):
        name = f"m{len(self.members)}"
        is_near = self.chance.random() < 0.5
        self.members.append(self.lead.worktree(name) if is_near else self.world.clone(name))
        if not is_near:
            self.members[-1].git("switch", "-qc", name)
        return self.members[-1]

    def find(self, **wanted):
        sessions = self.lead.status()["sessions"]
        ids = [s["id"] for s in sessions if all(s[key] == value for key, value in wanted.items())]
        return next((each for each in self.members if each.session in ids), None)

    def paste(self, command, status):
        if re.match("brain (start|mission take)", command):
            self.newcomer().run("sh", "-c", command)
        elif "dispatch" in command:
            self.find(role="team_leader").run("sh", "-c", command)
        elif "add report" in command:
            own = next(each for each in status["tasks"] if each["command"] == command)
            self.write(self.find(id=own["session"]), own["id"])
        elif "add qa" in command:
            self.write(self.find(role="team_qa"), "")
        else:
            self.lead.run("sh", "-c", command)

    def write(self, writer, name):
        """A worker or a reviewer follows its own steps, until it has pushed."""
        last = None
        while not (last or "").startswith("git push"):
            step = standing(writer, "login")
            assert last != (step["command"] or step["next"]), step["next"]
            last = step["command"] or step["next"]
            if "add report" in last:
                code = {f"{name}/code.py": "pass\n"}
                code |= {f".github/{name}.yml": "on: push\n"} if self.chance.random() < 0.4 else {}
                writer.commit(code)
            if step["command"]:
                writer.run("sh", "-c", last)
                continue
            path = re.search(r"Finish (\S+\.md)", last)[1]
            text = writer.read(path).replace("verdict: TODO", "verdict: pass")
            writer.write({path: text.replace("TODO", "Done")})


@pytest.mark.parametrize("seed", SEEDS)
def test_every_mission_s_code_lands(world, a, serve, seed):
    squad = Squad(world, a, chance := random.Random(seed))
    roles = ["team_worker"] * chance.randrange(3) + ["team_qa"] * ((seed + 1) % 2)
    early = [squad.newcomer() for _ in roles]  # before the mission is written, so they lack it
    names = ["one", "two"]
    planned(a, *names)
    for each, role in zip(early, roles, strict=True):
        each.brain("start", "--mission", "login", "--role", role)
    served, pasted = serve(a), []

    def shown():
        return served.get(f"{CONTROL}/flowmap?mission=login").json

    while True:
        a.git("fetch", "-q")
        a.brain("sync")
        eventually(lambda: pasted[-1:] != [shown()["command"]])  # the page fetches by itself
        if (status := shown())["mode"] == "done":
            break
        command = status["command"]
        assert command, (status["next"], pasted)
        assert len(pasted) < 40, (status["next"], pasted)
        pasted.append(command)
        squad.paste(command, status)
    landed = world.remote.git("ls-tree", "-r", "--name-only", "main").out.split()
    assert {f"{name}/code.py" for name in names} <= set(landed)


def test_two_merges_that_were_pulled_before_a_push(world, a):
    planned(a, "one", "two")
    squad = Squad(world, a, random.Random(3))
    for name in ("one", "two"):
        (worker := squad.newcomer()).brain("mission", "take", name)
        squad.write(worker, name)
    for each in standing(a, "login")["tasks"]:
        a.brain("mission", "submit", "login", "--ref", each["branch"])
    for card in a.status()["decisions"]:
        a.brain("answer", card["id"], "yes")
    for each in standing(a, "login")["tasks"]:
        assert each["progress"] == "ready to merge"
        a.run("sh", "-c", each["command"])
    for _ in range(2):
        a.run("sh", "-c", standing(a, "login")["command"])
    assert standing(a, "login")["mode"] == "closing"

    approve(a, a)
    a.git("switch", "-qc", "unrelated")
    a.commit({"other.py": "pass\n"}, "--no-verify")
    status = standing(a, "login")
    assert (status["mode"], status["blockers"], status["command"]) == ("done", [], None)


@pytest.mark.parametrize("change", [("id: standard", "id: ours"), ("initial: ", "initial: no")])
def test_a_pack_that_has_changed_on_main_is_named_with_a_pull(world, a, change):
    planned(a, "one")
    admin = world.clone("admin", install=False)
    land(admin, admin.replace(FOLDER + "pack.yml", *change))
    for words in (("mission", "status", "login"), ("guardian", "validate")):
        said = a.brain(*words, code=None).text
        assert "origin/main has" in said
        assert "git pull --no-rebase --no-edit origin main" in said


def test_a_tie_says_who_wants_what_and_why(a):
    other = a.worktree("other")
    a.brain("claim", "docs/", "--intent", "write the guide")
    (asked,) = other.brain(
        "claim", "docs/", "--contest", "--intent", "mend links", "--json", code=1
    ).json["decisions"]
    assert 'on other wants docs/, for "mend links"' in asked["context"]
    assert 'on main holds docs/, for "write the guide"' in asked["context"]


@pytest.mark.parametrize("name", ["mine.yaml", "mine.json", "deep/mine.yml"])
def test_a_scenario_is_saved_in_place_and_one_that_is_torn_is_named(a, name):
    a.brain("guardian", "init", "standard")
    path = f"{FOLDER}scenarios/{name}"
    a.commit({path: '{"changes": {"a.py": "added"}}'}, "--no-verify")
    a.brain("lab", "scenarios", "save", name.rpartition(".")[0])
    assert a.git("status", "--porcelain").out == f" M {path}\n"
    a.brain("lab", "scenarios", "replay")
    a.write({path: "changes: [\n"})
    assert path in a.brain("guardian", "validate", code=1).text
