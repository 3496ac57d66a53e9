"""Taking in claims that were made elsewhere: in another ledger, or in a hand-kept index."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from brain.claims import model, tasks, teamwork, work
from brain.claims.model import CLAIMS, Claim, Session
from brain.claims.rules.acquire import acquire
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.migration import with_its_work
from brain.claims.rules.placing import CONTEST, QUEUE, ScopeTaken, Terms, Wanted, place
from brain.claims.rules.rule import rule
from brain.claims.teamwork import IMPORTED_ROWS, SIGNALS, Mark, Signal
from brain.claims.wording import holders_of, scopes_of
from brain.core.findings import ERROR, Finding
from brain.core.records import Json, from_json
from brain.core.text import counted
from brain.decisions.model import CLOSED_DECISIONS, DECISIONS_BY_PATH, OPEN_DECISIONS, PathHistory
from brain.ledger.operations import JOIN, NOT_JOINED
from brain.ledger.state import Table

TABLES: tuple[Table[Any], ...] = (
    model.SESSIONS,
    work.WORK,
    work.ABANDONED_WORK,
    work.FINISHED_WORK,
    teamwork.SIGNALS,
    teamwork.MARKS,
    model.ENDED_SESSIONS,
    teamwork.HANDOFFS,
    teamwork.IMPORTED_ROWS,
    tasks.OPEN_TASKS,
    tasks.PAST_TASKS,
    teamwork.FIRED,
    OPEN_DECISIONS,
    CLOSED_DECISIONS,
    DECISIONS_BY_PATH,
    CLAIMS,
)


@rule(JOIN)
def join(edit: LedgerEdit, records: Json) -> Json:
    edit.log("ledger.joined", "Carried over the writes of another history")
    arriving = []
    for table in TABLES:
        for key, stored in records.get(table.name, {}).items():
            record = None if stored is None else from_json(table.kind, stored)
            present = edit.state[table].get(key)
            if isinstance(record, PathHistory) and present:
                record = PathHistory(tuple(dict.fromkeys(present.decisions + record.decisions)))
            if isinstance(record, Claim):
                arriving.append(with_its_work(edit, record, stored))
            edit.state[table].put(key, None if isinstance(record, Claim) else record)
    for claim in sorted(arriving, key=lambda claim: claim.since):
        _admit(edit, claim)
    return {NOT_JOINED: sorted(records.keys() - {table.name for table in TABLES})}


class ClaimRow(NamedTuple):
    session: Session
    wanted: Wanted
    terms: Terms


class IndexRow(NamedTuple):
    key: str
    """A digest of the row, so that importing again adds nothing twice."""
    line: int
    claim: ClaimRow | None = None
    signal: Signal | None = None


@rule("import")
def import_rows(edit: LedgerEdit, path: str, rows: Sequence[IndexRow]) -> Json:
    imported = repeated = 0
    for row in rows:
        if edit.state[IMPORTED_ROWS].get(row.key):
            repeated += 1
            continue
        if row.signal:
            edit.state[SIGNALS].put(row.signal.id, row.signal)
        if row.claim and (problem := _import_claim(edit, row.claim)):
            hint = "Settle which session keeps it, then import again."
            finding = Finding("scope-taken", ERROR, problem, hint, path, row.line)
            edit.transaction.findings.append(finding)
            continue
        edit.state[IMPORTED_ROWS].put(row.key, Mark(edit.now))
        imported += 1
    if imported:
        edit.log("ledger.imported", f"Imported {counted(imported, 'row')} of {path}")
    return {"imported": imported, "already_imported": repeated}


def _import_claim(edit: LedgerEdit, row: ClaimRow) -> str:
    """What kept it out, if anything did."""
    session = edit.sessions.get(row.session.id) or row.session
    try:
        acquire(edit, session, [row.wanted], row.terms)
    except ScopeTaken as taken:
        return f"{row.wanted.scope} was not imported: {taken.obstacle}"
    edit.sessions.put(session.id, session)
    return ""


def _admit(edit: LedgerEdit, claim: Claim) -> None:
    """As it is, unless it collides: then it is a contest, like any claim made offline."""
    state = claim.state_at(edit.now)
    if state in (model.WAITING, model.LAPSED):
        edit.put(claim)
    elif blockers := edit.blockers([claim]):
        if state != model.STALE:
            place(edit, [claim], CONTEST if state == model.HELD else QUEUE, edit.now)
            message = (
                f"The ledger was repaired or joined, and {holders_of(blockers)} had claimed "
                f"{scopes_of(blockers)} meanwhile. Your claim on {claim.scope} waits behind it."
            )
            edit.signal("BLOCKED_ON", claim.session, message, about=claim.scope)
        else:
            edit.tell_holders([claim], "Your stale claim on {scopes} gave way to another.")
    else:
        # Renewing a stale claim revives it, so no two may overlap.
        stale = [c for c in edit.overlapping(claim) if c.state_at(edit.now) == model.STALE]
        for other in stale if claim.access == model.WRITE else ():
            if other.session != claim.session:
                edit.remove(other)
                edit.log_claims("taken_over", "The stale {scopes} of {session} gave way", [other])
                edit.tell_holders([other], "Your stale claim on {scopes} gave way to another.")
        edit.put(claim)
