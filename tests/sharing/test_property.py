"""Random work by two machines, with git's own merge as the judge. `SHARING_SEEDS` runs more."""

import os
import random

import pytest

from tests.sharing.team import APP, ask, commit, sync

SEEDS = range(int(os.environ.get("SHARING_SEEDS", "4")))
# Repeated lines let a hunk slide, as they do in code.
TEXT = "".join(f"def f{n}():\n    step({n})\n    return None\n\n" for n in range(12))


class Story:
    def __init__(self, seed, agents, main, zones):
        self.chance, self.agents, self.main = random.Random(seed), agents, main
        self.zones = dict(zip([*agents, main], zones, strict=True))
        self.denials = 0

    def altered(self, who):
        """Its file, with lines replaced, added or removed near one of its functions."""
        lines, chance = who.read(APP).splitlines(keepends=True), self.chance
        heads = [f"def f{n}():\n" for n in self.zones[who] if f"def f{n}():\n" in lines]
        start = lines.index(chance.choice(heads)) + chance.randint(1, 3)
        new = [
            chance.choice([f"    x{chance.random()}\n", "\n", "    return None\n"])
            for _ in range(2)
        ]
        kept = [line for line in lines[start : start + 2] if line.startswith("def ")]
        lines[start : start + chance.randint(0, 0 if kept else 2)] = new[: chance.randint(0, 2)]
        return "".join(lines)

    def step(self):
        agent = self.chance.choice(self.agents)
        (kind,) = self.chance.choices(["edit", "commit", "undo", "sync", "move"], [8, 2, 1, 2, 2])
        if kind == "edit":
            content = self.altered(agent)
            if ask(agent, APP, content=content).code:
                self.denials += 1
            else:
                agent.write({APP: content})
        elif kind == "undo":
            agent.git("checkout", APP)
        elif kind == "sync":
            sync(*self.chance.sample(self.agents, 2))
        elif kind == "commit":
            self.commit(agent)
        else:
            self.main.commit({APP: self.altered(self.main)}, "--allow-empty")
            self.main.git("push", "-q", "origin", "main")
            self.commit(agent)
            if agent.git("pull", "-q", "--rebase", "origin", "main", code=None).code:
                agent.git("rebase", "--abort")

    def commit(self, agent):
        if agent.git("diff", "--quiet", code=None).code:
            commit(agent)

    def play(self, steps):
        for _ in range(steps):
            self.step()
        for agent in self.agents:
            self.commit(agent)
            agent.git("fetch", "-q")
        sync(*self.agents, self.agents[0])

    def merges(self, one, other):
        for each in (one, other):
            self.main.git("fetch", "-q", each.path, "HEAD")
        return not self.main.git(
            "merge-tree", "--write-tree", one.rev(), other.rev(), code=None
        ).code

    def allowed(self):
        return [not a.brain("check", "--base", "origin/main", code=None).code for a in self.agents]


@pytest.fixture
def main(world, a, b):
    main = world.clone("main", install=False)
    main.commit({APP: TEXT})
    main.git("push", "-q")
    for agent in (a, b):
        agent.git("pull", "-q", "origin", "main")
    return main


@pytest.mark.parametrize("seed", SEEDS)
def test_two_changes_are_both_allowed_only_if_they_merge(a, b, main, seed):
    story = Story(seed, [a, b], main, [(4, 5), (5, 6), (0, 3, 7, 10)])
    story.play(14)
    if story.merges(a, main) and story.merges(b, main):
        assert sum(story.allowed()) in ((1, 2) if story.merges(a, b) else (1,))
    else:
        assert any(story.allowed())


@pytest.mark.parametrize("seed", SEEDS)
def test_changes_that_are_well_apart_are_allowed(a, b, main, seed):
    story = Story(seed, [a, b], main, [(2, 8), (4, 10), (0, 6)])
    story.play(14)
    assert (story.denials, story.allowed()) == (0, [True, True])
