"""Finding the ledger under the name that it had before `ledger.branch` changed."""

from typing import TYPE_CHECKING, NamedTuple

from brain.config.policy import Policy
from brain.git.repository import FETCHED, Repository
from brain.ledger.snapshot import MANIFEST, began_as_ledger, sequence_or_zero

if TYPE_CHECKING:
    from brain.git.network.remote import Remote


class Former(NamedTuple):
    sequence: int
    branch: str
    tip: str


def find_former(repo: Repository, remote: "Remote", missing: str) -> Former | None:
    """The furthest ledger that the remote has under another name. A clone may know no history."""
    names = {Policy().ledger_branch, *_seen_ledgers(repo, remote.name)} - {missing}
    tips = {name: remote.fetch(name) for name in names}
    found = (Former(sequence_or_zero(repo, tip), name, tip) for name, tip in tips.items() if tip)
    return max((f for f in found if f.sequence and began_as_ledger(repo, f.tip)), default=None)


def _seen_ledgers(repo: Repository, remote_name: str) -> set[str]:
    return {
        ref.removeprefix(prefix)
        for prefix in (f"refs/remotes/{remote_name}/", FETCHED)
        for ref in repo.git("for-each-ref", "--format=%(refname)", prefix).text.splitlines()
        if repo.objects.size(f"{ref}:{MANIFEST}") and sequence_or_zero(repo, ref)
    }
