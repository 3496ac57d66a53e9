"""Telling a session that another machine reached the ledger first with the same lines."""

from collections.abc import Iterator

from brain.claims.footprints import UNRECORDED
from brain.claims.model import HELD
from brain.claims.wording import describe_lateness, ways_past_lines
from brain.coordination.sharing.collisions import find_clashes
from brain.coordination.sharing.survey import Survey
from brain.core import clock
from brain.core.findings import WARNING, Finding
from brain.workspace.workspace import Workspace


def late_collisions(workspace: Workspace) -> Iterator[tuple[str, Finding]]:
    """Each with a name that stays the same for as long as it lasts."""
    survey, now = Survey(workspace, workspace.ledger.read()), clock.now()
    for path in sorted(survey.shared_files()):
        mine = [claim for claim in survey.mine_on(path) if claim.state == HELD]
        if not (mine and (rivals := survey.rivals_on(path))):
            continue
        change = survey.change_on_disk(path)
        for clash in find_clashes(change, change.hunks, mine, rivals, now):
            if late := [c.theirs for c in clash.lost if c.my_turn != UNRECORDED]:
                shown = [lines.after(change.hunks_of(change.result)) for lines in late]
                message, hint = (
                    describe_lateness(clash.rival, shown),
                    ways_past_lines(clash.rival, [path]),
                )
                yield (
                    f"{clash.rival.id} {path}",
                    Finding("lines-conflict", WARNING, message, hint, path),
                )
