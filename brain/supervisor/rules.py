"""What a pass does to the ledger: pure functions, on top of those that every write runs."""

import hashlib
from collections.abc import Callable, Mapping, Sequence

from brain.claims.rules import questions, reducer
from brain.claims.rules.board import Board
from brain.claims.rules.reactions import react
from brain.claims.rules.settling import settle
from brain.claims.teamwork import MARKS, SUPERVISOR_RUN, Mark
from brain.core.clock import DAY, HOUR, utc
from brain.core.errors import BadInput, Refused
from brain.core.records import Json, from_json, to_json
from brain.core.text import listed
from brain.decisions.model import ANSWERED, CLOSED_DECISIONS, OPEN_DECISIONS, Signature
from brain.ledger.operations import Turn
from brain.supervisor.model import (
    ANNOUNCED,
    ANSWER,
    CONFLICTS,
    ESCALATIONS,
    LEASE,
    MIGRATED_CHAT,
    RECEIPTS,
    RECHECKED,
    Conflict,
    Escalation,
    Receipt,
    Request,
    escalation_key,
)
from brain.supervisor.oddities import escalate_oddities
from brain.supervisor.state_page import state_tables

IDLE_HEARTBEAT = 6 * HOUR
_TELEGRAM_FORGETS_AFTER = 2 * DAY


def reduce(turn: Turn) -> Json:
    return reducer.reduce(turn, _HANDLERS)


def _supervise(
    board: Board,
    language: str,
    conflicts: Sequence[Json],
    requests: Sequence[Json],
    migration: str = "",
    confirmed: Sequence[str] = (),
    reactions: Json | None = None,
) -> Json:
    _set_mark(board, MIGRATED_CHAT, migration)
    settle(board)
    for request in requests:
        _apply_request(board, from_json(Request, request))
    _record_conflicts(board, [from_json(Conflict, conflict) for conflict in conflicts])
    react(board, **(reactions or {}))
    escalate_oddities(board, confirmed)
    settle(board)
    _record_run(board, language)
    return {"events": board.turn.events}


def _apply_request(board: Board, request: Request) -> None:
    if board.state[RECEIPTS].get(request.key):
        return
    result, detail = _answer(board, request) if request.kind == ANSWER else (request.kind, "")
    receipt = Receipt(request._replace(signature=Signature()), result, board.now, detail)
    board.state[RECEIPTS].put(request.key, receipt)


def _answer(board: Board, request: Request) -> tuple[str, str]:
    said = (request.decision, request.word, request.by, to_json(request.signature))
    try:
        decision = questions.answer(board, *said)["decision"]
    except (Refused, BadInput):
        if still_open := board.state[OPEN_DECISIONS].get(request.decision):
            return "not-an-option", ", ".join(still_open.options)
        closed = board.state[CLOSED_DECISIONS].get(request.decision)
        return (f"already-{closed.state}", closed.answer) if closed else ("no-such-question", "")
    settle(board)
    return (
        ("recorded", decision.answer)
        if decision.state == ANSWERED
        else ("deferred", utc(decision.deferred_until))
    )


def _record_conflicts(board: Board, conflicts: list[Conflict]) -> None:
    records = board.state[CONFLICTS]
    found = {conflict.key for conflict in conflicts}
    for earlier in records.values():
        is_out_of_sight = earlier.clone not in ("", board.caller.clone)
        is_live = all(map(board.sessions.get, earlier.sessions))
        if earlier.key not in found and not (is_out_of_sight and is_live):
            records.delete(earlier.key)
    for conflict in conflicts:
        known = records.get(conflict.key)
        records.put(conflict.key, conflict)
        if known and set(conflict.files) <= set(known.files):
            continue
        one, other = conflict.branches
        summary = f"{one} will conflict with {other} in {listed(conflict.files, 20)}"
        board.turn.log(
            "conflict.predicted", summary, branches=conflict.branches, files=conflict.files
        )
        for session in conflict.sessions:
            details = {"branches": conflict.branches, "files": conflict.files}
            message = f"The branch {summary}. Merge or rebase early, or agree who goes first."
            board.signal("INFO", session, message, about=conflict.files[0], details=details)


def _record_run(board: Board, language: str) -> None:
    """Only when the page would change, or now and then: an idle pass must not cost a commit."""
    digest = hashlib.sha256(state_tables(board.state, board.now, language).encode()).hexdigest()[
        :16
    ]
    last = board.state[MARKS].get(SUPERVISOR_RUN)
    is_current = last and last.value == digest and board.now - last.at < IDLE_HEARTBEAT
    if is_current and not board.state.changed_shards():
        return
    board.state[MARKS].put(SUPERVISOR_RUN, Mark(board.now, digest))
    board.turn.log("supervisor.ran", "The supervisor ran")


def _lease(board: Board, holder: str, seconds: float) -> Json:
    """Two supervisors must not both send. One that dies loses its turn when this runs out."""
    lease = board.state[MARKS].get(LEASE)
    # One that ends too far ahead came from a wrong clock.
    if lease and lease.value != holder and board.now < lease.at < board.now + 2 * seconds:
        return {"granted": False}
    board.state[MARKS].put(LEASE, Mark(board.now + seconds, holder))
    return {"granted": True}


def _record_delivery(
    board: Board,
    holder: str,
    chat: str,
    escalations: Mapping[str, Json],
    acknowledged: Sequence[str],
    announced: str,
    migration: str,
) -> Json:
    state, marks = board.state, board.state[MARKS]
    for decision_id, stored in escalations.items():
        key = escalation_key(decision_id, chat)
        sent, earlier = from_json(Escalation, stored), state[ESCALATIONS].get(key)
        message_ids = (earlier.message_ids if earlier else ()) + sent.message_ids
        state[ESCALATIONS].put(key, sent._replace(message_ids=message_ids))
        board.turn.log("decision.escalated", f"{decision_id} was sent to a human", id=decision_id)
    for receipt in filter(None, map(state[RECEIPTS].get, acknowledged)):
        state[RECEIPTS].put(receipt.request.key, receipt._replace(acknowledged=True))
    _set_mark(board, ANNOUNCED, announced)
    _set_mark(board, MIGRATED_CHAT, migration)
    if (lease := marks.get(LEASE)) and lease.value == holder:
        marks.delete(LEASE)
    _forget_old_messages(board)
    return {}


def _record_rechecks(board: Board, marks: Mapping[str, str]) -> Json:
    for key, _ in board.state[MARKS].items():
        if key.startswith(RECHECKED) and key not in marks:
            board.state[MARKS].delete(key)
    for key, value in marks.items():
        _set_mark(board, key, value)
    return {}


def _set_mark(board: Board, name: str, value: str) -> None:
    present = board.state[MARKS].get(name)
    if value and not (present and present.value == value):
        board.state[MARKS].put(name, Mark(board.now, value))


def _forget_old_messages(board: Board) -> None:
    state, horizon = board.state, board.now - _TELEGRAM_FORGETS_AFTER
    for receipt in state[RECEIPTS].values():
        if receipt.acknowledged and receipt.at < horizon:
            state[RECEIPTS].delete(receipt.request.key)
    for key, escalation in state[ESCALATIONS].items():
        if escalation.at < horizon and not state[OPEN_DECISIONS].get(key.partition(" ")[0]):
            state[ESCALATIONS].delete(key)


_HANDLERS: dict[str, Callable[..., Json]] = {
    "supervise": _supervise,
    "rechecked": _record_rechecks,
    "lease": _lease,
    "delivered": _record_delivery,
}
