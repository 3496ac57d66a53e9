"""Starting and ending a session, and handing its claims to another."""

import os
from dataclasses import dataclass
from typing import Annotated

from typing_extensions import TypedDict

from brain.claims.model import ROLES, Claim, Session, full_session_id
from brain.claims.rules import sessions
from brain.claims.wording import scopes_of
from brain.commands.arguments import Argument, Option
from brain.commands.claims import Released, released
from brain.commands.registry import Input, tool
from brain.commands.support import inputs, shapes
from brain.commands.support.access import ALWAYS
from brain.commands.support.report import Report
from brain.config.policy import MISSIONS_FOLDER
from brain.coordination import leaving, syncing
from brain.coordination.claiming import tentative_session
from brain.core import files
from brain.core.findings import WARNING, Finding
from brain.core.records import Json, from_json
from brain.core.text import did_you_mean, shell_words
from brain.core.withholding import whole_words
from brain.git import diffs, graph
from brain.work import looking
from brain.workspace.workspace import Workspace

_MOST_COMMITS = 50
_MOST_FILES = 200


class Started(shapes.SessionJson):
    session: str


class Ended(Released):
    session: str | None


class HandedOff(TypedDict):
    to: str
    claims: list[shapes.ClaimJson]
    branch: str
    commits: list[str]
    files: list[str]


@dataclass
class Start(Input):
    mode: inputs.ModeOption = None
    role: Annotated[str, Option("what the session does in its team")] = ""
    mission: Annotated[str, Option("the mission that it works on", "ID")] = ""
    intent: inputs.Intent = ""


@dataclass
class HandOff(Input):
    session: Annotated[str, Argument("the live session that gets the claims")]
    note: Annotated[str, Option("what it needs to know", "TEXT")] = ""


@tool("sessions.start", Started, "start", writes=True, access=ALWAYS)
def start(workspace: Workspace, given: Start) -> Report:
    """Start a session, or update this worktree's. A first claim starts one too."""
    call = sessions.start.call(
        mode=inputs.mode(workspace, given.mode),
        role=_role(workspace, inputs.text(given.role, "the role")),
        mission=inputs.text(given.mission, "the mission"),
        intent=inputs.text(given.intent, "the intent"),
    )
    with tentative_session(workspace, given.intent):
        outcome = workspace.write(call, can_wait=True)
    session = from_json(Session, outcome.data["session"])
    duty = (f", as {session.role}" if session.role else "") + (
        f" on {session.mission}" if session.mission else ""
    )
    workspace.identity.remember_mission(session.mission)
    return Report(
        Started(session=session.id, **shapes.session_json(session)),
        [f"Session {session.id} is live, in mode {session.mode}{duty}."],
        [
            *workspace.policy.warnings,
            *inputs.misspelt_mode(workspace, inputs.mode(workspace, given.mode)),
            *outcome.findings,
            *_absent(workspace, given.mission),
        ],
    )


@tool("sessions.end", Ended, "end", writes=True, access=ALWAYS)
def end(workspace: Workspace, given: inputs.Nothing) -> Report:
    """Release this session's claims and end it."""
    if not (session := workspace.identity.session):
        return Report(
            {"session": None, "released": [], "landing": []}, ["There is no session here."]
        )
    syncing.sync_if_reachable(workspace, is_letting_go=True)
    outcome = workspace.write(
        sessions.end.call(),
        can_wait=True,
        progress=syncing.progress_of(workspace, session),
    )
    leaving.forget(workspace)
    report = released(workspace, outcome)
    return report._replace(
        data={"session": session, **report.data}, body=[f"Ended {session}.", *report.body]
    )


@tool("sessions.handoff", HandedOff, "handoff", writes=True)
def handoff(workspace: Workspace, given: HandOff) -> Report:
    """Give this session's claims to another. It gets a note, the branch and its commits."""
    from brain.git.history import read_log

    note = inputs.text(given.note, "the note")
    syncing.sync(workspace)
    heir = full_session_id(workspace.ledger.read(), given.session)
    progress = syncing.progress_of(workspace, workspace.identity.session)
    repo, head, branch = workspace.repo, workspace.repo.head(), workspace.repo.branch()
    base = graph.merge_base(repo, workspace.upstream.tip(), head) if head else None
    log = read_log(repo, head, since=base, limit=_MOST_COMMITS) if head else []
    changes = diffs.between(repo, base, head) if head else []
    work: Json = {
        "branch": branch,
        "commits": [f"{entry.oid} {whole_words(entry.subject, 100)}" for entry in log],
        "files": [change.path for change in changes[:_MOST_FILES]],
    }
    outcome = workspace.write(sessions.hand_off.call(heir, note, **work), progress=progress)
    looking.leave_out(repo, ends=True)
    claims = [from_json(Claim, stored) for stored in outcome.data["claims"]]
    findings = list(outcome.findings)
    remote = workspace.upstream.remote_name
    if log and remote and repo.objects.commit(f"refs/remotes/{remote}/{branch}") != head:
        message = "these commits are not pushed, so another clone cannot get them"
        hint = f"Run `git push {shell_words(remote)} HEAD`."
        findings.append(Finding("not-pushed", WARNING, message, hint))
    return Report(
        {"to": heir, "claims": shapes.claims_json(claims), **work},
        [f"Handed {scopes_of(claims)} to {heir}."],
        findings,
    )


def _role(workspace: Workspace, typed: str) -> str:
    """Where there is a pack, a misspelt role must not escape its rules."""
    if (name := typed.strip().lower().replace("-", "_")) in ROLES:
        return name
    return inputs.choice(name, ROLES, "role") if name and workspace.has_pack_folder else typed


def _absent(workspace: Workspace, mission: str) -> list[Finding]:
    """Only a warning: its documents may be about to be written, or pulled."""
    missions = os.path.join(workspace.repo.root, workspace.entries_folder + MISSIONS_FOLDER)
    if not mission or not (known := files.list_folder(missions)) or mission in known:
        return []
    hint = f"{did_you_mean(mission, known)}Pull it, or run `brain mission new`."
    return [Finding("unknown-mission", WARNING, f"this checkout has no mission {mission}", hint)]
