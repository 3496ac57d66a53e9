"""What a mode may do to a typed file, and what no mode may do to an Invariant without a yes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from brain.claims.model import find_session
from brain.config.policy import BRAIN_FOLDERS, SIGNERS_FILE
from brain.context.invariants import Classifier
from brain.core.changes import Change
from brain.core.findings import ERROR, Finding
from brain.core.text import shell_words
from brain.gate.context import CheckContext
from brain.gate.rules.claims import ClaimRule

if TYPE_CHECKING:
    from brain.decisions.model import Decision


def check_permissions(
    context: CheckContext,
    classifier: Classifier,
    claims: ClaimRule,
    change: Change,
    reason: str | None,
) -> Iterator[Finding]:
    """`reason` says why the file is an Invariant, if it is one."""
    path = change.path
    needs_yes = ("invariant-unapproved", f"this is an Invariant ({reason})") if reason else None
    file_type = classifier.file_type(path) if context.policy.modes else None
    for commit in context.proposal.commits_changing(path) if file_type else ():
        session = find_session(context.state, commit.session)
        mode = session.mode if session else context.unlabelled_mode()
        permission = context.policy.permission(mode, str(file_type))
        rule = f"mode {mode} has `{permission}` for files of type {file_type}"
        if permission in ("read", "false"):
            hint = "Undo the change, or leave it to a session whose mode may make it."
            yield Finding("permission-denied", ERROR, rule, hint, path)
            return
        if permission == "scope-only" and not claims.is_in_own_claims(commit, path):
            hint = f"Run `brain claim {shell_words(path)}`, then try again."
            yield Finding("claim-required", ERROR, f"{rule}, and no claim covers this", hint, path)
            return
        if permission == "confirm":
            needs_yes = needs_yes or ("change-unapproved", rule)
    if needs_yes:
        yield from _require_yes(context, change, *needs_yes)


def _require_yes(context: CheckContext, change: Change, code: str, why: str) -> Iterator[Finding]:
    from brain.decisions.approvals import answer_to  # few commits need a decision
    from brain.decisions.model import NO, YES, open_decisions

    signers, needed = context.signers(), "a listed key"
    if signers and change.path in (folder + SIGNERS_FILE for folder in BRAIN_FOLDERS):
        signers, needed = signers.sealers(), "a listed key that may also seal"
    if (answer := answer_to(context.state, change, signers)) == YES:
        return
    message, hint = (
        f"{why}, and no human has approved this exact change",
        _ask(context, change, open_decisions(context.state)),
    )
    if answer is None and answer_to(context.state, change, None) == YES:
        message = f"{why}, and the yes in the ledger is not signed by {needed}"
    elif answer == NO:
        message, hint = f"{why}, and a human said no to this change", "Undo the change."
    yield Finding(code, ERROR, message, hint, change.path)


def _ask(context: CheckContext, change: Change, asked: "list[Decision]") -> str:
    ref = context.proposal.ref
    target = shell_words(change.path) + (f" --ref {shell_words(ref)}" if ref else "")
    step = f"{'Run' if ref else 'Stage it and run'} `brain ask --change {target}`, then"
    for decision in asked:
        is_asked = decision.about.get("changes", {}).get(change.path) == list(change.blobs)
        if is_asked and decision.expires_at > context.now:
            step = f"{decision.id} asks about it:"
    return (
        f"{step} wait for the answer (`brain sync` fetches it). "
        f"A human can also run `brain approve {target}`."
    )
