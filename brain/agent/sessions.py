"""Ending an agent's sessions when it quits, and taking one up again when it resumes."""

import contextlib
import hashlib
import json
import os

from brain.claims import claiming
from brain.claims.model import HELD, SESSIONS, WRITE, live_claims
from brain.claims.workspace import Workspace
from brain.core import clock, files
from brain.core.errors import BadInput, Refused
from brain.core.scopes import Scope
from brain.git.repository import Repository

_LAST_SESSION = "agent-last-session"


def note_started(repo: Repository, agent: str) -> None:
    """An edit started a session here, which may not be the worktree that the agent quits in."""
    os.makedirs(repo.clone_file("agent"), exist_ok=True)
    with open(_trail(repo, agent), "ab") as trail:
        trail.write(os.fsencode(repo.root) + b"\0")


def end_sessions(agent: str) -> None:
    from brain.tools.inputs import Nothing
    from brain.tools.sessions import end

    try:
        repo = Repository()
    except BadInput:
        return
    others = map(os.fsdecode, (files.read_bytes(_trail(repo, agent)) or b"").split(b"\0"))
    for root in filter(os.path.isdir, dict.fromkeys([repo.root, *others])):
        workspace = Workspace.open(root)
        _remember(workspace)
        end(workspace, Nothing())
    files.remove(_trail(repo, agent))


def resume(workspace: Workspace) -> list[str]:
    """The same session, so with its role and its tasks. Returns what could not be had back."""
    record = workspace.repo.worktree_file(_LAST_SESSION)
    last = json.loads(files.read_bytes(record) or b"null")
    files.remove(record)
    if not last or workspace.identity.session not in ("", last["session"]):
        return []
    workspace.identity.remember_session(last["session"])
    workspace.write("start", can_wait=True, mode=last["mode"], intent=last["intent"])
    scopes, lost = list(map(Scope.parse, last["scopes"])), []

    def claim(wanted: list[Scope]) -> None:
        request = claiming.Request(wanted, workspace.policy.claim_ttl, offline=True)
        claiming.claim(workspace, request, lambda scopes: [])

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
        scopes = [c.scope for c in own if (c.access, c.state_at(now)) == (WRITE, HELD)]
        last = {
            "session": session.id,
            "mode": session.mode,
            "intent": session.intent,
            "scopes": scopes,
        }
        files.write_atomically(
            workspace.repo.worktree_file(_LAST_SESSION), json.dumps(last).encode()
        )


def _trail(repo: Repository, agent: str) -> str:
    name = hashlib.sha256(agent.encode(errors="replace")).hexdigest()[:16]
    return repo.clone_file(f"agent/{name}")
