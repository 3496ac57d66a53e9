"""Queues, contests, deadlocks and expiry, without a supervisor and without waiting."""

import pytest

from brain.claims.model import ENDED_SESSIONS
from brain.claims.teamwork import HANDOFFS, SIGNALS
from brain.core import limits
from brain.core.times import DAY, HOUR
from brain.decisions.model import CLOSED_DECISIONS
from tests.simulator import Simulator


@pytest.fixture
def sim():
    return Simulator()


def test_several_scopes_are_all_or_nothing(sim):
    sim.claim("a", "x/")
    before = len(sim.events)
    assert sim.claim("b", "free.py", "x/1.py").failure == "Refused"
    assert sim.table() == [("a", "x/", "held")]
    assert len(sim.events) == before


def test_a_queued_request_is_granted_whole(sim):
    sim.claim("a", "x/")
    sim.claim("b", "y/")
    sim.claim("c", "x/", "y/", if_taken="queue")
    sim.do("a", "release")
    assert ("c", "x/", "waiting") in sim.table()
    sim.do("b", "release")
    assert sim.table() == [("c", "x/", "held"), ("c", "y/", "held")]


def test_waiters_are_served_in_order_and_asking_again_keeps_the_place(sim):
    sim.claim("a", "x/")
    for session in ("c", "b", "c"):
        sim.claim(session, "x/", if_taken="queue")
    sim.do("a", "release")
    assert sim.table() == [("b", "x/", "waiting"), ("c", "x/", "held")]
    assert (sim.signals("c"), sim.signals("b")) == (["INFO"], [])


def test_a_waiter_comes_before_a_newcomer_when_the_holder_expires(sim):
    sim.claim("a", "x/", ttl=60)
    sim.claim("b", "x/", if_taken="queue")
    sim.now += 61
    assert sim.claim("c", "x/").failure == "Refused"
    sim.pass_time(0)
    assert sim.table() == [("b", "x/", "held")]
    assert sim.signals("a") == ["INFO"]


def test_a_waiter_expires_and_is_told(sim):
    sim.claim("a", "x/")
    sim.claim("b", "x/", if_taken="queue", ttl=60)
    sim.pass_time(61)
    assert sim.table() == [("a", "x/", "held")]
    assert sim.signals("b") == ["INFO"]


@pytest.mark.parametrize(
    ("holder", "challenger", "winner", "loser"),
    [
        ("prod", "dev", "b", "a"),
        ("dev", "prod", "a", "b"),
        ("toolkit-only", "prod", "b", "a"),
        ("toolkit-only", "other", "a", "b"),
    ],
)
def test_a_contest_goes_to_the_higher_priority(sim, holder, challenger, winner, loser):
    sim.claim("a", "x/", mode=holder)
    sim.claim("b", "x/", mode=challenger, if_taken="contest")
    assert sim.table() == sorted([(winner, "x/", "held"), (loser, "x/", "waiting")])
    assert sim.signals(loser) == ["BLOCKED_ON"]
    assert sim.decisions() == []


def test_a_contest_must_beat_every_holder(sim):
    sim.claim("a", "x/1.py", mode="toolkit-only")
    sim.claim("b", "x/2.py", mode="dev")
    sim.claim("c", "x/", if_taken="contest")
    assert [state for *_, state in sim.table()] == ["held", "held", "waiting"]


@pytest.mark.parametrize(("word", "winner", "loser"), [("OUI", "b", "a"), ("non", "a", "b")])
def test_a_tie_waits_for_the_answer_which_takes_effect_at_once(sim, word, winner, loser):
    sim.claim("a", "x/")
    sim.claim("b", "x/", if_taken="contest")
    sim.claim("b", "x/", if_taken="contest")
    assert [decision.kind for decision in sim.decisions()] == ["tie"]
    assert ("a", "x/", "held") in sim.table()
    sim.answer(word)
    assert sim.table() == sorted([(winner, "x/", "held"), (loser, "x/", "waiting")])
    assert "BLOCKED_ON" in sim.signals(loser)
    assert sim.decisions() == []


def test_priority_does_not_settle_an_invariant(sim):
    sim.claim("a", "docs/rules.md")
    sim.claim("b", "docs/", mode="dev", if_taken="contest", invariants=["docs/rules.md"])
    assert [decision.kind for decision in sim.decisions()] == ["invariant"]
    assert ("a", "docs/rules.md", "held") in sim.table()


def test_a_tie_is_withdrawn_once_the_holder_leaves(sim):
    sim.claim("a", "x/")
    sim.claim("b", "x/", if_taken="contest")
    (decision,) = sim.decisions()
    sim.do("a", "release")
    assert sim.table() == [("b", "x/", "held")]
    assert sim.do("", "answer", decision_id=decision.id, word="no", by="h").failure == "Refused"


def test_no_priority_takes_a_landing_claim(sim):
    sim.claim("a", "x/", work=True)
    sim.do("a", "release")
    sim.claim("b", "x/", mode="dev", if_taken="contest")
    assert sim.table() == [("a", "x/", "landing"), ("b", "x/", "waiting")]


