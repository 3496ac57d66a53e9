"""A change to an Invariant needs a human's yes, and so does one that a mode must confirm."""

from collections.abc import Iterator

from brain.core.changes import Change
from brain.core.findings import ERROR, Finding
from brain.gate.context import CheckContext


def check_invariant(context: CheckContext, change: Change, reason: str) -> Iterator[Finding]:
    return require_yes(context, change, "invariant-unapproved", f"this is an Invariant ({reason})")


def require_yes(context: CheckContext, change: Change, code: str, why: str) -> Iterator[Finding]:
    from brain.decisions.approvals import answer_to  # few commits need a decision
    from brain.decisions.model import NO, YES
    from brain.gate import consent

    if (answer := consent.answer_for(context, change)) == YES:
        return
    message = f"{why}, and no human has approved this exact change"
    hint = consent.how_to_ask(context, [change.path], change)
    hint += "" if context.signers() else consent.by_review(context)
    if answer is None and answer_to(context.state, change, None) == YES:
        needed = " that may also seal" if consent.is_list_of_signers(change) else ""
        message = f"{why}, and the yes in the ledger is not signed by a listed key{needed}"
    elif answer == NO:
        message, hint = f"{why}, and a human said no to this change", f"{context.proposal.undoing}."
    yield Finding(code, ERROR, message, hint, change.path)
