"""The guardian's writes: a task with its claims; cards, notices and modes, each only once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain.claims.model import LEADER, SOLO, WORKER, Claim, Session
from brain.claims.rules.acquire import acquire
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.lifecycle import release_claims
from brain.claims.rules.opening import open_session
from brain.claims.rules.placing import ScopeTaken, Terms, Wanted, tips_of
from brain.claims.rules.rule import rule
from brain.claims.rules.sessions import assign, live_session
from brain.claims.rules.settling import settle
from brain.claims.tasks import PAST_TASKS, Task, task_key
from brain.claims.teamwork import EVERYONE, FIRED, Mark
from brain.claims.wording import scopes_of
from brain.core.errors import Refused
from brain.core.records import EMPTY, Json
from brain.decisions import rules as decision_rules
from brain.decisions.approvals import history_of
from brain.decisions.model import CARD, OPEN_DECISIONS, WITHDRAWN, Decision, card_key
from brain.decisions.rules import Question

IS_REACTION = "reaction"
"""Marks the events of a binding's own effects. They set no binding off, or one could loop."""


def not_leader(mission: str) -> Refused:
    message = f"only the leader of {mission or 'a mission'} dispatches, and this session is not it"
    return Refused("not-leader", message, "Ask the leader; `brain status` lists the sessions.")


@rule("dispatch")
def dispatch(
    edit: LedgerEdit,
    task: Task,
    wanted: Sequence[Wanted],
    ttl: float,
    writing_roles: Sequence[str],
    done: Sequence[str] = (),
) -> Json:
    leader = edit.sessions.get(edit.caller.session)
    if leader is None or (leader.role, leader.mission) != (LEADER, task.mission):
        raise not_leader(task.mission)
    open_session(edit)
    worker = live_session(edit, task.session)
    worker = worker._replace(role=worker.role or WORKER)
    _free_what_is_done(edit, task.mission, done)
    claims = _give(edit, task, worker, wanted, Terms(ttl))
    if worker.role not in writing_roles or worker.mission not in ("", task.mission):
        raise Refused(
            "wrong-session",
            f"{worker.id}, {worker.role} of {worker.mission or 'no mission'}, cannot do it",
            f"Choose a session of {task.mission} whose role may write `scope`.",
        )
    message = (
        f"Task {task.task} of the mission {task.mission} is yours, and you hold "
        f"{scopes_of(claims)}. `brain mission packet` has your instructions."
    )
    edit.signal("INFO", worker.id, message, about=task.scopes[0])
    return {"claims": claims}


@rule("take")
def take(
    edit: LedgerEdit, task: Task, wanted: Sequence[Wanted], ttl: float, done: Sequence[str] = ()
) -> Json:
    _free_what_is_done(edit, task.mission, done)
    present = edit.sessions.get(edit.caller.session)
    session = open_session(edit, mission=task.mission, role=(present and present.role) or SOLO)
    return {"claims": _give(edit, task, session, wanted, Terms(ttl))}


def _free_what_is_done(edit: LedgerEdit, mission: str, done: Sequence[str]) -> None:
    """A task's claims go when it is done. Only its documents can tell that, so the caller does."""
    for task in filter(None, (edit.state[PAST_TASKS].get(task_key(mission, n)) for n in done)):
        own = [claim for claim in edit.claims_of(task.session) if claim.intent == _intent_of(task)]
        release_claims(edit, own)


def _intent_of(task: Task) -> str:
    return f"task {task.task} of {task.mission}"