@pytest.mark.parametrize("length", [2, 3, 7])
@pytest.mark.parametrize("word", ["yes", "no"])
def test_a_cycle_of_any_length_asks_once_and_either_answer_breaks_it(sim, length, word):
    for n in range(length):
        sim.claim(f"s{n}", f"d{n}/")
    for n in range(length):
        assert sim.decisions() == []
        sim.claim(f"s{n}", f"d{(n + 1) % length}/", if_taken="queue")
    (decision,) = sim.decisions()
    assert (decision.kind, len(decision.about["cycle"])) == ("deadlock", length)
    sim.answer(word)
    assert sim.decisions() == []
    assert (("s0", "d1/", "held") in sim.table()) is (word == "yes")


def test_the_lowest_priority_gives_way_in_a_deadlock(sim):
    sim.claim("low", "x/", mode="toolkit-only")
    sim.claim("high", "y/", mode="dev")
    sim.claim("low", "y/", if_taken="queue")
    sim.claim("high", "x/", if_taken="queue")
    sim.answer("yes")
    assert ("high", "x/", "held") in sim.table()


def test_expiry_leads_to_landing_or_stale_and_landing_ends_after_72_hours(sim):
    sim.claim("a", "x/", work=True)
    sim.claim("b", "y/")
    sim.claim("c", "z/", access="read")
    sim.now += 2 * HOUR
    assert sim.table() == [("a", "x/", "landing"), ("b", "y/", "stale")]
    sim.now += 72 * HOUR
    assert sim.table() == [("b", "y/", "stale")]


def test_a_claim_replayed_from_the_outbox_does_not_shorten_a_later_one(sim):
    offline = sim.claim_operation("a", "x/", ttl=60)._replace(deferred=True)
    sim.claim("a", "x/", ttl=HOUR)
    sim.apply(offline)
    sim.pass_time(120)
    assert sim.table() == [("a", "x/", "held")]


def test_a_handoff_to_a_waiter_leaves_it_one_claim(sim):
    sim.claim("a", "x/")
    for session in ("b", "c"):
        sim.claim(session, "x/", if_taken="queue")
    sim.do("b", "handoff", to="c")
    assert sim.table() == [("a", "x/", "held"), ("c", "x/", "waiting")]
    sim.do("a", "handoff", to="c")
    assert sim.table() == [("c", "x/", "held")]


def test_with_stale_ask_only_a_human_frees_it():
    sim = Simulator(ask_when_stale=True)
    sim.claim("a", "x/", ttl=60)
    sim.now += 61
    assert sim.claim("b", "x/", mode="dev").failure == "Refused"
    sim.claim("b", "x/", if_taken="queue")
    assert [decision.kind for decision in sim.decisions()] == ["stale"]
    sim.answer("yes")
    assert sim.table() == [("b", "x/", "held")]


def test_a_question_can_be_deferred_and_never_expires_into_a_yes(sim):
    sim.do("a", "start")
    sim.do("a", "ask", question={"kind": "cost", "question": "Buy it?"})
    (decision,) = sim.decisions()
    sim.answer("DEFER")
    sim.pass_time(DAY + 1)
    assert len(sim.decisions()) == 1
    sim.pass_time(DAY)
    closed = sim.state[CLOSED_DECISIONS].get(decision.id)
    assert (closed.state, closed.answer, sim.signals("a")) == ("expired", "", ["INFO"])


def test_a_signal_is_archived_a_day_after_delivery(sim):
    sim.do("a", "signal", kind="INFO", to="b", message="hello")
    sim.pass_time(2 * DAY)
    (signal,) = sim.state[SIGNALS].values()
    sim.do("b", "deliver", ids=[signal.id])
    sim.pass_time(DAY - 10)
    assert sim.signals("b") == ["INFO"]
    sim.pass_time(10)
    assert sim.signals("b") == []


def test_roles_and_handoffs_outlive_their_session(sim):
    sim.do("a", "start", role="team_qa")
    sim.do("b", "start")
    sim.claim("a", "x/")
    sim.do("a", "handoff", to="b", note="yours")
    sim.do("a", "end")
    sim.pass_time(365 * DAY)
    assert sim.state[ENDED_SESSIONS].get("a").role == "team_qa"
    assert [handoff.note for handoff in sim.state[HANDOFFS].values()] == ["yours"]


def test_the_limit_on_live_claims(sim):
    assert not sim.claim("a", *(f"f{n}.py" for n in range(limits.LIVE_CLAIMS))).failure
    assert "10,000" in sim.claim("b", "one-more.py").findings[0].message


def test_a_waiter_with_the_lifetime_of_a_dead_holder_gets_the_scope(sim):
    sim.claim("a", "x/", ttl=60)
    sim.claim("b", "x/", if_taken="queue", ttl=60)
    sim.pass_time(90)
    assert sim.table() == [("b", "x/", "held")]
