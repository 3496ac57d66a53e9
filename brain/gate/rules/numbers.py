"""A new file does not take a number that its folder's sequence has already given out."""

from collections.abc import Iterator, Sequence

from brain.claims.model import Claim
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import shell_words
from brain.gate.context import CheckContext
from brain.gate.proposal import StagedCommit
from brain.gate.provenance import Provenance
from brain.work.numbering import find_taken_number


def check_number(context: CheckContext, path: str, added: Sequence[str]) -> Iterator[Finding]:
    proposal, provenance = context.proposal, Provenance(context)

    def is_own(claim: Claim) -> bool:
        return any(provenance.is_holders(claim, each) for each in proposal.commits_changing(path))

    landed = proposal.judge if proposal.ref else context.upstream.tip()
    taken = find_taken_number(
        proposal.repo,
        context.claims,
        path,
        base=proposal.base,
        landed=landed,
        is_own=is_own,
        added=added,
        is_kept=lambda step: proposal.files.exists(step) or proposal.files.beneath(f"{step}/"),
    )
    # The watch list does not follow the default branch's files, so those are left to the push.
    if not taken or (isinstance(proposal, StagedCommit) and not taken.branch):
        return
    new, rival, branch, free = taken
    message = (
        f"{rival.path} on {branch or context.upstream.branch} has the number {new.digits} already. "
        f"The next free one is {free.digits}"
    )
    hint = f"Rename it: `git mv {shell_words(new.path, free.path)}`."
    hint = f"Name it {free.path}." if proposal.is_edit else hint
    is_refused = context.policy.enforces_claims and (proposal.lands or not proposal.ref)
    yield Finding("number-taken", ERROR if is_refused else WARNING, message, hint, path)
