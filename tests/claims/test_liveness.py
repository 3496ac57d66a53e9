from brain.claims.model import SESSIONS, acting_session, last_activity
from brain.core.times import DAY, HOUR
from tests.simulator import Simulator


def seconds_quiet(ledger, name):
    return round(ledger.now - last_activity(ledger.state[SESSIONS].get(name), ledger.claims()))


def test_a_claim_and_a_signal_are_activity_and_a_look_is_not():
    ledger = Simulator()
    ledger.do("a", "start")
    ledger.pass_time(HOUR)
    ledger.do("a", "sync")
    assert seconds_quiet(ledger, "a") == HOUR
    ledger.claim("a", "src/")
    assert seconds_quiet(ledger, "a") == 0
    ledger.pass_time(HOUR)
    ledger.do("a", "signal", kind="INFO", to="all", message="Still here")
    assert seconds_quiet(ledger, "a") == 0


def test_a_long_silent_session_with_no_claim_ends_and_comes_back_as_it_was():
    ledger = Simulator()
    ledger.do("gone", "start", mode="review", role="team_qa")
    ledger.do("looks", "start")
    ledger.claim("holds", "src/")
    ledger.pass_time(2 * DAY)
    ledger.do("looks", "sync")
    ledger.pass_time(2 * DAY)
    assert {session.id for session in ledger.state[SESSIONS].values()} == {"holds", "looks"}
    assert acting_session(ledger.state, "gone").mode == "review"
    ledger.do("gone", "sync")
    back = ledger.state[SESSIONS].get("gone")
    assert (back.mode, back.role, back.ended_at) == ("review", "team_qa", 0)


def test_a_claim_that_is_taken_away_leaves_its_session_s_last_activity():
    ledger = Simulator()
    ledger.do("a", "start")
    ledger.pass_time(2 * DAY)
    ledger.claim("a", "src/")
    ledger.do("lead", "release", session="a")
    assert seconds_quiet(ledger, "a") == 0


def test_status_shows_it(a):
    a.brain("claim", "src/")
    status = a.status()
    assert status["sessions"][0]["last_active_at"] >= status["sessions"][0]["started_at"]
    assert "LAST ACTIVE" in a.brain("status").out
