"""Restoring a remote ledger that was deleted, rewound or corrupted, without a force push."""

from collections.abc import Callable

from brain.core.errors import CannotEvaluate
from brain.git import graph
from brain.git.remote import LostRace, Remote
from brain.git.repository import Repository
from brain.ledger import lock
from brain.ledger.drafts import Drafter
from brain.ledger.state import State
from brain.ledger.store import Snapshot
from brain.ledger.tips import UNPUBLISHED, Footing, Tips

Inspector = Callable[[State], None]
"""Reads every record, and raises if one is corrupt."""


def repair(drafter: Drafter, tips: Tips, remote: Remote | None, inspect: Inspector) -> str | None:
    """What was done, or None if the ledger needed nothing."""
    repo = drafter.repo
    with lock.locked(repo):
        ours = tips.confirmed() if remote else tips.unpublished() or tips.confirmed()
        theirs = remote.fetch(tips.branch) if remote else ours
        tips.refuse_other_branch(theirs)
        good_ours, good_theirs = (_last_readable(repo, tip, inspect) for tip in (ours, theirs))
        if good_theirs == theirs and (not ours or (theirs and tips.continues(ours, theirs))):
            return None
        footing = _most_complete(repo, tips, good_ours, good_theirs)
        # With every damaged tip as a parent, each clone sees the repair as a step forward.
        others = [tip for tip in (theirs, ours) if tip and tip not in footing.parents]
        footing = footing._replace(parents=(*footing.parents, *dict.fromkeys(others)))
        note = f"Restored the ledger from commit {footing.parents[0][:12]}"
        commit = drafter.draft(footing, [], note).commit
        assert commit
        if remote is None:
            repo.set_ref(UNPUBLISHED, commit)
        else:
            _publish(remote, tips.branch, theirs, commit)
            tips.confirm(commit)
        return note


def _last_readable(repo: Repository, tip: str | None, inspect: Inspector) -> str | None:
    for commit in graph.revisions(repo, "--first-parent", "--max-count=100", tip) if tip else ():
        try:
            inspect(State(Snapshot(repo, commit)))
        except CannotEvaluate as error:
            if error.finding.code != "ledger-corrupt":
                raise
        else:
            return commit
    return None


def _most_complete(repo: Repository, tips: Tips, ours: str | None, theirs: str | None) -> Footing:
    if theirs and (not ours or graph.is_ancestor(repo, ours, theirs)):
        return Footing((theirs,))
    if ours and (not theirs or graph.is_ancestor(repo, theirs, ours)):
        return Footing((ours,))
    if ours and theirs:
        return tips.joining(theirs, ours)
    raise CannotEvaluate(
        "ledger-corrupt",
        f"this clone has no readable state of the branch {tips.branch}",
        "Repair from a clone that has one. If the branch is not a ledger, set `ledger.branch`.",
    )


def _publish(remote: Remote, branch: str, old: str | None, new: str) -> None:
    if old is None and not remote.heads():
        message = "the ledger would be the remote's first branch, and so its default one"
        raise CannotEvaluate("remote-empty", message, "Push your default branch first.")
    try:
        remote.swap(branch, old, new)
    except LostRace:
        message = "the ledger changed during the repair"
        raise CannotEvaluate("ledger-busy", message, "Run `brain doctor --repair` again.") from None