def _give(
    edit: LedgerEdit, task: Task, session: Session, wanted: Sequence[Wanted], terms: Terms
) -> list[Claim]:
    settle(edit)
    earlier = edit.state[PAST_TASKS].get(task.key)
    is_update = earlier and earlier.session == session.id and earlier.blob != task.blob
    if earlier and edit.sessions.get(earlier.session) and not is_update:
        message = f"the task {task.task} is already with {earlier.session}"
        hint = "That session can hand it off; once it has ended, the task can be given again."
        raise Refused("already-dispatched", message, hint)
    if earlier and earlier.session != session.id:  # its successor finishes what it committed
        left = {c.id: tips_of(edit, c) for c in edit.claims_of(earlier.session)}
        wanted = [each._replace(builds_on={**left, **each.builds_on}) for each in wanted]
    assign(edit, task, session)
    edit.log(
        "task.dispatched",
        f"Task {task.task} of {task.mission} goes to {session.id}",
        mission=task.mission,
        task=task.task,
        session=session.id,
        scopes=task.scopes,
    )
    try:
        return acquire(edit, session, wanted, terms._replace(intent=_intent_of(task)))
    except ScopeTaken as taken:
        message, hint = (
            f"the task's scope is taken: {taken.obstacle}",
            "Wait until it is free, or narrow the `scope`.",
        )
        raise Refused("scope-conflict", message, hint) from None


class DueCard(NamedTuple):
    question: Question
    answers_seen: int
    """If the card has more by now, one may be to this very question."""


class Firing(NamedTuple):
    mission: str
    binding: str
    subject: str
    notice: str = ""

    @property
    def key(self) -> str:
        return f"{fired_key(self.mission, self.binding)}/{self.subject}"


def fired_key(mission: str, binding: str) -> str:
    return f"{mission}/{binding}"


def mode_key(mission: str) -> str:
    return f"/mode/{mission}/"


@rule("react")
def react(
    edit: LedgerEdit,
    cards: Sequence[DueCard] = (),
    firings: Sequence[Firing] = (),
    modes: Mapping[str, str] = EMPTY,
    branch: str = "",
) -> Json:
    settle(edit)
    for mission, mode in modes.items():
        _note_mode(edit, mission, mode)
    events, first = edit.transaction.events, len(edit.transaction.events)
    for firing in firings:
        _fire(edit, firing)
    opened = [
        decision for card in cards if (decision := _open(edit, card, branch or edit.caller.branch))
    ]
    events[first:] = [e._replace(data={**e.data, IS_REACTION: True}) for e in events[first:]]
    return {"decisions": opened}


def _fire(edit: LedgerEdit, firing: Firing) -> None:
    fired, (mission, binding, _, notice) = edit.state[FIRED], firing
    if fired.get(firing.key):
        return
    for key in (firing.key, fired_key(mission, binding)):
        fired.put(key, Mark(edit.now))
    edit.log("binding.fired", f"The binding {binding} fired", mission=mission, binding=binding)
    if notice:
        edit.log("binding.notified", notice, mission=mission, message=notice)
        edit.signal("INFO", EVERYONE, notice)


def _note_mode(edit: LedgerEdit, mission: str, mode: str) -> None:
    """Only to tell a change from no change. The mode itself is always derived."""
    last = edit.state[FIRED].get(mode_key(mission))
    if not last or last.value != mode:
        edit.state[FIRED].put(mode_key(mission), Mark(edit.now, mode))
        ends = {"from": last.value if last else "", "to": mode}
        edit.log("mode.changed", f"{mission} is now in {mode}", mission=mission, **ends)


def _open(edit: LedgerEdit, due: DueCard, branch: str) -> Decision | None:
    about, asker = due.question.about, edit.caller.name
    if len(history_of(edit.state, card_key(about["mission"], about["card"]))) > due.answers_seen:
        return None
    for older in edit.state[OPEN_DECISIONS].values():
        # The same session's earlier question about what it has since edited.
        is_own = older.kind == CARD and older.asked_by == asker == edit.caller.session
        is_own &= older.versions.get("branch", branch) == branch
        is_same_card = {**older.about, "subject": ""} == {**about, "subject": ""}
        if is_own and is_same_card and "binding" not in about and older.about != about:
            decision_rules.close(edit.transaction, older, WITHDRAWN)
    question = due.question._replace(versions={**due.question.versions, "branch": branch})
    return decision_rules.ask(edit.transaction, question, asker)
