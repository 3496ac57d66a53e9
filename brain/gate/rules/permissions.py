"""A session changes only the types of file that its mode may write."""

from collections.abc import Iterator

from brain.claims.model import find_session
from brain.context.invariants import Classifier
from brain.core.changes import Change
from brain.core.findings import ERROR, Finding
from brain.core.text import shell_words
from brain.gate.context import CheckContext
from brain.gate.rules.claims import ClaimRule
from brain.gate.rules.invariants import check_invariant, require_yes


def check_permissions(
    context: CheckContext,
    classifier: Classifier,
    claims: ClaimRule,
    change: Change,
    reason: str | None,
) -> Iterator[Finding]:
    """`reason` says why the file is an Invariant, if it is one."""
    path = change.path
    to_confirm = ""
    file_type = classifier.file_type(path) if context.policy.modes else None
    for commit in context.proposal.commits_changing(path) if file_type else ():
        session = find_session(context.state, commit.session)
        mode = session.mode if session else context.unlabelled_mode()
        permission = context.policy.permission(mode, str(file_type))
        rule = f"mode {mode} has `{permission}` for files of type {file_type}"
        if permission in ("read", "false"):
            hint = f"{context.proposal.undoing}, or leave it to a session whose mode may make it."
            yield Finding("permission-denied", ERROR, rule, hint, path)
            return
        if permission == "scope-only" and not claims.is_in_own_claims(commit, path):
            hint = f"Run `brain claim {shell_words(path)}`, then try again."
            yield Finding("claim-required", ERROR, f"{rule}, and no claim covers this", hint, path)
            return
        if permission == "confirm":
            to_confirm = to_confirm or rule
    if reason:
        yield from check_invariant(context, change, reason)
    elif to_confirm:
        yield from require_yes(context, change, "change-unapproved", to_confirm)
