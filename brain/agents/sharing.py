"""An edit in a shared file: judged and reserved in one step, and sent later. It uses no network."""

import contextlib
from collections.abc import Iterator

from brain.agents.trail import note_started
from brain.claims.footprints import Lines
from brain.claims.model import SHARED, WAITING, WRITE
from brain.claims.wording import warn_of_queue
from brain.coordination import background
from brain.coordination.sharing import ignored, notes, recording
from brain.coordination.sharing.changes import Baseline, FileChange
from brain.coordination.sharing.lateness import late_collisions
from brain.coordination.sharing.requests import Denial, remember_denial
from brain.core.findings import WARNING, Finding
from brain.gate.context import CheckContext
from brain.workspace.workspace import Workspace


@contextlib.contextmanager
def event(workspace: Workspace) -> Iterator[list[Finding]]:
    """One at a time in a clone. Afterwards, the list has what the agent has yet to be told."""
    news: list[Finding] = []
    with notes.locked(workspace.repo):
        yield news
        news += _news(workspace)
    background.start_sender(workspace.repo, has_news=bool(workspace.ledger.outbox_size()))


def reserve(workspace: Workspace, context: CheckContext, agent: str) -> list[Finding]:
    """For an edit that has passed the gate."""
    repo, proposal = workspace.repo, context.proposal
    path, wanted = proposal.changes[0].path, proposal.as_stored(proposal.changes[0]).new
    is_known = any(
        (c.session, c.access) == (context.session, SHARED) for c in context.claims.covering(path)
    )
    may_share = recording.may_share(workspace, context.claims, path)
    if is_ignored := may_share and not is_known and repo.is_ignored(path):
        ignored.remember(repo, path)
    if is_ignored or not (wanted and may_share):
        end_reservation(workspace)
        return []
    findings = [] if is_known else _queue_warnings(context, path)
    if not notes.exists(repo.git_dir, context.session):
        findings += _begin(workspace, agent)
    recording.record(workspace, is_event=True, editing=(path, wanted))
    return findings


def note_denied(workspace: Workspace, context: CheckContext) -> None:
    proposal, repo = context.proposal, workspace.repo
    stored = proposal.as_stored(proposal.changes[0])
    change = FileChange(
        Baseline(repo, context.upstream.tip(), proposal.heads), stored.path, stored.new
    )
    lines = tuple(Lines(hunk.start, hunk.end) for hunk in change.beyond(stored.old))
    remember_denial(repo, Denial(stored.path, change.base.oid if change.base else "", lines))
    if any(claim.clone != context.clone for claim in context.claims.covering(stored.path)):
        background.fetch_soon(repo)  # it may have been released on its own machine
    end_reservation(workspace)


def end_reservation(workspace: Workspace) -> None:
    if notes.exists(workspace.repo.git_dir, workspace.identity.session):
        recording.record(workspace, is_event=True)


def _news(workspace: Workspace) -> list[Finding]:
    """What the background has found since the last event."""
    repo, session = workspace.repo, workspace.identity.session
    if not notes.exists(repo.git_dir, session):
        return []
    note, ledger = notes.load(repo, session), workspace.ledger.refs.confirmed() or ""
    has_moved = ledger != note.ledger
    findings = dict(late_collisions(workspace)) if has_moved else {}
    if reason := background.recent_denial(repo):
        message = f"your edits are not claimed on other machines, since {reason}"
        findings["denial"] = Finding("unclaimed", WARNING, message)
    told = tuple(dict.fromkeys([*(() if has_moved else note.told), *findings]))
    notes.save(repo, note._replace(ledger=ledger, told=told))
    return [finding for name, finding in findings.items() if name not in note.told]


def _begin(workspace: Workspace, agent: str) -> list[Finding]:
    from brain.setup.hooks import installation  # only a session's first edit needs it

    repo, identity = workspace.repo, workspace.identity
    if not identity.session:
        identity.begin_session(repo.branch())
        note_started(repo, agent)
    findings = installation.mend(repo)  # a new worktree may lack its manager's hooks
    installation.note_wiring(repo)
    return findings


def _queue_warnings(context: CheckContext, path: str) -> list[Finding]:
    queued = [
        claim.session
        for claim in context.claims.covering(path)
        if (claim.state_at(context.now), claim.access) == (WAITING, WRITE)
        and claim.session != context.session
    ]
    return warn_of_queue(path, queued)
