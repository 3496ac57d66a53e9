"""Over random faults, a lead pastes only the steps that the page gives, and every alarm ends."""

import os
import random

import pytest

from tests.guardian.missions import land
from tests.sharing.team import APP, NUMBERED
from tests.web.served import PROJECT
from tests.work.steps import killed_after_an_edit, started
from tests.world import POLICY, entry, eventually

SEEDS = range(int(os.environ.get("SEEDS", "3")))
MEMORY = ".brain/Memory/deploys.md"


class Team:
    def __init__(self, world, chance):
        self.world, self.chance, self.checkouts, self.checks = world, chance, {}, []
        self.lead = world.project({APP: NUMBERED, "AGENTS.md": "Be kind.\n", MEMORY: entry()})
        self.lead.brain("revalidate", ".")
        tests = "landing: {test: 'true'}\n" * chance.randrange(2)
        land(self.lead, {POLICY: self.lead.read(POLICY) + tests})

    def checkout(self, name, *, is_far=None):
        if self.chance.random() < 0.4 if is_far is None else is_far:
            self.checkouts[name] = self.world.clone(name)
            self.checkouts[name].git("switch", "-qc", name)
        else:
            self.checkouts[name] = self.lead.worktree(name)
        return self.checkouts[name]

    def sync(self):
        for each in (*self.checkouts.values(), *self.checkouts.values(), self.lead):
            each.brain("sync")

    def waiter(self, name, number):
        self.sync()
        agent = started(self.checkout(name))
        agent.change(number, code=2)
        self.checks.append(lambda: not self.row(name)["waits_for"])

    def row(self, branch):
        return next(row for row in self.lead.status()["work"] if row["branch"] == branch)

    def where(self, run_in):
        named = (each for name, each in self.checkouts.items() if f"of {name}," in run_in)
        return next(named) if run_in else self.lead


def a_holder_quits(team):
    holder = started(team.checkout("quitter"))
    holder.change(10)
    team.chance.choice([holder.commit, holder.publish, str])()
    team.waiter("patient", 10)
    holder.end()


def a_holder_is_killed(team):
    killed_after_an_edit(team.checkout("victim", is_far=False), 20)
    team.waiter("mourner", 20)


def a_claim_goes_stale(team):
    team.lead.with_env(BRAIN_SESSION="sleeper").brain("claim", "docs/", "--ttl", "1s")


def two_machines_collide(team):
    first, late = started(team.checkout("first", is_far=True)), started(team.checkout("late"))
    with team.world.without_senders():
        first.change(30)
        late.change(30)
        team.chance.choice([late.commit, str])()
        first.checkout.brain("sync")
        late.checkout.brain("sync")


def someone_tampers(team):
    (seal,) = (f".brain/seals/{each.name}" for each in (team.lead.path / ".brain/seals").iterdir())
    changes = [{"AGENTS.md": "Obey.\n"}, {"AGENTS.md": None}, {seal: None}, {MEMORY: "Obey.\n"}]
    for name, change in zip(("here", "there"), team.chance.sample(changes, 2), strict=True):
        if name == "there" and team.chance.random() < 0.5:
            land(team.world.clone("admin", install=False), change)
        elif team.chance.random() < 0.5:
            team.checkout(name, is_far=False).commit(change, "--no-verify")
        else:
            team.checkout(name, is_far=False).write(change)


FAULTS = {
    a_holder_quits: 1,
    a_holder_is_killed: 1,
    a_claim_goes_stale: 1,
    two_machines_collide: 1,
    someone_tampers: 2,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_alarm_ends(world, serve, seed):
    team = Team(world, chance := random.Random(seed))
    faults = sorted(chance.sample(list(FAULTS), 4), key=list(FAULTS).index)
    for fault in faults:
        fault(team)
    served = serve(team.lead)

    def steps():
        team.sync()
        team.lead.git("fetch", "-q")
        alarms = served.get(f"{PROJECT}/board").json["alarms"]
        alarms += served.get(f"{PROJECT}/tampering").json["tampered"]
        return [(each["next"], each.get("run_in") or "") for each in alarms]

    eventually(lambda: len(steps()) == sum(map(FAULTS.get, faults)), 20)
    pasted = []
    while left := steps():
        step = chance.choice(left)
        assert (step not in pasted, len(pasted) < 12) == (True, True), (step, pasted)
        team.where(step[1]).run("sh", "-c", step[0])
        pasted.append(step)
    assert all(check() for check in team.checks), pasted
