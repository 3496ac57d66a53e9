"""Whether a branch has all of another session's work, and so may build on it."""

import contextlib
from collections.abc import Iterable

from brain.claims.model import READ, WAITING, Claim
from brain.coordination.landing import LandingTarget
from brain.core.errors import ObjectMissing
from brain.core.scopes.scope import Scope
from brain.git.repository import Repository


def contains(repo: Repository, commit: str | None, tips: Iterable[str], scope: Scope) -> bool:
    """Also after a rebase or a squash."""
    branch = LandingTarget(repo, commit)
    with contextlib.suppress(ObjectMissing):
        return all(commit and repo.objects.commit(tip) and branch.has(tip, scope) for tip in tips)
    return False


def is_built_on(repo: Repository, commit: str | None, claim: Claim) -> bool:
    tips = {work.tip for work in claim.work} | {p.seen for p in claim.remote_branches if p.seen}
    return bool(tips) and contains(repo, commit, tips, claim.area)


def foundations(
    repo: Repository, commit: str | None, claims: Iterable[Claim], session: str
) -> dict[str, tuple[str, ...]]:
    """For `Claim.builds_on`."""
    return {
        claim.id: tuple(work.tip for work in claim.work)
        for claim in claims
        if claim.session != session and claim.access != READ and claim.state != WAITING
        if is_built_on(repo, commit, claim)
    }
