"""Adding tasks to the backlog, and giving each to one work across all machines."""

from collections.abc import Sequence

from brain.claims.backlog import OPEN, Backlog
from brain.claims.model import SHARED
from brain.claims.rules.edit import SYSTEM, LedgerEdit
from brain.claims.rules.opening import open_session
from brain.claims.rules.rule import rule
from brain.claims.rules.work import end_task, move
from brain.claims.tasks import CANCELLED, OPEN_TASKS, Task
from brain.claims.work import Tip
from brain.core import limits
from brain.core.errors import BadInput, Refused
from brain.core.records import Json
from brain.core.text import quoted, shell_words
from brain.decisions import rules as decision_rules
from brain.decisions.model import OPEN_DECISIONS, TASK, WITHDRAWN
from brain.decisions.rules import Question

NO_TASK = "no-task"
_TICK = 0.001


@rule("task-add")
def add(edit: LedgerEdit, task: Task, is_proposed: bool = False) -> Json:
    backlog = Backlog(edit.state)
    for before in map(backlog.find, task.after):
        if before.ending == CANCELLED:
            hint = "Leave that out, or add it again and name the new one."
            raise BadInput("task-cancelled", f"the task {before.task} was cancelled", hint)
    if len(present := edit.state[OPEN_TASKS].values()) >= limits.OPEN_TASKS:
        message = f"this would pass the limit of {limits.OPEN_TASKS:,} open tasks"
        raise Refused("too-many-tasks", message, "Finish or cancel some first.")
    # Last in the backlog, even if this clock is behind the others.
    task = task._replace(at=max([edit.now, *(round(each.at + _TICK, 3) for each in present)]))
    if is_proposed:
        task = task._replace(
            question=decision_rules.ask(edit.transaction, proposal(task), SYSTEM).id
        )
    edit.state[OPEN_TASKS].put(task.task, task)
    edit.log("task.added", f"{edit.caller.name} added the task {task.task}", task=task.task)
    return {"task": task}


def proposal(task: Task) -> Question:
    """A yes is to these very words."""
    return Question(
        TASK,
        f"May an agent do the task {task.task}, which another has proposed?",
        {"task": task.task, "text": task.text},
        impact="Yes: `brain run` may start an agent with this prompt. No: it is never started.",
        excerpt=task.text,
    )


@rule("task-take")
def take(edit: LedgerEdit, names: Sequence[str], work: Tip, session: str = "") -> Json:
    """The first of those that can be taken; with none named, the oldest that can.

    `brain run` names the `session` that it will start.
    """
    backlog = Backlog(edit.state)
    wanted = list(map(backlog.find, names)) or backlog.open_tasks()
    if not (task := next((t for t in wanted if backlog.standing(t).state == OPEN), None)):
        if len(names) == 1:
            why = backlog.standing(wanted[0]).why
            raise Refused(
                NO_TASK, f"{wanted[0].task} cannot be taken: {why}", "See `brain task list`."
            )
        raise Refused(
            NO_TASK, "no task can be taken now", "`brain task list` says what each awaits."
        )
    for earlier in (each for each in edit.works.values() if task.task in each.tasks):
        left = {name: start for name, start in earlier.tasks.items() if name != task.task}
        edit.works.put(earlier.key, earlier._replace(tasks=left))
    own = move(edit, work, session or open_session(edit).id)
    own = own._replace(tasks={**own.tasks, task.task: own.tip}, is_run=bool(session))
    own = own._replace(is_cancelled=False)
    edit.works.put(
        own.key, own._replace(active_at=edit.now, earlier=own.earlier if own.tip else ())
    )
    edit.log("task.taken", f"{own.branch} took the task {task.task}", task=task.task)
    return {"task": task}


@rule("task-arrive")
def arrive(edit: LedgerEdit) -> Json:
    """An agent is started in a worktree, which did not exist when its task was taken."""
    session = open_session(edit)
    for work in (each for each in edit.works.values() if each.session == session.id and each.tasks):
        edit.works.put(work.key, work._replace(worktree=session.worktree, is_deserted=False))
    return {}


@rule("task-cancel")
def cancel(edit: LedgerEdit, name: str, ending: str = CANCELLED) -> Json:
    """A human may also end it as done, which lets those after it start."""
    backlog = Backlog(edit.state)
    if (task := backlog.find(name)).ending:
        raise Refused("task-ended", f"the task {task.task} is {task.ending}", "Nothing is needed.")
    if work := backlog.standing(task).work:
        left = {each: start for each, start in work.tasks.items() if each != task.task}
        work = work._replace(tasks=left, waits=work.waits if left else ())
        edit.works.put(work.key, work._replace(is_cancelled=work.is_run and not left))
        for claim in edit.claims_of(work.session) if work.is_run and not left else ():
            if claim.access != SHARED:  # lines would only be read from its worktree again
                edit.remove(claim)
        for decision in edit.state[OPEN_DECISIONS].values() if work.is_run and not left else ():
            if set(decision.askers) == {work.session}:
                decision_rules.close(edit.transaction, decision, WITHDRAWN)
        edit.signal("INFO", work.session, f"Your task {task.task} is {ending}. Stop work on it.")
    end_task(edit, task.task, ending, work)
    later = [each.task for each in backlog.open_tasks() if task.task in each.after]
    branch = work.branch if work and (work.tip or work.is_dirty) else ""
    return {"task": task.task, "branch": branch, "stranded": later * (ending == CANCELLED)}


@rule("task-ask")
def ask_for_more(edit: LedgerEdit, name: str, session: str, starts: int, why: str) -> Json:
    """As its own session, so that its work is seen to wait for the answer."""
    question = Question(
        TASK,
        f"Go on with the task {name}, which is unfinished after {starts} starts?",
        {"task": name, "starts": starts},
        f"The task is {quoted(Backlog(edit.state).find(name).text)}. Last time, {why}.",
        "Yes: its agent is resumed again, and told your note. No: it is left as it is. If you "
        "finish it yourself, `brain land` its branch. If it needs no change, run "
        f"`brain task close {shell_words(name)}`.",
    )
    return {"id": decision_rules.ask(edit.transaction, question, session).id}
