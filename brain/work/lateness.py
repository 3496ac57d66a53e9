"""Finding out that another machine reached the ledger first with the same lines."""

from brain.claims.footprints import UNRECORDED
from brain.claims.model import HELD, SHARED
from brain.claims.rules import sharing
from brain.claims.wording import describe_lateness, describe_lines, ways_past_lines
from brain.core.findings import WARNING, Finding
from brain.work.footprints import Survey
from brain.work.lookup import ClaimLookup
from brain.work.notes import Note
from brain.workspace.workspace import Workspace


def note_late_collisions(workspace: Workspace, note: Note) -> dict[str, Finding]:
    """The ledger is told of each, and signals the session."""
    claims, findings = ClaimLookup(workspace.repo, workspace.ledger.read()), {}
    survey, own = Survey(workspace, note.uncommitted), (workspace.identity.session, SHARED, HELD)
    for path in filter(claims.is_claimed_twice, sorted({*note.uncommitted, *note.committed})):
        for claim in (c for c in claims.covering(path) if (c.session, c.access, c.state) == own):
            change, late = survey.change_on_disk(path), {}
            for clash in survey.clashes(change, survey.own_hunks(change)):
                rival = clash.facing.claim
                if lost := [each.theirs for each in clash.lost if each.my_turn != UNRECORDED]:
                    late[rival.id] = describe_lines(lost)
                    here = describe_lines(
                        each.after(change.hunks_of(change.result)) for each in lost
                    )
                    message, hint = describe_lateness(rival, here), ways_past_lines(rival, [path])
                    findings[f"{rival.id} {path}"] = Finding(
                        "lines-conflict", WARNING, message, hint, path
                    )
            if late != claim.late:
                workspace.write_later(sharing.note_late.call(claim.id, late))
    return findings
