"""Sessions' questions, and answers that take effect in the same write."""

from collections.abc import Mapping, Sequence
from typing import Any

from brain.claims.rules import contests, lifecycle
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.opening import open_session
from brain.claims.rules.rule import rule
from brain.claims.rules.settling import settle
from brain.claims.teamwork import ASKED_AT, EVERYONE
from brain.claims.wording import describe_obstacle
from brain.core import limits
from brain.core.errors import Refused
from brain.core.records import Json
from brain.core.text import listed, quoted
from brain.decisions import rules as decision_rules
from brain.decisions.approvals import history_of
from brain.decisions.commands import SEAL_IT
from brain.decisions.model import (
    ANSWERED,
    CHANGE,
    RELEASE,
    YES,
    Decision,
    Signature,
    claims_crossed,
    open_decisions,
    seals_in,
)
from brain.decisions.rules import Question

_UNSIGNED = Signature()


@rule("ask")
def ask(edit: LedgerEdit, question: Question) -> Json:
    settle(edit)
    if edit.caller.session:
        open_session(edit)
    decision = decision_rules.ask(edit.transaction, question, edit.caller.name)
    return {"decision": decision_rules.note_asker(edit.transaction, decision, edit.caller.name)}


@rule("ask-to-release")
def ask_to_release(edit: LedgerEdit, session: str, scopes: Sequence[str], now: bool) -> Json:
    """For an agent, which may not free another session's claims by itself."""
    settle(edit)
    if not (claims := lifecycle.claims_of_other(edit, session, scopes)):
        raise Refused("not-claimed", f"{session} has no claim", "See `brain status`.")
    held = sorted(claim.scope for claim in claims)
    question = Question(
        RELEASE,
        f"Free {listed(held, 20)}, claimed by {session}?",
        {"claims": sorted(c.id for c in claims), "holders": [session], "held": held, "now": now},
        f"{describe_obstacle(claims[0], edit.now)}.",
        "Yes: others may change it at once, even where its work has not landed."
        if now
        else "Yes: its claims are released, and those with commits block until they land.",
    )
    return ask(edit, question)


@rule("approve")
def approve(edit: LedgerEdit, question: Question, by: str, signature: Signature) -> Json:
    settle(edit)
    asked = {decision.id for decision in open_decisions(edit.state)}
    decision = decision_rules.ask(edit.transaction, question, edit.caller.name)
    is_awaited = decision.id in asked or bool(edit.sessions.get(edit.caller.session))
    return answer(edit, decision.id, YES, by, signature, is_awaited=is_awaited)


@rule("answer")
def answer(
    edit: LedgerEdit,
    decision_id: str,
    word: str,
    by: str,
    signature: Signature = _UNSIGNED,
    note: str = "",
    *,
    is_awaited: bool = True,
) -> Json:
    settle(edit)  # a question that has expired, or no longer applies, takes no answer
    decision = decision_rules.answer(edit.transaction, decision_id, word, by, signature, note)
    if decision.state == ANSWERED:
        if decision.kind in contests.KINDS:
            contests.apply_answer(edit, decision)
        elif (decision.kind, decision.answer) == (RELEASE, YES):
            named = [claim for claim in map(edit.claim, decision.about["claims"]) if claim]
            lifecycle.evict(edit, named, f"decision {decision.id}", now=decision.about["now"])
        _announce(edit, decision, is_awaited)
    elif note:
        message = f"{decision.id} was deferred by {by}. Note: {quoted(note, limits.MESSAGE_BYTES)}"
        _tell_askers(edit, decision, message, {})
    return {"decision": decision}


def change_question(about: Json, context: str, excerpt: str, *, is_signed: bool) -> Question:
    """`about["changes"]` maps each path to its old and new blob. Empty details are left out."""
    about = {key: value for key, value in about.items() if value or key == "invariants"}
    impact = "Yes lets exactly this content be committed and pushed."
    if held := about.get("held"):
        impact += f" It goes into {listed(held, 20)}, which {listed(about['holders'], 20)} keeps."
    if seals := seals_in(about):
        impact += f" Agents will then trust {listed(seals, 20)} as changed."
    if is_signed and any(seal.tier == 0 for seal in seals.values()):
        impact += " A yes signs that seal with your own key, so it needs a terminal or the page."
    question = f"Allow the change to {listed(about['changes'])}"
    return Question(CHANGE, f"{question}{whose_claim(about)}?", about, context, impact, excerpt)


def whose_claim(about: Mapping[str, Any]) -> str:
    """A clause, if the change crosses any."""
    if not about.get("crosses"):
        return ""
    partly = "partly " if len(about["crosses"]) < len(about["changes"]) else ""
    return f", {partly}in the claim of {listed(about['holders'])}"


def announcements(decision: Decision) -> tuple[str, str]:
    """What the asker is told of an answer, and what everyone is if an Invariant changes."""
    paths, by = listed(decision.about.get("invariants", ())), decision.answered_by
    to_asker = f"{decision.id} {decision_rules.outcome_of(decision)}: {quoted(decision.question)}"
    if decision.note:
        to_asker += f". Note: {quoted(decision.note, limits.MESSAGE_BYTES)}"
    if decision.answer == YES and seals_in(decision.about):
        to_asker += f". {SEAL_IT}"
    return (
        to_asker,
        f"An Invariant changes: {paths}, approved by {by}. "
        "Read it again once it is on the default branch."
        if decision.answer == YES
        else f"The approval of the change to {paths} was taken back by {by}.",
    )


def _announce(edit: LedgerEdit, decision: Decision, is_awaited: bool) -> None:
    (to_asker, to_everyone), details = announcements(decision), {"decision": decision.id}
    if is_awaited:
        _tell_askers(edit, decision, to_asker, details)
    if (decision.kind, decision.answer) == (CHANGE, YES):
        _tell_those_crossed(edit, decision)
    paths = decision.about.get("invariants")
    if paths and YES in (decision.answer, _earlier_answer(edit, decision, paths[0])):
        edit.signal("INFO", EVERYONE, to_everyone, about=paths[0], details=details)


def _tell_askers(edit: LedgerEdit, decision: Decision, message: str, details: Json) -> None:
    """Even one that has ended, since it may be resumed. Nobody else must take the yes as theirs."""
    if decision.kind in contests.KINDS:
        edit.signal("INFO", decision.about["waiter"], message, details=details)
        return
    for asker, at in decision.askers.items():
        edit.signal("INFO", asker, message, details=details | {ASKED_AT: at})


def _tell_those_crossed(edit: LedgerEdit, decision: Decision) -> None:
    crossed: dict[str, list[str]] = {}
    for path in decision.about["changes"]:
        for claim in filter(None, map(edit.claim, claims_crossed(decision.about, path))):
            crossed.setdefault(claim.session, []).append(path)
    for session, paths in crossed.items():
        message = (
            f"{decision.answered_by} let a change to {listed(paths)} into your claim "
            f"({decision.id}). The claim stays yours. Pull that change once it has landed."
        )
        edit.signal("INFO", edit.address_of(session), message, about=paths[0])


def _earlier_answer(edit: LedgerEdit, decision: Decision, path: str) -> str:
    """The last one about the same change to that path."""
    blobs = decision.about["changes"][path]
    answers = [
        earlier.answer
        for earlier in history_of(edit.state, path)
        if earlier.id != decision.id and earlier.about.get("changes", {}).get(path) == blobs
    ]
    return answers[-1] if answers else ""
