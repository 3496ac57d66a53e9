"""A role writes only what its pack lets it, and a broken pack lets nobody do governed work."""

from collections.abc import Iterator

from brain.claims.model import ROLES, SOLO, Session, find_session
from brain.core.changes import Change
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.scopes.scope import Scope
from brain.gate.context import CheckContext
from brain.gate.proposal import STAGED
from brain.git.graph import Commit
from brain.guardian import layout
from brain.guardian.summary import Summary, summary_in


def check_roles(context: CheckContext, folder: str, changes: list[Change]) -> Iterator[Finding]:
    proposal = context.proposal
    summary = summary_in(proposal.repo, proposal.judge)
    if summary is None:
        return
    severity = ERROR if summary.blocks else WARNING
    governed = layout.governed(summary.governs, folder, (change.path for change in changes))
    if summary.problem and governed:
        message = f"the pack that governs this is broken: {summary.problem}"
        hint = "Mend the pack first, in a change of its own; `brain guardian validate` says how."
        yield Finding(layout.UNAVAILABLE, severity, message, hint, governed[0])
    documents = [c.path for c in changes if layout.split_mission_path(folder, c.path)]
    for path in (*governed, *documents) if summary.writes else ():
        for commit in proposal.commits_changing(path):
            session = find_session(context.state, commit.session)
            if session is None or session.role not in ROLES:
                continue
            if refusal := _refusal(summary, folder, session, commit, path, proposal.undoing):
                yield _finding(refusal, severity, session, commit, path)
                break


def _refusal(
    summary: Summary, folder: str, session: Session, commit: Commit, path: str, undoing: str
) -> tuple[str, str] | None:
    """Why not, and what to do."""
    writes = summary.writes.get(session.role, ())
    leave = f"{undoing}, and leave it to a session whose role may make it."
    if place := layout.split_mission_path(folder, path):
        mission, inside = place
        kinds = [
            name for name, glob in summary.documents.items() if Scope.parse(glob).covers(inside)
        ]
        if (own := commit.mission or session.mission) not in ("", mission):
            return f"is on the mission {own}", leave
        is_allowed = set(kinds) & set(writes) if kinds else writes
        return None if is_allowed else (f"may not write {' or '.join(kinds) or 'here'}", leave)
    if "scope" not in writes:
        return "may not change what the pack governs", leave
    if not session.task_scopes:
        asking = "If you have just been given one, run `brain sync`. If not, ask for"
        how = "With `brain mission take`, take" if session.role == SOLO else asking
        return "has no task", f"{how} a task whose scope covers this, then try again."
    if any(Scope.parse(scope).covers(path) for scope in session.task_scopes):
        return None
    scopes = ", ".join(session.task_scopes)
    return (
        f"may only write in its task's scope ({scopes})",
        f"{undoing}, or get the task widened and given again.",
    )


def _finding(
    refusal: tuple[str, str], severity: str, session: Session, commit: Commit, path: str
) -> Finding:
    who = "this session" if commit.oid == STAGED else f"commit {commit.oid[:10]}: {session.id}"
    return Finding(
        "role-forbids", severity, f"{who}, a {session.role}, {refusal[0]}", refusal[1], path
    )
