"""Whether a human has said yes to a change, in the ledger or by a review, and how to get that."""

import contextlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain.claims.model import Claim
from brain.config.policy import BRAIN_FOLDERS, SIGNERS_FILE
from brain.context.kinds import is_skill
from brain.context.layout import folder_of
from brain.core.changes import Change
from brain.core.errors import BadInput, Refused
from brain.core.findings import Finding
from brain.core.text import listed, shell_words
from brain.decisions.approvals import answer_to, history_of, valid_answers
from brain.decisions.commands import SEAL_IT
from brain.decisions.model import YES, open_decisions, seals_in
from brain.gate.context import CheckContext
from brain.git.files import CommitFiles
from brain.signatures.signers import Signers

if TYPE_CHECKING:
    from brain.context.verifier import EntryVerifier


def answer_for(context: CheckContext, change: Change, claim: Claim | None = None) -> str | None:
    """With `claim`, only a yes to crossing that one counts."""
    signers = signers_for(context, change)
    answer = answer_to(context.state, change, signers, claim.id if claim else "")
    # Agents often hold a person's token, so a review stands in for no signature.
    is_reviewed = change in context.reviewed and (claim is not None or signers is None)
    return answer or (YES if is_reviewed else None)


def signers_for(context: CheckContext, change: Change) -> Signers | None:
    signers = context.signers()
    return signers.sealers() if signers and is_list_of_signers(change) else signers


def is_list_of_signers(change: Change) -> bool:
    return change.path in (folder + SIGNERS_FILE for folder in BRAIN_FOLDERS)


def _ref_option(context: CheckContext) -> str:
    return f" --ref {shell_words(context.proposal.ref)}" if context.proposal.ref else ""


def how_to_ask(context: CheckContext, paths: Sequence[str], change: Change) -> str:
    """`change` is one of those in `paths`."""
    target = shell_words(*dict.fromkeys(paths)) + _ref_option(context)
    run = "Run" if context.proposal.ref else "Stage it and run"
    step = f"{run} `brain ask --change {target}`, then"
    for decision in open_decisions(context.state):
        is_asked = decision.about.get("changes", {}).get(change.path) == list(change.blobs)
        if is_asked and decision.expires_at > context.now:
            step = f"{decision.id} asks about it:"
    return (
        f"{step} wait for the answer (`brain sync` fetches it). "
        f"A human can also run `brain approve {target}`."
    )


def by_review(context: CheckContext) -> str:
    """A sentence to append, where a review would do."""
    policy = context.policy
    if not (context.is_pull_request and policy.approvers):
        return ""
    return (
        f" Or {policy.approvals} of {listed(policy.approvers)} can approve this commit in a review."
    )


def with_ways_to_seal(
    context: CheckContext, verifier: "EntryVerifier", finding: Finding
) -> Finding:
    if finding.code != "entry-tampered" or context.proposal.is_edit:
        return finding
    path, proposal = str(finding.path), context.proposal
    if other_way := _where_no_yes_helps(context, verifier, path):
        return finding._replace(hint=other_way)
    answers = [
        decision.answer
        for decision in valid_answers(history_of(context.state, path), context.signers())
        if path in seals_in(decision.about)
        and all(
            Change(each, None, proposal.outcome(each)).blobs[1] == new
            for each, (_, new) in decision.about["changes"].items()
        )
    ]
    if answers[-1:] == [YES]:
        return finding._replace(hint=f"A human has said yes to it. {SEAL_IT}")
    if answers:
        message = f"{finding.message}, and a human said no to this change"
        return finding._replace(message=message, hint="Undo the change.")
    if obstacle := _obstacle_to_a_yes(context, verifier, path):
        hint = f"{obstacle.hint} Then stage all that was written, seals too; or undo the change."
        return finding._replace(message=f"{finding.message}; {obstacle.message}", hint=hint)
    covered = verifier.covered_paths(path)
    changed = [change.path for change in proposal.changes if change.path in covered]
    changed = [folder_of(path) or "."] if is_skill(path) else changed or [path]
    target = shell_words(*changed) + _ref_option(context)
    return finding._replace(
        hint=f"Run `brain ask --change {target}`, and after a yes `brain revalidate --approved`. "
        f"A human can also run `brain revalidate {shell_words(path)}`. Then stage all that was "
        "written, seals too; or undo the change."
    )


def _obstacle_to_a_yes(context: CheckContext, after: "EntryVerifier", path: str) -> Finding | None:
    """What `brain ask --change` would be refused for."""
    from brain.context.approved import wanted_seals  # with all of context and signatures
    from brain.context.verifier import EntryVerifier

    repo, onto = context.proposal.repo, context.proposal.onto
    before = EntryVerifier(CommitFiles(repo, onto), after.folder, context.signers)
    with contextlib.suppress(BadInput, OSError):
        try:
            wanted_seals(repo, before, after, [path])
        except Refused as refusal:
            return refusal.finding
    return None


def _where_no_yes_helps(context: CheckContext, verifier: "EntryVerifier", path: str) -> str:
    proposal, differences = context.proposal, {}
    with contextlib.suppress(BadInput, OSError):
        if not verifier.is_native(path) and (seal := verifier.seal_of(path)):
            differences = verifier.cover(path, seal).differences_from(seal)
    changed = {change.path for change in proposal.changes}
    beside = {each: fate for each, fate in differences.items() if each not in changed}
    absent = (each for each in beside if not (proposal.ref or verifier.files.exists(each)))
    if unstaged := [each for each in absent if os.path.lexists(f"{proposal.repo.root}/{each}")]:
        return (
            f"The seal covers what is not staged. Run `git add {shell_words(*unstaged)}`; or have "
            f"git ignore that, and a human run `brain revalidate {shell_words(path)}`."
        )
    if unseen := [each for each, fate in beside.items() if fate == "added"]:
        return (
            f"A human reviews {listed(unseen)} too, and runs `brain revalidate "
            f"{shell_words(path)}`. Then stage the seal; or undo the change."
        )
    return ""
