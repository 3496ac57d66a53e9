"""Keeping the uncommitted lines of agents in one worktree apart.

They edit the same files on disk, so nothing is merged, and neighbouring lines are no trouble. An
edit is denied only if it undoes what another has done.
"""

import contextlib
import time
import zlib
from collections.abc import Iterator

from brain.agents import marks
from brain.agents.marks import Stroke
from brain.agents.presence import Presence
from brain.claims.footprints import RESERVATION, Lines
from brain.claims.wording import describe_lines
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.core.lines import Hunk, meet
from brain.gate.edit import Edit
from brain.git.line_diffs import hunks_between, lines_in
from brain.work import notes
from brain.workspace.attendance import Agent, is_there

_WAYS_FORWARD = (
    "Read the file again and leave those lines as they are, or wait until they are committed or "
    "that agent has left."
)


def admit(here: Presence, edit: Edit) -> list[Finding]:
    """Unless it finds an error, the edit's lines are this agent's from now on."""
    repo = here.workspace.repo
    with notes.locked(repo) if here.others() else contextlib.nullcontext():
        if not has_error(findings := _objections(here, edit)):
            strokes = (marks.stroke(path, *contents) for path, contents in edit.contents.items())
            marks.append(repo.git_dir, here.agent, strokes)
    return findings


def _objections(here: Presence, edit: Edit) -> list[Finding]:
    severity = ERROR if here.workspace.policy.enforces_claims else WARNING
    return [
        Finding("lines-conflict", severity, _describe(here, other, lines), _WAYS_FORWARD, path)
        for other in filter(here.agent.is_apart_from, here.others())
        for path, lines in _undone(here, other, edit)
        if is_there(other, here.workspace.repo.git_dir, here.workspace.policy.claim_ttl)
    ]


def _undone(here: Presence, other: Agent, edit: Edit) -> Iterator[tuple[str, list[Lines]]]:
    repo = here.workspace.repo
    all_theirs = marks.of(repo.git_dir, other)
    for change in edit.changes:
        if not (theirs := [mark for mark in all_theirs if mark.path == change.path]):
            continue
        mine = [mark for mark in marks.of(repo.git_dir, here.agent) if mark.path == change.path]
        own = {n for mark in mine for n in mark.wrote}
        wrote = {n for mark in theirs for n in mark.wrote} - own
        removed = {n for m in theirs for n in m.removed} - {n for m in mine for n in m.removed}
        stored = edit.as_stored(change)
        versions = (repo.objects.file(edit.base, change.path), stored.old, stored.new)
        committed, before, after = (
            marks.checksums(lines_in(repo, each) or ()) for each in versions
        )
        known = {*committed, *before, *(n for mark in (*theirs, *mine) for n in mark.removed)}
        vanished = [mark for mark in theirs if not known.issuperset(mark.wrote)]
        intended, found = hunks_between(repo, stored.old, stored.new), []
        for done in hunks_between(repo, versions[0], stored.old):
            written = range(done.new_start, min(done.new_end, len(before)))
            gone = removed.intersection(committed[done.start : done.end]) - set(before[_new(done)])
            around = set(committed[max(done.start - 1, 0) : done.end + 1])
            is_reformatted = any(around.intersection(m.removed or m.beside) for m in vanished)
            rewritten = set(before[_new(done)]) - {0, *own} if is_reformatted else set()
            for hunk in intended:
                had, has = set(before[hunk.start : hunk.end]), set(after[_new(hunk)])
                lost, place = (wrote | rewritten) & (had - has), Lines(done.new_start, done.new_end)
                inside = (n for n in written if hunk.start <= n < hunk.end)
                found += [Lines(n, n + 1) for n in inside if before[n] in lost]
                found += [place] if meet(hunk, place) and gone & (has - had) else []
        if _is_under_way(last := theirs[-1], other, repo.git_dir, edit.contents[change.path][0]):
            found += [Lines(last.start, last.end) for hunk in intended if _overlap(hunk, last)]
        if found:
            yield change.path, found


def _is_under_way(mark: Stroke, agent: Agent, git_dir: str, on_disk: bytes | None) -> bool:
    """It was let through at that agent's last event, and the file does not show it yet."""
    is_latest = mark.at >= max(agent.last_seen(git_dir), time.time() - RESERVATION)
    return is_latest and mark.before == zlib.crc32(on_disk or b"")


def _overlap(hunk: Hunk, mark: Stroke) -> bool:
    return (hunk.start < mark.end and mark.start < hunk.end) or hunk.start == mark.start


def _new(hunk: Hunk) -> slice:
    return slice(hunk.new_start, hunk.new_end)


def _describe(here: Presence, other: Agent, lines: list[Lines]) -> str:
    is_own = other.id == here.agent.id and not here.agent.subagent
    who = "your subagent" if is_own else "another agent"
    return f"{who} in this worktree is changing {describe_lines(lines)} (not committed yet)"
