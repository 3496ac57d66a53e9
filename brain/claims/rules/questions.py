"""Sessions' questions, and answers that take effect in the same write."""

from collections.abc import Sequence

from brain.claims.rules import contests
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.rules.settling import settle
from brain.claims.teamwork import EVERYONE
from brain.core.records import Json
from brain.core.text import listed, quoted
from brain.decisions import rules as decision_rules
from brain.decisions.approvals import history_of
from brain.decisions.model import ANSWERED, CHANGE, YES, Decision, Signature, open_decisions
from brain.decisions.rules import Question

_UNSIGNED = Signature()


@rule("ask")
def ask(edit: LedgerEdit, question: Question) -> Json:
    settle(edit)
    return {"decision": decision_rules.ask(edit.transaction, question, edit.caller.name)}


@rule("approve")
def approve(edit: LedgerEdit, question: Question, by: str, signature: Signature) -> Json:
    settle(edit)
    asked = {decision.id for decision in open_decisions(edit.state)}
    decision = ask(edit, question)["decision"]
    is_awaited = decision.id in asked or bool(edit.sessions.get(edit.caller.session))
    return answer(edit, decision.id, YES, by, signature, is_awaited=is_awaited)


@rule("answer")
def answer(
    edit: LedgerEdit,
    decision_id: str,
    word: str,
    by: str,
    signature: Signature = _UNSIGNED,
    *,
    is_awaited: bool = True,
) -> Json:
    settle(edit)  # a question that has expired, or no longer applies, takes no answer
    decision = decision_rules.answer(edit.transaction, decision_id, word, by, signature)
    if decision.state == ANSWERED:
        if decision.kind in contests.KINDS:
            contests.apply_answer(edit, decision)
        _announce(edit, decision, is_awaited)
    return {"decision": decision}


def change_question(
    changes: Json, invariants: Sequence[str], context: str, excerpt: str, digest: str = ""
) -> Question:
    """`changes` maps each path to its old and new blob. `digest` is of the whole branch."""
    return Question(
        CHANGE,
        f"Allow the change to {listed(changes)}?",
        {"changes": changes, "invariants": sorted(invariants)}
        | ({"digest": digest} if digest else {}),
        context,
        "Yes lets exactly this content be committed and pushed.",
        excerpt,
    )


def announcements(decision: Decision) -> tuple[str, str]:
    """What the asker is told of an answer, and what everyone is if an Invariant changes."""
    paths, by = listed(decision.about.get("invariants", ())), decision.answered_by
    return (
        f"{decision.id} {decision_rules.outcome_of(decision)}: {quoted(decision.question)}",
        f"An Invariant changes: {paths}, approved by {by}. "
        "Read it again once it is on the default branch."
        if decision.answer == YES
        else f"The approval of the change to {paths} was taken back by {by}.",
    )


def _announce(edit: LedgerEdit, decision: Decision, is_awaited: bool) -> None:
    (to_asker, to_everyone), details = announcements(decision), {"decision": decision.id}
    asker = decision.about["waiter"] if decision.kind in contests.KINDS else decision.asked_by
    if is_awaited:
        edit.signal("INFO", edit.address_of(asker), to_asker, details=details)
    paths = decision.about.get("invariants")
    if paths and YES in (decision.answer, _earlier_answer(edit, decision, paths[0])):
        edit.signal("INFO", EVERYONE, to_everyone, about=paths[0], details=details)


def _earlier_answer(edit: LedgerEdit, decision: Decision, path: str) -> str:
    """The last one about the same change to that path."""
    blobs = decision.about["changes"][path]
    answers = [
        earlier.answer
        for earlier in history_of(edit.state, path)
        if earlier.id != decision.id and earlier.about.get("changes", {}).get(path) == blobs
    ]
    return answers[-1] if answers else ""
