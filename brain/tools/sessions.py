"""Starting and ending a session, and handing its claims to another."""

import os
from dataclasses import dataclass

from typing_extensions import TypedDict

from brain.claims import syncing
from brain.claims.claiming import tentative_session
from brain.claims.model import ROLES, Claim, Session
from brain.claims.wording import scopes_of
from brain.claims.workspace import Workspace
from brain.core import files
from brain.core.findings import WARNING, Finding
from brain.core.records import Json, from_json
from brain.core.text import did_you_mean, shell_words
from brain.git import diffs, graph
from brain.guardian.layout import MISSIONS_FOLDER
from brain.tools import inputs, shapes
from brain.tools.claims import Released, released
from brain.tools.registry import ALWAYS, Input, tool
from brain.tools.report import Report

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
    mode: str | None = None
    role: str = ""
    mission: str = ""
    intent: str = ""


@dataclass
class HandOff(Input):
    session: str
    """The live session that gets the claims."""
    note: str = ""


@tool("sessions.start", Started, writes=True, access=ALWAYS)
def start(workspace: Workspace, given: Start) -> Report:
    """Start a session, or update this worktree's. A first claim starts one too."""
    details = {
        name: inputs.text(getattr(given, name), f"the {name}")
        for name in ("role", "mission", "intent")
    }
    details["role"] = _role(workspace, given.role)
    mode = inputs.mode(workspace, given.mode)
    with tentative_session(workspace, given.intent):
        outcome = workspace.write("start", can_wait=True, mode=mode, **details)
    session = from_json(Session, outcome.data["session"])
    duty = f", as {session.role}" * bool(session.role) + f" on {session.mission}" * bool(
        session.mission
    )
    workspace.identity.remember_mission(session.mission)
    return Report(
        Started(session=session.id, **shapes.session_json(session)),
        [f"Session {session.id} is live, in mode {session.mode}{duty}."],
        [
            *workspace.policy.warnings,
            *inputs.misspelt_mode(workspace, mode),
            *outcome.findings,
            *_absent(workspace, given.mission),
        ],
    )


@tool("sessions.end", Ended, writes=True, access=ALWAYS)
def end(workspace: Workspace, given: inputs.Nothing) -> Report:
    """Release this session's claims and end it."""
    if not (session := workspace.identity.session):
        return Report(
            {"session": None, "released": [], "landing": []}, ["There is no session here."]
        )
    syncing.sync_if_reachable(workspace)
    outcome = workspace.write("end", can_wait=True, progress=syncing.own_progress(workspace))
    workspace.identity.forget_session(session)
    report = released(workspace, outcome)
    return report._replace(
        data={"session": session, **report.data}, body=[f"Ended {session}.", *report.body]
    )


@tool("sessions.handoff", HandedOff, writes=True)
def handoff(workspace: Workspace, given: HandOff) -> Report:
    """Give this session's claims to another, with a note, the branch and its commits."""
    from brain.git.history import read_log

    note = inputs.text(given.note, "the note")
    syncing.sync(workspace)
    progress = syncing.own_progress(workspace)
    repo, head, branch = workspace.repo, workspace.repo.head(), workspace.repo.branch()
    base = graph.merge_base(repo, workspace.upstream.tip(), head) if head else None
    log = read_log(repo, head, since=base, limit=_MOST_COMMITS) if head else []
    changes = diffs.between(repo, base, head) if head else []
    work: Json = {
        "branch": branch,
        "commits": [f"{entry.oid} {entry.subject[:100]}" for entry in log],
        "files": [change.path for change in changes[:_MOST_FILES]],
    }
    outcome = workspace.write("handoff", progress=progress, to=given.session, note=note, **work)
    claims = [from_json(Claim, stored) for stored in outcome.data["claims"]]
    findings = list(outcome.findings)
    remote = workspace.upstream.remote_name
    if log and remote and repo.objects.commit(f"refs/remotes/{remote}/{branch}") != head:
        message = "these commits are not pushed, so another clone cannot get them"
        hint = f"Run `git push {shell_words(remote)} HEAD`."
        findings.append(Finding("not-pushed", WARNING, message, hint))
    return Report(
        {"to": given.session, "claims": shapes.claims_json(claims), **work},
        [f"Handed {scopes_of(claims)} to {given.session}."],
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
