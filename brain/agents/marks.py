"""Which lines each agent has written in a worktree, with an edit or with a command.

Lines are known by their checksums, which stay true as the file changes around them.
"""

import contextlib
import json
import os
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from brain.core import files
from brain.core.changes import Change, Version
from brain.core.lines import in_common
from brain.core.records import from_json, to_json
from brain.git import graph
from brain.git.repository import Repository
from brain.workspace.attendance import MARKS, Agent, agents_in

_MOST_FILES = _MOST_WORDS = 200


class Stroke(NamedTuple):
    """Of one edit, made before it is carried out; or of one file that a command has written."""

    path: str
    at: float
    before: int
    start: int
    end: int
    wrote: tuple[int, ...]
    removed: tuple[int, ...]
    beside: tuple[int, ...] = ()
    """The lines just above and below it, which tell its place after a formatter has run."""


def stroke(path: str, before: bytes | None, after: bytes | None) -> Stroke:
    old, new = ((content or b"").split(b"\n") for content in (before, after))
    start = in_common(old, new)
    end = len(old) - in_common(old[start:][::-1], new[start:][::-1])
    had, has = Counter(old[start:end]), Counter(new[start : len(new) - len(old) + end])
    wrote, removed = (tuple(filter(None, checksums(list(each)))) for each in (has - had, had - has))
    beside = tuple(filter(None, checksums([*old[start - 1 : start], *old[end : end + 1]])))
    return Stroke(path, time.time(), zlib.crc32(before or b""), start, end, wrote, removed, beside)


def checksums(lines: Sequence[bytes]) -> list[int]:
    """Zero for a blank line or a lone bracket, which is nobody's."""
    return [zlib.crc32(line.strip()) if re.search(rb"[\w\x80-\xff]", line) else 0 for line in lines]


def of(git_dir: str, agent: Agent) -> list[Stroke]:
    marks = []
    for line in (files.read_bytes(agent.file(git_dir, MARKS)) or b"").splitlines():
        with contextlib.suppress(ValueError):  # cut short by a full disk
            marks.append(from_json(Stroke, json.loads(line)))
    return marks


def append(git_dir: str, agent: Agent, marks: Iterable[Stroke]) -> None:
    with contextlib.suppress(OSError), open(agent.file(git_dir, MARKS), "ab", buffering=0) as log:
        log.write("".join(f"{json.dumps(to_json(mark))}\n" for mark in marks).encode())


def bequeath(git_dir: str, subagent: Agent) -> None:
    """What a subagent leaves behind is its parent's work."""
    if os.path.exists(Agent(subagent.id).file(git_dir)):
        append(git_dir, Agent(subagent.id), (m._replace(at=0.0) for m in of(git_dir, subagent)))


def made_since(repo: Repository, began: float, head: str, dirty: Iterable[str]) -> list[Stroke]:
    """What was written or committed in a worktree since a command began at that `head`."""
    written = [path for path in dirty if files.changed_at(os.path.join(repo.root, path)) >= began]
    found = [uncommitted(repo, path) for path in written[:_MOST_FILES]]
    if head and head != repo.head() and repo.objects.commit(head):
        selection = ("HEAD", f"--since={int(began)}", "--not", head, "--remotes")
        commits = graph.describe(repo, graph.revisions(repo, *selection))
        changes = [change for commit in commits for change in commit.changes.values()]
        found += (of_change(repo, change) for change in changes[:_MOST_FILES])
    return found


def note_command(git_dir: str, agent: Agent, named: Sequence[int], made: Sequence[Stroke]) -> None:
    """It is the agent's, unless it is someone's already.

    Where others' commands are running too, a file goes to those that name it, or else to them all.
    """
    if not made:
        return
    everyone = agents_in(git_dir)
    known = Authorship.of(mark for each in everyone for mark in of(git_dir, each))
    running = {each: each.running for each in everyone if each.running and each.key != agent.key}
    running[agent] = tuple(named)
    moved = {line for mark in made for line in mark.removed}
    for mark in made:
        wrote = tuple(set(mark.wrote) - moved - known.wrote.get(mark.path, set()))
        removed = tuple(set(mark.removed) - known.removed.get(mark.path, set()))
        if wrote or removed or mark.path not in known.wrote:
            name = set(words_in(os.path.basename(mark.path)))
            for author in [each for each in running if name <= set(running[each])] or running:
                append(git_dir, author, [mark._replace(at=0.0, wrote=wrote, removed=removed)])


def words_in(text: str) -> tuple[int, ...]:
    """As checksums, since a command may have a secret."""
    words = list(dict.fromkeys(re.findall(r"[\w.-]+", text)))[:_MOST_WORDS]
    return tuple(zlib.crc32(word.encode(errors="replace")) for word in words)


def present(repo: Repository, path: str) -> list[int]:
    return checksums((files.read_bounded(os.path.join(repo.root, path)) or b"").split(b"\n"))


def is_on_disk(repo: Repository, change: Stroke) -> bool:
    lines = set(present(repo, change.path))
    is_shown = lines.issuperset(change.wrote) and lines.isdisjoint(change.removed)
    return is_shown and bool(change.wrote or change.removed)


def uncommitted(repo: Repository, path: str) -> Stroke:
    committed = content(repo, repo.objects.file(repo.head(), path))
    return stroke(path, committed, files.read_bounded(os.path.join(repo.root, path)))


def of_change(repo: Repository, change: Change) -> Stroke:
    return stroke(change.path, content(repo, change.old), content(repo, change.new))


def content(repo: Repository, version: Version | None) -> bytes | None:
    return repo.objects.read_bounded(version.oid) if version and version.is_file else None


class Authorship(NamedTuple):
    """By path, all that some strokes wrote and removed."""

    wrote: Mapping[str, set[int]]
    removed: Mapping[str, set[int]]

    @classmethod
    def of(cls, strokes: Iterable[Stroke]) -> "Authorship":
        wrote: dict[str, set[int]] = {}
        removed: dict[str, set[int]] = {}
        for each in strokes:
            wrote.setdefault(each.path, set()).update(each.wrote)
            removed.setdefault(each.path, set()).update(each.removed)
        return cls(wrote, removed)

    def has_no_lines_in(self, path: str) -> bool:
        """It was only moved there, made empty or given another mode."""
        return path in self.wrote and not (self.wrote[path] or self.removed[path])
