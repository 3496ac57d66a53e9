"""What a request for a claim must know of the lines in its files."""

import contextlib
import json
from typing import NamedTuple

from brain.claims.footprints import Lines
from brain.coordination.lookup import ClaimLookup
from brain.coordination.sharing.changes import lines_of_part
from brain.coordination.sharing.collisions import find_clashes, footprints_on, sharers
from brain.coordination.sharing.survey import Survey
from brain.core import clock, files
from brain.core.errors import BadInput, ObjectMissing
from brain.core.lines import Hunk
from brain.core.records import from_json, to_json
from brain.core.scopes.kinds import split_part
from brain.core.scopes.scope import Scope
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_DENIED = "denied-edits"
_MOST_DENIALS = 50


class Denial(NamedTuple):
    path: str
    base: str
    lines: tuple[Lines, ...]


def remember_denial(repo: Repository, denial: Denial) -> None:
    """The edit was never made, so nothing else says which lines `--queue` is to wait for."""
    others = [each for each in _denials(repo) if each.path != denial.path][-_MOST_DENIALS:]
    with contextlib.suppress(OSError):
        stored = json.dumps(to_json([*others, denial]))
        files.write_atomically(repo.worktree_file(_DENIED), stored.encode())


def turns_in_the_way(
    workspace: Workspace, survey: Survey, path: str, *, of_denied_edit: bool
) -> tuple[int, ...]:
    if not (rivals := survey.rivals_on(path)):
        return ()
    change = survey.change_on_disk(path)
    hunks = list(change.hunks)
    for denial in _denials(workspace.repo) if of_denied_edit else ():
        if denial.path == path:
            moved = (lines.after(change.move_from(denial.base)) for lines in denial.lines)
            hunks += [Hunk(lines.start, lines.end, 0, 0) for lines in moved]
    clashes = find_clashes(change, hunks, survey.mine_on(path), rivals, clock.now())
    return tuple(sorted({each.theirs.turn for clash in clashes for each in clash.lost}))


def spans_of_part(workspace: Workspace, scope: Scope) -> dict[str, tuple[Lines, ...]]:
    """A base that is left out counts as all of the file."""
    path, now, spans = split_part(scope.text)[0], clock.now(), {}
    repo = workspace.repo
    for claim in sharers(ClaimLookup(repo, workspace.ledger.read()).covering(path), now):
        for base in {footprint.base for footprint in footprints_on(path, claim, now)} - {""}:
            with contextlib.suppress(ObjectMissing, BadInput):
                spans[base] = lines_of_part(repo, base, scope)
    return spans


def _denials(repo: Repository) -> list[Denial]:
    with contextlib.suppress(ValueError):
        stored = json.loads(files.read_bytes(repo.worktree_file(_DENIED)) or b"[]")
        return [from_json(Denial, each) for each in stored]
    return []
