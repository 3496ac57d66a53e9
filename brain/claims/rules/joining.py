"""Taking in claims that were made elsewhere: in another ledger, or in a hand-kept index."""

from collections.abc import Sequence
from typing import Any

from brain.claims import model, teamwork
from brain.claims.model import CLAIMS, Claim, Session
from brain.claims.rules.board import Board
from brain.claims.rules.requests import CONTEST, QUEUE, place
from brain.claims.teamwork import IMPORTED_ROWS, SIGNALS, Mark, Signal
from brain.claims.wording import describe_obstacle, holders_of, scopes_of
from brain.core.findings import ERROR, Finding
from brain.core.records import Json, from_json
from brain.core.text import counted
from brain.decisions.model import CLOSED_DECISIONS, DECISIONS_BY_PATH, OPEN_DECISIONS, PathHistory
from brain.ledger.operations import NOT_JOINED
from brain.ledger.state import Table

TABLES: tuple[Table[Any], ...] = (
    model.SESSIONS,
    teamwork.SIGNALS,
    teamwork.MARKS,
    model.ENDED_SESSIONS,
    teamwork.HANDOFFS,
    teamwork.IMPORTED_ROWS,
    teamwork.GRANTS,
    teamwork.FIRED,
    OPEN_DECISIONS,
    CLOSED_DECISIONS,
    DECISIONS_BY_PATH,
    CLAIMS,
)


def join(board: Board, records: Json) -> Json:
    board.turn.log("ledger.joined", "Carried over the writes of another history")
    arriving = []
    for table in TABLES:
        for key, stored in records.get(table.name, {}).items():
            record = None if stored is None else from_json(table.kind, stored)
            present = board.state[table].get(key)
            if isinstance(record, PathHistory) and present:
                record = PathHistory(tuple(dict.fromkeys(present.decisions + record.decisions)))
            if isinstance(record, Claim):
                arriving.append(record)
            board.state[table].put(key, None if isinstance(record, Claim) else record)
    for claim in sorted(arriving, key=lambda claim: claim.since):
        _admit(board, claim)
    return {NOT_JOINED: sorted(records.keys() - {table.name for table in TABLES})}


def import_rows(board: Board, path: str, rows: Sequence[Json]) -> Json:
    """Each row has a `key` and a `line`, and a `claim` with its `session`, or a `signal`."""
    imported = repeated = 0
    for row in rows:
        if board.state[IMPORTED_ROWS].get(row["key"]):
            repeated += 1
            continue
        if "signal" in row:
            signal = from_json(Signal, row["signal"])
            board.state[SIGNALS].put(signal.id, signal)
        elif problem := _import_claim(board, row):
            hint = "Settle which session keeps it, then import again."
            board.turn.findings.append(
                Finding("scope-taken", ERROR, problem, hint, path, row["line"])
            )
            continue
        board.state[IMPORTED_ROWS].put(row["key"], Mark(board.now))
        imported += 1
    if imported:
        board.turn.log("ledger.imported", f"Imported {counted(imported, 'row')} of {path}")
    return {"imported": imported, "already_imported": repeated}


def _import_claim(board: Board, row: Json) -> str | None:
    claim = from_json(Claim, row["claim"])
    if blockers := board.blockers([claim]):
        return f"{claim.scope} was not imported: {describe_obstacle(blockers[0], board.now)}"
    if board.sessions.get(claim.session) is None:
        board.sessions.put(claim.session, from_json(Session, row["session"]))
    _admit(board, claim)
    return None


def _admit(board: Board, claim: Claim) -> None:
    """As it is, unless it collides: then it is a contest, like any claim made offline."""
    state = claim.state_at(board.now)
    if state in (model.WAITING, model.LAPSED):
        board.put(claim)
    elif blockers := board.blockers([claim]):
        if state != model.STALE:
            place(board, [claim], CONTEST if state == model.HELD else QUEUE, board.now)
            message = (
                f"The ledger was repaired or joined, and {holders_of(blockers)} had claimed "
                f"{scopes_of(blockers)} meanwhile. Your claim on {claim.scope} waits behind it."
            )
            board.signal("BLOCKED_ON", claim.session, message, about=claim.scope)
        else:
            board.tell_of_loss([claim], "Your stale claim on {scopes} gave way to another.")
    else:
        # Renewing a stale claim revives it, so no two may overlap.
        stale = [c for c in board.overlapping(claim) if c.state_at(board.now) == model.STALE]
        for other in stale if claim.access == model.WRITE else ():
            if other.session != claim.session:
                board.remove(other)
                board.log_claims("taken_over", "The stale {scopes} of {session} gave way", [other])
                board.tell_of_loss([other], "Your stale claim on {scopes} gave way to another.")
        board.put(claim)
