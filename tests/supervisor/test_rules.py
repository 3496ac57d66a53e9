"""What takes hours or days, on the ledger in memory."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.claims.model import CLAIMS
from brain.claims.teamwork import SIGNALS
from brain.core.times import DAY, HOUR
from brain.supervisor import rules
from brain.supervisor.messages import due_messages
from brain.supervisor.model import Escalation
from brain.supervisor.state_page import state_page
from brain.supervisor.telegram.updates import Audience, read_requests
from brain.supervisor.unknown_records import confirmed_removals
from tests.simulator import Simulator


class Supervised(Simulator):
    own_rules = (rules.supervise, rules.lease, rules.record_delivery)

    def run_pass(self):
        """The kinds of the decisions that it asks."""
        confirmed = confirmed_removals(self.state, None)
        self.do("", "supervise", language="en", conflicts=[], requests=[], confirmed=confirmed)
        due = {message.subject for message in due_messages(self.state, [], self.now, "en", "1")}
        asked = [decision for decision in self.decisions() if decision.id in due]
        sent = {d.id: Escalation((1,), self.now, d.deferred_until) for d in asked}
        self.do(
            "",
            "delivered",
            holder="",
            chat="1",
            escalations=sent,
            acknowledged=[],
            announced="",
            migration="",
        )
        return sorted(decision.kind for decision in asked)


@pytest.fixture
def sim():
    return Supervised()


def test_every_kind_of_question_is_escalated_once(sim):
    for session, scope in (("a", "x/"), ("b", "y/"), ("c", "law.md")):
        sim.claim(session, scope)
    sim.claim("a", "y/", if_taken="queue")
    sim.claim("b", "x/", if_taken="contest")
    sim.claim("d", "law.md", if_taken="contest", invariants=["law.md"])
    sim.do("d", "ask", question={"kind": "architecture", "question": "Split it?"})
    assert sim.run_pass() == ["architecture", "deadlock", "invariant", "tie"]
    assert sim.run_pass() == []


def test_a_deferred_question_is_asked_again_then_expires_and_stays_a_week_in_the_history(sim):
    sim.do("a", "ask", question={"kind": "cost", "question": "Buy it?"})
    assert sim.run_pass() == ["cost"]
    sim.answer("defer")
    asked = []
    for hours in (3, 1, 1):
        sim.now += hours * HOUR
        asked.append(sim.run_pass())
    assert asked == [[], ["cost"], []]
    sim.now += DAY
    sim.run_pass()
    assert "expired — Buy it?" in state_page(sim.state, sim.now + 6 * DAY, "en")
    assert "Buy it?" not in state_page(sim.state, sim.now + 7 * DAY, "en")


def test_an_idle_supervisor_still_says_now_and_then_that_it_is_alive(sim):
    for _ in range(13):
        sim.run_pass()
        sim.now += HOUR
    assert [event.type for event in sim.events] == ["supervisor.ran"] * 3


@pytest.mark.parametrize(("word", "left"), [("yes", 0), ("no", 1)])
def test_an_unknown_pattern_is_asked_about_once_and_only_removed_on_a_yes(sim, word, left):
    sim.do("a", "signal", kind="DEPLOY_NOW", to="all", message="go")
    assert sim.run_pass() == ["unknown-pattern"]
    sim.answer(word)
    assert sim.run_pass() == sim.run_pass() == []
    assert [signal.type for signal in sim.state[SIGNALS].values()].count("DEPLOY_NOW") == left


def test_two_holders_of_one_scope_are_an_unknown_pattern(sim):
    sim.claim("a", "x/")
    state, (claim,) = sim.state, sim.claims()
    state[CLAIMS].put("forged", claim._replace(id="forged", session="b", since=sim.now + 1))
    sim.save(state)
    assert sim.run_pass() == ["unknown-pattern"]


def test_a_lease_runs_out(sim):
    def lease(holder):
        return sim.do("", "lease", holder=holder, seconds=20).data["granted"]

    assert [lease("one"), lease("two"), lease("one")] == [True, False, True]
    sim.now += 21
    assert lease("two")


KEYS = st.sampled_from(["message", "text", "chat", "from", "id", "reply_to_message", "message_id"])
JUNK = st.recursive(
    st.none() | st.integers(0, 2) | st.text() | st.sampled_from(["/yes", "/answer", "oui"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(KEYS, JUNK))
def test_a_malformed_update_answers_nothing(junk):
    message = {"chat": {"id": 1}, "from": {"id": 1}} | junk
    requests = read_requests(
        [junk, {"message": message}], Audience(["1"], ["1"], lambda: "bot"), Simulator().state
    )
    assert {request.kind for request in requests} <= {"help"}
