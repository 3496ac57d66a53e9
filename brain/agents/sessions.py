"""Ending an agent's sessions when it quits, and taking one up again when it resumes."""

import contextlib
import json
import time

from brain.agents import going_on, marks, stays
from brain.agents.events import CLEAR_OR_END, END, REST, ClientEvent
from brain.agents.locating import repositories_of
from brain.agents.presence import Presence
from brain.claims.model import HELD, SESSIONS, WRITE, live_claims
from brain.claims.rules import sessions
from brain.coordination import background, claiming, leaving, syncing
from brain.core import clock, files
from brain.core.errors import Refused
from brain.core.scopes.scope import Scope
from brain.gate.commit import workspace_at_head
from brain.git.repository import Repository
from brain.work import looking, notes, worktrees
from brain.workspace.attendance import MARKS, Agent, agents_in, is_deserted, is_there
from brain.workspace.identity import Identity
from brain.workspace.workspace import Workspace

_LAST_SESSION = "agent-last-session"
_TIME_TO_QUIT = 30.0


def leave(event: ClientEvent, patience: float) -> None:
    """From every worktree that it was in. The remote hears of it even if the client cannot wait."""
    deadline = time.monotonic() + patience
    for place, repo in enumerate(repositories_of(event)):
        if event.kind == CLEAR_OR_END and not place:
            Presence(workspace_at_head(repo), event)  # by now it knows its client's process
            background.start(repo, "see-off")
        if _leave_clone(repo, event, is_project=not place):
            background.start(repo, "flush", deadline - time.monotonic())


def see_off(repo: Repository) -> bool:
    """Ends the session once its clients have quit. Returns whether they did."""
    deadline = time.monotonic() + _TIME_TO_QUIT
    while not is_deserted(repo.git_dir):
        if time.monotonic() > deadline or not agents_in(repo.git_dir):
            return False
        time.sleep(0.2)
    for name in {each.id for each in agents_in(repo.git_dir)}:
        _leave_clone(repo, ClientEvent(END, "", name), is_project=True)
    return True


def _leave_clone(repo: Repository, event: ClientEvent, *, is_project: bool) -> bool:
    """Returns whether that ended a session."""
    ended = False
    for git_dir in repo.git_dirs():
        gone = [a for a in agents_in(git_dir) if a.id == event.agent]
        gone = [a for a in gone if a.subagent == event.subagent or not event.subagent]
        gone += _left_behind(gone, git_dir) if event.kind == END else []
        if event.kind == END and not event.subagent:
            _note_stays(repo, git_dir, gone)
        for agent in gone:
            _withdraw(agent, git_dir, event.kind)
        is_owner = any(not agent.is_guest for agent in gone)
        is_owner |= is_project and git_dir == repo.git_dir and not event.subagent
        if event.kind == END and is_owner and (theirs := worktrees.at(repo, git_dir)):
            ended |= end_if_deserted(workspace_at_head(theirs))
    return ended


def _left_behind(gone: list[Agent], git_dir: str) -> list[Agent]:
    """Subagents that report no end go with the last of their client's chats."""
    clients = {each.client for each in gone if not each.is_unannounced}
    rest = [each for each in agents_in(git_dir) if each.client in clients and each not in gone]
    return rest if all(each.is_unannounced for each in rest) else []


def _note_stays(repo: Repository, git_dir: str, gone: list[Agent]) -> None:
    if gone and (theirs := worktrees.at(repo, git_dir)) and (session := Identity(theirs).session):
        with notes.locked(theirs):
            for agent in (each for each in gone if not each.subagent):
                stays.note_end(agent, git_dir, session)


def _withdraw(agent: Agent, git_dir: str, kind: str) -> None:
    if kind in (REST, CLEAR_OR_END):
        files.remove(agent.file(git_dir, MARKS))
        return
    if agent.subagent:
        marks.bequeath(git_dir, agent)
    agent.forget(git_dir)


def end_if_deserted(workspace: Workspace, *, has_finished: bool = True) -> bool:
    repo, ttl = workspace.repo, workspace.policy.claim_ttl
    with notes.locked(repo):
        others = agents_in(repo.git_dir)
        if any(not each.is_guest and is_there(each, repo.git_dir, ttl) for each in others):
            return False
        workspace.stay_offline()
        notes.save(repo, looking.look(workspace, is_event=True).note._replace(attended_until=0.0))
    if not workspace.identity.session:
        return False
    syncing.record_new_work(workspace)
    if has_finished:
        going_on.end_waits_dealt_with(workspace)
    _remember(workspace)
    leaving.leave(workspace, syncing.progress_of(workspace, workspace.identity.session))
    return True


def resume(workspace: Workspace) -> list[str]:
    """The same session, so with its role and its tasks. Returns what could not be had back."""
    record = workspace.repo.worktree_file(_LAST_SESSION)
    last = json.loads(files.read_bytes(record) or b"null")
    files.remove(record)
    if not last or workspace.identity.session not in ("", last["session"]):
        return []
    workspace.identity.remember_session(last["session"])
    workspace.write(sessions.start.call(last["mode"], intent=last["intent"]), can_wait=True)
    if paths := last.get("shared"):
        with notes.locked(workspace.repo):
            looking.look(workspace, is_event=True, taking_up=paths)
    scopes, lost = list(map(Scope.parse, last["scopes"])), []

    def claim(wanted: list[Scope]) -> None:
        ttl, automatic = workspace.policy.claim_ttl, last.get("automatic", False)
        request = claiming.ClaimRequest(wanted, ttl, offline=True, automatic=automatic)
        claiming.claim(workspace, request)

    with contextlib.suppress(Refused):
        if scopes:
            claim(scopes)
        return []
    for scope in scopes:
        try:
            claim([scope])
        except Refused as refusal:
            lost.append(refusal.finding.headline)
    return lost


def _remember(workspace: Workspace) -> None:
    state, now = workspace.ledger.read(), clock.now()
    if session := state[SESSIONS].get(workspace.identity.session):
        own = (claim for claim in live_claims(state, now) if claim.session == session.id)
        held = [c for c in own if (c.access, c.state_at(now)) == (WRITE, HELD)]
        last = {
            "shared": notes.load(workspace.repo).uncommitted,
            "session": session.id,
            "mode": session.mode,
            "intent": session.intent,
            "scopes": [claim.scope for claim in held],
            "automatic": all(claim.automatic for claim in held),
        }
        files.write_atomically(
            workspace.repo.worktree_file(_LAST_SESSION), json.dumps(last).encode()
        )
