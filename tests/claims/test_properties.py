"""Random days of five sessions. What must hold is worked out here, apart from the rules."""

import itertools
import random

import pytest

from brain.claims.teamwork import SIGNALS
from brain.claims.work import WORK, Tip
from tests.simulator import Simulator

SESSIONS = ["s1", "s2", "s3", "s4", "s5"]
COVERS = {
    "a/": {"a/1.py", "a/2.md"},
    "a/1.py": {"a/1.py"},
    "a/2.md": {"a/2.md"},
    "b/": {"b/1.py"},
    "*/1.py": {"a/1.py", "b/1.py"},
    "c.txt": {"c.txt"},
}


class Day:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sim = Simulator(ask_when_stale=seed % 4 == 0)
        self.outbox = []
        self.promised = {}
        """(session, scope) -> the time until which the claim was promised."""

    def step(self):
        session = self.random.choice(SESSIONS)
        actions = [self.claim] * 5 + [self.release, self.renew, self.handoff, self.answer]
        actions += [self.wait, self.land, self.end, self.claim_offline, self.replay, self.signal]
        logged = len(self.sim.events)
        self.random.choice(actions)(session)
        self.sim.pass_time(0)
        self.excuse(self.sim.events[logged:])

    def claim_operation(self, session):
        return self.sim.claim_operation(
            session,
            *self.random.sample(sorted(COVERS), self.random.choice([1, 1, 2])),
            ttl=self.random.choice([600, 7200]),
            work=self.random.random() < 0.2,
            mode=self.random.choice(["", "", "dev", "prod", "toolkit-only"]),
            access=self.random.choice(["write"] * 6 + ["read"]),
            if_taken=self.random.choice(["refuse", "queue", "contest"]),
        )

    def claim(self, session):
        self.submit(self.claim_operation(session))

    def claim_offline(self, session):
        self.outbox.append(self.claim_operation(session)._replace(deferred=True))

    def replay(self, _):
        if self.outbox:
            assert not self.submit(self.outbox.pop(0)).failure, "an acknowledged write was dropped"

    def submit(self, operation):
        logged = len(self.sim.events)
        outcome = self.sim.apply(operation)
        self.excuse(self.sim.events[logged:])
        if not outcome.failure and operation.arguments["access"] == "write":
            for claim in outcome.data["claims"]:
                self.promised[claim["session"], claim["scope"]] = claim["expires_at"]
        return outcome

    def release(self, session):
        self.sim.do(session, "release", now=self.random.random() < 0.5)
        assert not [c for c in self.sim.claims() if c.session == session and c.state != "landing"]

    def end(self, session):
        self.sim.do(session, "end")

    def renew(self, session):
        for claim in self.sim.do(session, "renew").data.get("claims", ()):
            if claim.get("access", "write") == "write":
                self.promised[session, claim["scope"]] = claim["expires_at"]

    def handoff(self, session):
        heir = self.random.choice(SESSIONS)
        for claim in self.sim.do(session, "handoff", to=heir).data.get("claims", ()):
            if "access" not in claim and claim["state"] != "landing":
                self.promised.pop((session, claim["scope"]), None)
                self.promised.setdefault((heir, claim["scope"]), self.sim.now + 1)

    def answer(self, _):
        if decisions := sorted(self.sim.decisions()):
            word = self.random.choice(["yes", "yes", "no", "defer"])
            chosen = self.random.choice(decisions).id
            assert not self.sim.do("", "answer", decision_id=chosen, word=word, by="h").failure

    def wait(self, _):
        self.sim.now += self.random.choice([100, 700, 4000])

    def land(self, session):
        own = [claim for claim in self.sim.claims() if claim.session == session]
        tips = [Tip.of(work) for work in self.sim.state[WORK].values()]
        self.sim.do("", "sync", progress=[{"claim": c.id, "gone": tips} for c in own])

    def signal(self, session):
        sent = self.sim.do(session, "signal", kind="INFO", to="s1", message="hello").data["signal"]
        assert self.sim.state[SIGNALS].get(sent["id"]).sender == session

    def excuse(self, events):
        """A claim may end early only in a way that is logged."""
        for event in events:
            if event.type in ("claim.released", "claim.landing", "claim.preempted"):
                for scope in event.data["scopes"]:
                    self.promised.pop((event.data["session"], scope), None)

    def check(self):
        now = self.sim.now
        claims = [claim for claim in self.sim.claims() if claim.access == "write"]
        confirmed = [c for c in claims if c.state_at(now) in ("held", "landing")]
        for one, other in itertools.combinations(confirmed, 2):
            assert one.session == other.session or not COVERS[one.scope] & COVERS[other.scope]

        stale_blocks = self.sim._policy["ask_when_stale"]
        blocking = confirmed + [c for c in claims if stale_blocks and c.state_at(now) == "stale"]
        waiting = [claim for claim in claims if claim.state == "waiting"]
        for request in {claim.request for claim in waiting}:
            assert any(
                other.session != claim.session and COVERS[claim.scope] & COVERS[other.scope]
                for claim in waiting
                if claim.request == request
                for other in blocking
            ), "a waiter stays behind a free scope"

        present = {(claim.session, claim.scope) for claim in claims}
        assert {key for key, until in self.promised.items() if until > now} <= present
        kinds = [(c.session, c.scope, c.state) for c in claims]
        assert len(kinds) == len(set(kinds)), "a session has the same claim twice"


@pytest.mark.parametrize("seed", range(25))
def test_a_random_day(seed):
    day = Day(seed)
    for _ in range(150):
        day.step()
        day.check()


def test_the_random_days_reach_every_rule():
    seen = set()
    for seed in range(8):
        day = Day(seed)
        for _ in range(150):
            day.step()
        seen |= {event.type for event in day.sim.events}
    wanted = ("preempted", "taken_over", "handed_off", "landed", "expired", "contest_lost")
    assert seen >= {"decision.answered", "decision.withdrawn", *(f"claim.{w}" for w in wanted)}
