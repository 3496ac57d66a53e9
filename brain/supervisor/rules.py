"""What a pass does to the ledger: pure functions, on top of those that every write runs."""

import hashlib
from collections.abc import Mapping, Sequence

from brain.claims.rules import questions
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.rules.settling import settle
from brain.claims.teamwork import MARKS, SUPERVISOR_RUN, Mark
from brain.core.errors import BadInput, Refused
from brain.core.records import EMPTY, Json
from brain.core.text import listed
from brain.core.times import DAY, HOUR, utc
from brain.decisions.model import ANSWERED, CLOSED_DECISIONS, OPEN_DECISIONS, Signature
from brain.guardian.ledger_rules import DueCard, Firing, react
from brain.supervisor.model import (
    ANNOUNCED,
    ANSWER,
    CONFLICTS,
    ESCALATIONS,
    LEASE,
    MIGRATED_CHAT,
    RECEIPTS,
    RECHECKED,
    ChatRequest,
    Conflict,
    Escalation,
    Receipt,
    escalation_key,
)
from brain.supervisor.state_page import state_tables
from brain.supervisor.unknown_records import escalate_unknown_records

IDLE_HEARTBEAT = 6 * HOUR
_TELEGRAM_FORGETS_AFTER = 2 * DAY
_COMBINES = "Both changes can be combined, which `brain land` and `brain catch-up` do."
_DOES_NOT_COMBINE = "They cannot be combined. Run `brain catch-up` early, or agree who goes first."


@rule("supervise")
def supervise(
    edit: LedgerEdit,
    language: str,
    conflicts: Sequence[Conflict],
    requests: Sequence[ChatRequest],
    migration: str = "",
    confirmed: Sequence[str] = (),
    cards: Sequence[DueCard] = (),
    firings: Sequence[Firing] = (),
    modes: Mapping[str, str] = EMPTY,
) -> Json:
    _set_mark(edit, MIGRATED_CHAT, migration)
    settle(edit)
    for request in requests:
        _apply_request(edit, request)
    _record_conflicts(edit, conflicts)
    react(edit, cards, firings, modes)
    escalate_unknown_records(edit, confirmed)
    settle(edit)
    _record_run(edit, language)
    return {"events": edit.transaction.events}


def _apply_request(edit: LedgerEdit, request: ChatRequest) -> None:
    if edit.state[RECEIPTS].get(request.key):
        return
    result, detail = _answer(edit, request) if request.kind == ANSWER else (request.kind, "")
    receipt = Receipt(request._replace(signature=Signature(), note=""), result, edit.now, detail)
    edit.state[RECEIPTS].put(request.key, receipt)


def _answer(edit: LedgerEdit, request: ChatRequest) -> tuple[str, str]:
    said = (request.decision, request.word, request.by, request.signature, request.note)
    try:
        decision = questions.answer(edit, *said)["decision"]
    except (Refused, BadInput):
        if still_open := edit.state[OPEN_DECISIONS].get(request.decision):
            return "not-an-option", ", ".join(still_open.options)
        closed = edit.state[CLOSED_DECISIONS].get(request.decision)
        return (f"already-{closed.state}", closed.answer) if closed else ("no-such-question", "")
    settle(edit)
    return (
        ("recorded", decision.answer)
        if decision.state == ANSWERED
        else ("deferred", utc(decision.deferred_until))
    )


def _record_conflicts(edit: LedgerEdit, conflicts: Sequence[Conflict]) -> None:
    records = edit.state[CONFLICTS]
    found = {conflict.key for conflict in conflicts}
    for earlier in records.values():
        is_out_of_sight = earlier.clone not in ("", edit.caller.clone)
        is_live = all(map(edit.sessions.get, earlier.sessions))
        if earlier.key not in found and not (is_out_of_sight and is_live):
            records.delete(earlier.key)
    for conflict in conflicts:
        known = records.get(conflict.key)
        records.put(conflict.key, conflict)
        is_worse = not known or (known.can_combine and not conflict.can_combine)
        if not (is_worse or (known and set(conflict.files) - set(known.files))):
            continue
        one, other = conflict.branches
        summary = f"{one} will conflict with {other} in {listed(conflict.files, 20)}"
        details = {name: getattr(conflict, name) for name in ("branches", "files", "can_combine")}
        edit.log("conflict.predicted", summary, **details)
        advice = _COMBINES if conflict.can_combine else _DOES_NOT_COMBINE
        for session in conflict.sessions:
            message = f"The branch {summary}. {advice}"
            edit.signal("INFO", session, message, about=conflict.files[0], details=details)


