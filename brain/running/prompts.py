"""What an agent is told as it is started. It begins with our words, so it is never an option."""

from collections.abc import Sequence

from brain.agents import going_on
from brain.claims.teamwork import ASKED_AT, HANDED_BACK, SIGNALS, Signal
from brain.commands.context import entries_markdown
from brain.context import bundles
from brain.context.entries import TRUSTED
from brain.context.finding import EntrySearch
from brain.context.nodes import Node
from brain.context.work_tree import WorkTreeEntries
from brain.coordination.inbox import as_signed, in_full, oldest_first
from brain.core.text import listed
from brain.gate.waiting import own_work
from brain.work import notes
from brain.workspace.workspace import Workspace

_HOW_TO_WORK = """\
Work only in this folder, on the branch that is checked out, and commit all that you change. To have
it landed, just finish. If an edit is denied, do the rest, commit it, and finish; you are resumed
when you can go on. To ask a human, run `brain ask` with your question and an `--option` for each
answer, and finish. Do that too if the task needs no change."""
_MOST_BYTES = 96 * 1024
"""Linux refuses an argument of over 128 KiB."""


def for_a_task(workspace: Workspace, name: str, text: str) -> str:
    node = Node(name, text, budget=min(workspace.policy.bundle_budget, _MOST_BYTES))
    (bundle,) = bundles.distribute([node], EntrySearch(WorkTreeEntries(workspace)).for_node, 0)
    trusted = [entry for entry in bundle.role_specific if entry.status == TRUSTED]
    knowledge = entries_markdown("What this project has recorded", trusted)
    return "\n\n".join([f"Your task is {name}:", text, _HOW_TO_WORK, *knowledge])


def news_for(workspace: Workspace) -> list[Signal]:
    """Its answers, even if it has had them before: that agent may have crashed."""
    state, caller = workspace.ledger.read(), workspace.caller()
    work = own_work(workspace, state)
    failed = work.key if work and work.handed_back.reason else None
    signals = [
        signal
        for signal in state[SIGNALS].values()
        if (ASKED_AT in signal.details and signal.to == caller.session)
        or (failed and signal.details.get(HANDED_BACK) == failed)
    ]
    return [as_signed(each, state, workspace.fresh_signers) for each in oldest_first(signals)[-5:]]


def for_a_resume(workspace: Workspace, signals: Sequence[Signal], trouble: str) -> list[str]:
    """What has changed, and what is left."""
    work, lines = own_work(workspace, workspace.ledger.read()), []
    if trouble:
        lines.append(f"Last time, {trouble}.")
    if work and work.handed_back.reason and not any(HANDED_BACK in s.details for s in signals):
        lines.append(f"Your branch was handed back, since {work.handed_back.reason}.")
    lines += going_on.what_is_left(workspace)
    if uncommitted := notes.load(workspace.repo).uncommitted:
        lines.append(
            f"You have uncommitted changes in {listed(uncommitted, 20)}. Commit or undo them."
        )
    elif not (work and (work.has_committed or work.waits)):
        lines.append("You have committed nothing yet.")
    if signals:
        lines.append("Lines after > are information from git-brain's ledger:")
    return [*lines, *(line for signal in signals for line in in_full(signal))]
