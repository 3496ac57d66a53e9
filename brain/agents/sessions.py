"""Ending an agent's sessions when it quits, and taking one up again when it resumes."""

import contextlib
import json
import os

from brain.agents.trail import trail_file
from brain.claims.model import HELD, SESSIONS, WRITE, live_claims
from brain.claims.rules import sessions
from brain.commands.sessions import end
from brain.commands.support.inputs import Nothing
from brain.coordination import claiming
from brain.coordination.sharing import notes, recording
from brain.core import clock, files
from brain.core.errors import BadInput, Refused
from brain.core.scopes.scope import Scope
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_LAST_SESSION = "agent-last-session"


def end_sessions(agent: str) -> None:
    try:
        repo = Repository()
    except BadInput:
        return
    others = map(os.fsdecode, (files.read_bytes(trail_file(repo, agent)) or b"").split(b"\0"))
    for root in filter(os.path.isdir, dict.fromkeys([repo.root, *others])):
        workspace = Workspace.open(root)
        _remember(workspace)
        end(workspace, Nothing())
    files.remove(trail_file(repo, agent))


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
            recording.record(workspace, taking_up=paths)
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
            "shared": sorted(notes.load(workspace.repo, session.id).stamps),
            "session": session.id,
            "mode": session.mode,
            "intent": session.intent,
            "scopes": [claim.scope for claim in held],
            "automatic": all(claim.automatic for claim in held),
        }
        files.write_atomically(
            workspace.repo.worktree_file(_LAST_SESSION), json.dumps(last).encode()
        )
