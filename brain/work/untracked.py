"""Claims on files that git does not track. They bind this clone, and are never sent.

Each session's are one write that the clone keeps. A file leaves it once it is staged.
"""

import zlib
from collections.abc import Callable, Iterable

from brain.claims.rules import sharing
from brain.claims.rules.sharing import Share
from brain.core import clock
from brain.core.records import from_json
from brain.ledger.operations import Operation
from brain.workspace.workspace import Workspace


def sort_out(
    workspace: Workspace, shares: Iterable[Share], is_out: Callable[[str], bool]
) -> list[Share]:
    """Keeps those of untracked files, and returns the rest. A name that `is_out` stays so."""
    repo, key = workspace.repo, _key(workspace.identity.worktree, workspace.identity.session)
    before = {each.path: each for each in _shares(workspace.ledger.kept.get(key))}
    merged = dict(before)
    for each in shares:
        merged[each.path] = before[each.path].followed_by(each) if each.path in before else each
    new = [
        path
        for path, each in merged.items()
        if not any(f.base or any(lines.commit for lines in f.lines) for f in each.footprints)
        and not is_out(path)
    ]
    staged = repo.git("ls-files", "-z", "--", *new).text.split("\0") if new else ()
    untracked = (merged.pop(path) for path in new if path not in staged)
    kept = [each for each in untracked if any(footprint.lines for footprint in each.footprints)]
    if not kept:
        workspace.ledger.kept.remove(key)
    elif any(each is not before.get(each.path) for each in kept):
        ttl = workspace.policy.claim_ttl
        workspace.keep_to_this_clone(key, sharing.hold_untracked.call(kept, ttl))
    return list(merged.values())


def release(workspace: Workspace, session: str, is_named: Callable[[str], object]) -> list[str]:
    """Returns the paths that it freed."""
    freed, folder = [], workspace.ledger.kept
    for write in (each for each in folder.values() if each.caller.get("session") == session):
        freed += [each.path for each in _shares(write) if is_named(each.path)]
        if left := [each for each in write.arguments["shares"] if each["path"] not in freed]:
            folder.put(write.id, write._replace(arguments={**write.arguments, "shares": left}))
        else:
            folder.remove(write.id)
    return freed


def sweep(workspace: Workspace) -> None:
    """Drops those that have expired, and those whose worktree was removed."""
    for write in workspace.ledger.kept.values():
        is_there = write.caller.get("worktree") in workspace.identity.known_worktrees()
        if not is_there or write.at + write.arguments["ttl"] < clock.now():
            workspace.ledger.kept.remove(write.id)


def _shares(write: Operation | None) -> list[Share]:
    return [from_json(Share, each) for each in write.arguments["shares"]] if write else []


def _key(worktree: str, session: str) -> str:
    return f"{worktree}{zlib.crc32(session.encode(errors='replace')):08x}"
