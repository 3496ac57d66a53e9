"""Telling an agent what it can now go on with, as it is about to stop or when it comes back."""

from brain.agents import news
from brain.agents.events import ClientEvent, paragraphs
from brain.agents.locating import repositories_of
from brain.agents.presence import Presence
from brain.claims import waits
from brain.claims.model import SESSIONS
from brain.claims.teamwork import ASKED_AT, HANDED_BACK, SIGNALS
from brain.core import clock
from brain.gate import waiting
from brain.gate.commit import workspace_at_head
from brain.workspace import conversation
from brain.workspace.workspace import Workspace


def at_stop(event: ClientEvent) -> str:
    """Each thing is said once, so that an agent which has nothing left to do can stop."""
    if event.subagent or not (repos := repositories_of(event)):
        return ""
    workspace = workspace_at_head(repo := repos[0])
    if (work := waiting.own_work(workspace, workspace.ledger.read())) and work.waits:
        from brain.coordination import syncing  # few agents wait

        syncing.sync_unasked(workspace)
        end_waits_dealt_with(workspace)
    pause, known = own_pause(workspace, on_finished_work=False), conversation.load(repo)
    left = "\n".join(waits.what_is_left(pause)) if pause and pause.can_go_on else ""
    if left == known.told_at_stop:
        left = ""
    elif pause:
        note_told(workspace, pause, at_stop=left)
    caller = workspace.caller()
    pending = (s for s in workspace.ledger.read()[SIGNALS].values() if s.is_pending_for(caller))
    is_due = any(ASKED_AT in each.details or HANDED_BACK in each.details for each in pending)
    heard = news.for_a_call(Presence(workspace, event)) if is_due else ""
    return paragraphs(left and f"git-brain: you can go on now.\n{left}", heard)


def what_is_left(workspace: Workspace) -> list[str]:
    if not (pause := own_pause(workspace)):
        return []
    note_told(workspace, pause)
    return list(waits.what_is_left(pause))


def own_pause(workspace: Workspace, *, on_finished_work: bool = True) -> waits.Pause | None:
    """An agent that is started again may as well build on work whose own agent has finished."""
    work = waiting.own_work(workspace, state := workspace.ledger.read())
    if not (work and work.waits):
        return None
    pause = waits.pauses(state, clock.now())[work.key]
    if pause.can_go_on or not on_finished_work:
        return pause
    holders = (each.holder for each in pause.awaited if each.holder)
    return pause.building_on([h for h in holders if not state[SESSIONS].get(h.session)])


def note_told(workspace: Workspace, pause: waits.Pause, at_stop: str = "") -> None:
    free = tuple(each.wait.claim for each in pause.awaited if each.stage == waits.FREE)
    known = conversation.load(workspace.repo)
    conversation.save(workspace.repo, known._replace(told_free=free, told_at_stop=at_stop))


def end_waits_dealt_with(workspace: Workspace) -> None:
    """An agent that finishes after it was told that it could go on has done what it wanted to."""
    heard = conversation.load(workspace.repo).told_free
    waiting.end_met_waits(workspace, workspace.ledger.read(), heard=heard)
