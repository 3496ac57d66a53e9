"""Lines in the ledger, where hours pass in one line."""

from brain.claims.footprints import RESERVATION, Lines
from brain.core import limits
from brain.core.lines import Hunk, line_numbers
from brain.core.times import HOUR
from tests.simulator import Simulator

COMMIT = "c" * 40


def share(ledger, session, *ranges, base="b1", is_new_work=True, moves=()):
    footprint = {"path": "f.py", "clone": "clone", "branch": session, "base": base}
    footprint |= {"lines": ranges}
    given = {"claim": f"c-{session}", "path": "f.py", "footprints": [footprint], "moves": moves}
    ledger.do(session, "share", shares=[given | {"is_new_work": is_new_work}], ttl=2 * HOUR)


def pieces(ledger, session):
    claims = (claim for claim in ledger.claims() if claim.session == session)
    return [s[:3] for c in claims for f in c.footprints_at(ledger.now) for s in f.lines]


def test_a_range_keeps_its_turn_only_as_far_as_it_was_there():
    ledger = Simulator()
    share(ledger, "a", Lines(10, 12))
    share(ledger, "b", Lines(14, 16))
    share(ledger, "a", Lines(11, 15))
    assert pieces(ledger, "a") == [(11, 12, 1), (11, 15, 3)]
    for _ in range(2):
        ledger.do("a", "late", claim_id="c-a", late={"c-b": "line 15"})
    assert (ledger.signals("a"), ledger.signals("b")) == (["BLOCKED_ON"], [])

    move = {"old": "b1", "new": "b2", "hunks": [Hunk(0, 0, 0, 5)]}
    share(ledger, "b", Lines(19, 21), base="b2", moves=[move])
    assert pieces(ledger, "b") == [(19, 21, 2)]


def test_a_reservation_runs_out_then_what_is_uncommitted_and_the_rest_is_landing():
    ledger = Simulator()
    reserved = Lines(30, 31, until=ledger.now + RESERVATION)
    share(ledger, "a", Lines(10, 11, commit=COMMIT), Lines(20, 21), reserved)
    share(ledger, "b", Lines(40, 41))
    assert [each[0] for each in pieces(ledger, "a")] == [10, 20, 30]
    ledger.pass_time(RESERVATION)
    assert [each[0] for each in pieces(ledger, "a")] == [10, 20]
    ledger.pass_time(2 * HOUR)
    assert (ledger.table(), pieces(ledger, "a")) == ([("a", "f.py", "landing")], [(10, 11, 1)])
    ledger.pass_time(72 * HOUR)
    assert ledger.table() == []


def test_a_late_report_revives_nothing():
    ledger = Simulator()
    share(ledger, "a", Lines(10, 11))
    ledger.do("a", "release")
    share(ledger, "a", Lines(10, 12), is_new_work=False)
    assert ledger.table() == []


def test_a_session_that_left_the_queue_has_no_place_when_it_returns():
    ledger = Simulator()
    share(ledger, "first", Lines(1, 2))
    ledger.claim("writer", "f.py", if_taken="queue")
    share(ledger, "later", Lines(8, 9))
    for session in ("writer", "first"):
        ledger.do(session, "release")
    assert ledger.claim("writer", "f.py").failure == "Refused"


def test_line_numbers():
    assert line_numbers([(0, 0), (4, 4), (9, 12), (11, 13)]) == [(1, 1), (4, 4), (10, 13)]


def test_lines_make_no_claim_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "LIVE_CLAIMS", 1)
    ledger = Simulator()
    share(ledger, "a", Lines(1, 2))
    share(ledger, "b", Lines(8, 9))
    assert (ledger.table(), ledger.signals("b")) == ([("a", "f.py", "held")], ["INFO"])
