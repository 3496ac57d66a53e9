"""Every kind of operation, by the name under which the outbox stores it."""

from collections.abc import Mapping, Sequence

from brain.claims.rules import (
    acquire,
    joining,
    landing,
    lifecycle,
    liveness,
    migration,
    questions,
    sessions,
    sharing,
    signals,
    tasks,
    waiting,
    work,
)
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import Rule, rule
from brain.claims.rules.settling import settle
from brain.claims.work import Progress, Sighting
from brain.core.errors import CannotEvaluate
from brain.core.findings import Finding
from brain.core.records import EMPTY, Json, from_json
from brain.ledger.operations import MIGRATE, Transaction


@rule("sync")
def sync(edit: LedgerEdit, pushed_branch: str = "") -> Json:
    if pushed_branch and (session := edit.sessions.get(edit.caller.session)):
        edit.sessions.put(session.id, session._replace(branch=pushed_branch))
    return {}


@rule("probe")
def probe(edit: LedgerEdit) -> Json:
    edit.log("ledger.probed", f"{edit.caller.name} checked that it may write here")
    return {}


@rule("would-stop", is_frequent=True)
def would_stop(edit: LedgerEdit, step: str, findings: Sequence[Finding]) -> Json:
    """Under `claims.enforce: false`."""
    who = edit.caller.name
    for finding in findings:
        summary = f"The {step} by {who} would have been stopped: {finding.headline}"
        data = {"session": who, "step": step, "code": finding.code, "path": finding.path}
        edit.log("claim.would_stop", summary, **data)
    return {}


_COMMON: tuple[Rule[...], ...] = (
    sync,
    probe,
    sessions.start,
    sessions.end,
    sessions.hand_off,
    acquire.claim,
    acquire.claim_shared,
    sharing.share,
    sharing.hold_untracked,
    sharing.note_late,
    would_stop,
    landing.take_turn,
    landing.conclude,
    lifecycle.renew,
    lifecycle.release,
    lifecycle.withdraw,
    questions.ask_to_release,
    sessions.wait,
    waiting.end_waits,
    tasks.add,
    tasks.take,
    tasks.arrive,
    tasks.cancel,
    tasks.ask_for_more,
    signals.send,
    signals.deliver,
    questions.ask,
    questions.answer,
    questions.approve,
    joining.import_rows,
    joining.join,
    migration.migrate,
)
RULES = {each.kind: each for each in _COMMON}
"""Any process can decide these. The guardian and the supervisor decide their own."""


def reduce(transaction: Transaction, own_rules: Mapping[str, Rule[...]] = EMPTY) -> Json:
    """Any operation may bring what its clone saw in git: `progress`, and `abandoned` sessions."""
    kind, arguments = transaction.operation.kind, dict(transaction.operation.arguments)
    if (found := RULES.get(kind) or own_rules.get(kind)) is None:
        message = f"a newer release left a write ({kind}) in this clone's outbox"
        raise CannotEvaluate("outbox-too-new", message, "Upgrade git-brain.")
    edit = LedgerEdit(transaction)
    reports = arguments.pop("progress", ())
    work.record_progress(edit, [from_json(Progress, each) for each in reports if "claim" in each])
    for each in (each for each in reports if "work" in each):
        work.record_sighting(edit, from_json(Sighting, each))
    for session_id in arguments.pop("abandoned", ()):
        sessions.abandon(edit, session_id)
    observed = len(transaction.events)
    result = found.replay(edit, arguments)
    if not (found.is_frequent and transaction.preview) and kind != MIGRATE:
        liveness.note_activity(edit, has_acted=len(transaction.events) > observed)
        settle(edit)
        liveness.end_the_silent(edit)
        work.forget_what_is_over(edit)
    return result
