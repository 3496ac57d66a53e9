"""Restoring a remote ledger that was deleted, rewound or corrupted, without a force push."""

import contextlib
from collections.abc import Callable
from itertools import pairwise

from brain.core.changes import Change
from brain.core.errors import CannotEvaluate
from brain.core.records import Json
from brain.git import diffs, graph
from brain.git.network.errors import LostRace
from brain.git.network.remote import Remote
from brain.git.repository import Repository
from brain.ledger import lock
from brain.ledger.moving import find_former
from brain.ledger.operations import JOIN, Operation
from brain.ledger.queues import new_operation
from brain.ledger.refs import UNPUBLISHED, CommitBase, LedgerRefs
from brain.ledger.snapshot import Snapshot
from brain.ledger.state import CORRUPT, State
from brain.ledger.writing.drafts import Drafter
from brain.ledger.writing.publishing import Publisher

Inspector = Callable[[State], None]
"""Reads every record, and raises if one is corrupt."""
Rows = dict[tuple[str, str], Json | None]
"""By table and key; None for a record that was removed."""


def repair(
    drafter: Drafter, refs: LedgerRefs, remote: Remote | None, inspect: Inspector
) -> str | None:
    """What was done, or None if the ledger needed nothing."""
    repo = drafter.repo
    with lock.locked(repo):
        ours = refs.confirmed() if remote else refs.unpublished() or refs.confirmed()
        theirs = refs.download(remote) if remote else ours
        refs.refuse_other_branch(theirs)
        former = find_former(repo, remote, refs.branch) if remote and not theirs else None
        if former and (not ours or refs.continues(ours, former.tip)):
            ours = former.tip  # others may have written there since this clone last looked
        good_ours, good_theirs = (_last_readable(repo, tip, inspect) for tip in (ours, theirs))
        if good_theirs == theirs and (not ours or (theirs and refs.continues(ours, theirs))):
            if remote and theirs:
                refs.confirm(theirs)  # another clone may have repaired what this one has
            return None
        commit_base = _most_complete(repo, refs, good_ours, good_theirs)
        later = _written_since(repo, good_ours, ours) | _written_since(repo, good_theirs, theirs)
        commit_base = commit_base._replace(joins=(*commit_base.joins, *_replay(later)))
        # With every damaged tip as a parent, each clone sees the repair as a step forward.
        others = [tip for tip in (theirs, ours) if tip and tip not in commit_base.parents]
        commit_base = commit_base._replace(parents=(*commit_base.parents, *dict.fromkeys(others)))
        note = f"Restored the ledger from commit {commit_base.parents[0][:12]}"
        commit = drafter.draft(commit_base, [], note).commit
        assert commit
        if remote is None:
            repo.set_ref(UNPUBLISHED, commit)
        else:
            refs.confirm(_publish(repo, remote, refs.branch, theirs, commit))
        return note


def _last_readable(repo: Repository, tip: str | None, inspect: Inspector) -> str | None:
    for commit in graph.revisions(repo, "--first-parent", tip) if tip else ():
        try:
            snapshot = Snapshot(repo, commit)
            snapshot.refuse_a_revert()
            inspect(State(snapshot))
        except CannotEvaluate as error:
            if error.finding.code != CORRUPT:
                raise
        else:
            return commit
    return None


def _written_since(repo: Repository, good: str | None, tip: str | None) -> Rows:
    """Writes go on past damage that they do not read. They were acknowledged, so they must stay."""
    rows: Rows = {}
    commits = graph.revisions(repo, "--first-parent", tip, f"^{good}") if good and tip else []
    for parent, commit in pairwise([good, *reversed(commits)]):
        with contextlib.suppress(CannotEvaluate):
            old, new = Snapshot(repo, parent), Snapshot(repo, commit)
            if commit and new.sequence > old.sequence:  # an edit by hand leaves it alone
                rows |= _changed_rows(old, new, diffs.between(repo, parent, commit))
    return rows


def _changed_rows(old: Snapshot, new: Snapshot, changes: list[Change]) -> Rows:
    rows: Rows = {}
    for change in changes:
        table, _, name = change.path.rpartition("/")
        if table.count("/") != 1:
            continue
        with contextlib.suppress(CannotEvaluate):
            before, after = (s.read_shard(table, name.removesuffix(".json")) for s in (old, new))
            # Damage that was amended into a write must not pass for what the write removed.
            is_loss = before.keys() - after.keys() and new.shortfall(table) > old.shortfall(table)
            compared = after if is_loss else before | after
            keys = (key for key in compared if before.get(key) != after.get(key))
            rows |= {(table, key): after.get(key) for key in keys}
    return rows


def _replay(rows: Rows) -> list[Operation]:
    records: Json = {}
    for (table, key), record in rows.items():
        records.setdefault(table, {})[key] = record
    join = new_operation(JOIN, {}, {"records": records})
    return [join._replace(deferred=True)] if records else []


def _most_complete(
    repo: Repository, refs: LedgerRefs, ours: str | None, theirs: str | None
) -> CommitBase:
    if theirs and (not ours or graph.is_ancestor(repo, ours, theirs)):
        return CommitBase((theirs,))
    if ours and (not theirs or graph.is_ancestor(repo, theirs, ours)):
        return CommitBase((ours,))
    if ours and theirs:
        return refs.joining(theirs, ours)
    raise CannotEvaluate(
        CORRUPT,
        f"this clone has no readable state of the branch {refs.branch}",
        "Repair from a clone that has one. If the branch is not a ledger, set `ledger.branch`.",
    )


def _publish(repo: Repository, remote: Remote, branch: str, old: str | None, new: str) -> str:
    if old is None and not remote.heads():
        message = "the ledger would be the remote's first branch, and so its default one"
        raise CannotEvaluate("remote-empty", message, "Push your default branch first.")
    try:
        return Publisher(repo, remote, branch).swap(old, new, lambda commit: None)
    except LostRace:
        message = "the ledger changed during the repair"
        raise CannotEvaluate("ledger-busy", message, "Run `brain doctor --repair` again.") from None
