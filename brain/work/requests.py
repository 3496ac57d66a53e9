"""What a request for a claim must know of the lines in its files."""

import contextlib

from brain.claims.footprints import Lines
from brain.core import clock
from brain.core.errors import BadInput, ObjectMissing
from brain.core.lines import Hunk
from brain.core.scopes.kinds import split_part
from brain.core.scopes.scope import Scope
from brain.work.changes import lines_of_part
from brain.work.facing import footprints_on, sharers
from brain.work.footprints import Survey
from brain.work.lookup import ClaimLookup
from brain.work.notes import Denial
from brain.workspace.workspace import Workspace


def turns_in_the_way(survey: Survey, path: str, denial: Denial | None) -> tuple[int, ...]:
    change = survey.change_on_disk(path)
    clashes = list(survey.clashes(change, survey.own_hunks(change)))
    if denial:
        moved = (lines.after(change.move_from(denial.base)) for lines in denial.lines)
        hunks = [Hunk(lines.start, lines.end, 0, 0) for lines in moved]
        clashes += survey.clashes(change, hunks, is_written=False)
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