def _record_run(edit: LedgerEdit, language: str) -> None:
    """Only when the page would change, or now and then: an idle pass must not cost a commit."""
    digest = hashlib.sha256(state_tables(edit.state, edit.now, language).encode()).hexdigest()[:16]
    last = edit.state[MARKS].get(SUPERVISOR_RUN)
    is_current = last and last.value == digest and edit.now - last.at < IDLE_HEARTBEAT
    if is_current and not edit.state.changed_shards():
        return
    edit.state[MARKS].put(SUPERVISOR_RUN, Mark(edit.now, digest))
    edit.log("supervisor.ran", "The supervisor ran")


@rule("lease")
def lease(edit: LedgerEdit, holder: str, seconds: float) -> Json:
    """Two supervisors must not both send. One that dies loses its turn when this runs out."""
    lease = edit.state[MARKS].get(LEASE)
    # One that ends too far ahead came from a wrong clock.
    if lease and lease.value != holder and edit.now < lease.at < edit.now + 2 * seconds:
        return {"granted": False}
    edit.state[MARKS].put(LEASE, Mark(edit.now + seconds, holder))
    return {"granted": True}


@rule("delivered")
def record_delivery(
    edit: LedgerEdit,
    holder: str,
    chat: str,
    escalations: Mapping[str, Escalation],
    acknowledged: Sequence[str],
    announced: str,
    migration: str,
) -> Json:
    state, marks = edit.state, edit.state[MARKS]
    for decision_id, sent in escalations.items():
        key = escalation_key(decision_id, chat)
        earlier = state[ESCALATIONS].get(key)
        message_ids = (earlier.message_ids if earlier else ()) + sent.message_ids
        state[ESCALATIONS].put(key, sent._replace(message_ids=message_ids))
        edit.log("decision.escalated", f"{decision_id} was sent to a human", id=decision_id)
    for receipt in filter(None, map(state[RECEIPTS].get, acknowledged)):
        state[RECEIPTS].put(receipt.request.key, receipt._replace(acknowledged=True))
    _set_mark(edit, ANNOUNCED, announced)
    _set_mark(edit, MIGRATED_CHAT, migration)
    if (lease := marks.get(LEASE)) and lease.value == holder:
        marks.delete(LEASE)
    _forget_old_messages(edit)
    return {}


@rule("rechecked")
def record_rechecks(edit: LedgerEdit, marks: Mapping[str, str]) -> Json:
    for key, _ in edit.state[MARKS].items():
        if key.startswith(RECHECKED) and key not in marks:
            edit.state[MARKS].delete(key)
    for key, value in marks.items():
        _set_mark(edit, key, value)
    return {}


def _set_mark(edit: LedgerEdit, name: str, value: str) -> None:
    present = edit.state[MARKS].get(name)
    if value and not (present and present.value == value):
        edit.state[MARKS].put(name, Mark(edit.now, value))


def _forget_old_messages(edit: LedgerEdit) -> None:
    state, horizon = edit.state, edit.now - _TELEGRAM_FORGETS_AFTER
    for receipt in state[RECEIPTS].values():
        is_open = state[OPEN_DECISIONS].get(receipt.request.decision)  # it may yet be edited
        if receipt.acknowledged and receipt.at < horizon and not is_open:
            state[RECEIPTS].delete(receipt.request.key)
    for key, escalation in state[ESCALATIONS].items():
        if escalation.at < horizon and not state[OPEN_DECISIONS].get(key.partition(" ")[0]):
            state[ESCALATIONS].delete(key)
