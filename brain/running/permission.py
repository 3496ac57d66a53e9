"""Which tasks a runner may take. It runs their text as a prompt, and anyone may write them."""

import re

from brain.claims.rules.tasks import proposal
from brain.claims.tasks import Task
from brain.decisions.approvals import counts
from brain.decisions.model import CLOSED_DECISIONS, YES
from brain.ledger.state import State
from brain.signatures.trust import TASKS
from brain.workspace import jobs
from brain.workspace.workspace import Workspace


def why_not(workspace: Workspace, state: State, task: Task, *, is_shared: bool) -> str:
    """Empty if it may."""
    added, signers = jobs.how_added(workspace.repo, task), workspace.signers
    if not (added or is_shared):
        return "it was not added in this clone; `brain run --shared` takes such tasks"
    if not re.fullmatch(r"[\w-]{1,40}", task.task, re.ASCII):
        return "its id is none that `brain task add` makes"
    if task.question or added == jobs.BY_AN_AGENT:
        answer = state[CLOSED_DECISIONS].get(task.question)
        is_to_this = answer and (answer.answer, answer.about) == (YES, proposal(task).about)
        return "" if answer and is_to_this and counts(answer, signers) else "it needs a human's yes"
    if added or not signers or signers.vouch_for(TASKS, task.statement, task.signature):
        return ""
    return "it is not signed by a listed key"
