"""Which commit is the ledger, as far as this clone knows."""

from typing import TYPE_CHECKING, NamedTuple

from brain.config import adoption
from brain.config.upstream import Upstream
from brain.core import clock
from brain.core.errors import CannotEvaluate
from brain.git import graph, partial
from brain.git.repository import Repository
from brain.ledger.moving import find_former
from brain.ledger.operations import JOIN, Operation
from brain.ledger.snapshot import Snapshot, began_as_ledger, difference, sequence_or_zero

if TYPE_CHECKING:
    from brain.git.network.remote import Remote

CONFIRMED = "refs/brain/ledger"
"""The last tip seen on the remote."""
UNPUBLISHED = "refs/brain/unpublished"
"""Writes made while there was no remote to take them."""
DRAFT = "refs/brain/draft"


class CommitBase(NamedTuple):
    """What the next commit builds on."""

    parents: tuple[str, ...]
    joins: tuple["Operation", ...] = ()

    @property
    def base(self) -> str | None:
        return self.parents[0] if self.parents else None


class LedgerRefs:
    def __init__(self, repo: Repository, upstream: Upstream, branch: str) -> None:
        self._repo = repo
        self._upstream = upstream
        self.branch = branch

    def confirmed(self) -> str | None:
        """A plain `git fetch` counts, if what it brought continues what we have."""
        ours, fetched = self._repo.objects.commit(CONFIRMED), self._tracked()
        if not fetched or fetched == ours or self._lacks(fetched):
            return ours
        if not ours or self._is_older(fetched, ours):
            return ours or fetched
        return fetched if self.continues(ours, fetched) else ours

    def is_behind_a_partial_fetch(self) -> bool:
        """Whether `git fetch` has brought a newer commit of the ledger, but not its files."""
        ours, fetched = self._repo.objects.commit(CONFIRMED), self._tracked()
        if not fetched or not self._lacks(fetched):
            return False
        return not (ours and graph.is_ancestor(self._repo, fetched, ours))

    def unpublished(self) -> str | None:
        return self._repo.objects.commit(UNPUBLISHED)

    def commit_base(self, tip: str | None) -> CommitBase:
        local = self.unpublished()
        if local is None or (tip and graph.is_ancestor(self._repo, local, tip)):
            return CommitBase((tip,) if tip else ())
        if tip is None or graph.is_ancestor(self._repo, tip, local):
            return CommitBase((local,))
        return self.joining(tip, local)

    def joining(self, base: str, other: str) -> CommitBase:
        """State is never merged: what `other` did on its own is decided again on `base`."""
        fork = Snapshot(self._repo, graph.merge_base(self._repo, base, other))
        arguments = {"records": difference(fork, Snapshot(self._repo, other))}
        join = Operation(other[:16], JOIN, clock.now(), arguments=arguments, deferred=True)
        return CommitBase((base, other), (join,))

    def fetch(self, remote: "Remote") -> str | None:
        """Take the remote's tip as ours, unless that would forget something."""
        known = self.confirmed()  # first, since the user's own `git fetch` may overtake ours
        fetched = self.download(remote)
        is_continued = bool(known and fetched and self.continues(known, fetched))
        if not (is_continued and self._repo.objects.commit(CONFIRMED)):
            self.refuse_other_branch(fetched)
        if fetched is None:
            self._refuse_an_unfinished_move(remote)
        if known and not is_continued:
            where = f"on {remote.name}, the ledger's branch {self.branch}"
            hint = "Run `brain doctor --repair` to restore it there from this clone."
            if fetched:
                message = f"{where} was rewound, or moved without writes that this clone has seen"
                raise CannotEvaluate("ledger-rewound", message, hint)
            self._upstream.fetch()
            if adoption.was_removed(self._repo):
                hint = "The team has removed git-brain. Run `brain uninstall --all`."
            raise CannotEvaluate("ledger-deleted", f"{where} was deleted or moved", hint)
        if fetched:
            Snapshot(self._repo, fetched).refuse_a_revert()
            self.confirm(fetched)
        return fetched

    def download(self, remote: "Remote") -> str | None:
        """The remote's tip, readable here. Its parent comes too, to tell a revert by."""
        if fetched := remote.fetch(self.branch):
            parent = self._repo.objects.commit(f"{fetched}^") or fetched
            remote.fetch_objects(partial.missing_objects(self._repo, fetched, parent))
        return fetched

    def refuse_other_branch(self, tip: str | None) -> None:
        """A mistaken `ledger.branch` must never get a branch of code overwritten, or "repaired"."""
        if self.branch == self._upstream.branch or (tip and not began_as_ledger(self._repo, tip)):
            raise CannotEvaluate(
                "not-a-ledger",
                f"the branch {self.branch} is not a ledger, or is corrupt from its first commit",
                "Set `ledger.branch` to a name that nothing else uses. If this is the right name, "
                "delete that branch on the remote and run `brain doctor --repair`.",
            )

    def remotes_with_another_ledger(self) -> list[str]:
        """As last fetched. A fork starts a ledger of its own unless it is told otherwise."""
        ours, repo = self.confirmed(), self._repo
        return [
            name
            for name in repo.remotes()
            if name != self._upstream.remote_name
            and (theirs := repo.objects.commit(f"refs/remotes/{name}/{self.branch}"))
            and not (ours and self.continues(theirs, ours))
        ]

    def confirm(self, tip: str) -> None:
        if self._repo.objects.commit(CONFIRMED) != tip:
            self._repo.set_ref(CONFIRMED, tip)
        if (local := self.unpublished()) and graph.is_ancestor(self._repo, local, tip):
            self._repo.set_ref(UNPUBLISHED, None)

    def continues(self, old: str, new: str) -> bool:
        # After a fetch it is mostly a few writes back, which shows without another process.
        writes = sequence_or_zero(self._repo, new) - sequence_or_zero(self._repo, old)
        if writes > 0 and self._repo.objects.commit(f"{new}~{writes}") == old:
            return True
        if graph.is_ancestor(self._repo, old, new):
            return True
        # `git fetch --depth` cuts the history between the two.
        return self._repo.is_shallow() and self._is_older(old, new)

    def _refuse_an_unfinished_move(self, remote: "Remote") -> None:
        """To a new clone, the missing branch would otherwise read as "no claims"."""
        if former := find_former(self._repo, remote, self.branch):
            raise CannotEvaluate(
                "ledger-deleted",
                f"on {remote.name}, the ledger is in the branch {former.branch}, but "
                f"`ledger.branch` names {self.branch}, which does not exist",
                "Run `brain doctor --repair` to copy the ledger there; or, if the setting is a "
                "mistake that is not on the default branch yet, set it back.",
            )

    def _is_older(self, one: str, other: str) -> bool:
        """By sequence number, which needs neither history nor a process."""
        try:
            return Snapshot(self._repo, one).sequence < Snapshot(self._repo, other).sequence
        except CannotEvaluate:
            return False  # whoever reads that tip reports it

    def _lacks(self, commit: str) -> bool:
        return bool(partial.missing_objects(self._repo, commit))

    def _tracked(self) -> str | None:
        remote = self._upstream.remote_name
        return self._repo.objects.commit(f"refs/remotes/{remote}/{self.branch}") if remote else None
