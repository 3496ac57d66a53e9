"""Before a hook stops someone: making sure of a neighbour's lines, and logging for a trial."""

import contextlib
from collections.abc import Sequence

from brain.claims.rules import reducer
from brain.claims.wording import QUOTING
from brain.coordination import background
from brain.coordination.sharing import notes, recording
from brain.core.findings import Finding
from brain.gate.check import Verdict, check, context_for
from brain.gate.context import CheckContext
from brain.git.adding import is_tracked
from brain.workspace.workspace import Workspace

_MOST_LOGGED = 20


def at_commit(
    workspace: Workspace, context: CheckContext, verdict: Verdict
) -> tuple[CheckContext, Verdict]:
    with contextlib.suppress(OSError), notes.locked(workspace.repo):
        context, verdict = with_neighbours_up_to_date(workspace, context, verdict)
        log_unenforced(workspace, "commit", verdict.unenforced)
    return context, verdict


def with_neighbours_up_to_date(
    workspace: Workspace, context: CheckContext, verdict: Verdict
) -> tuple[CheckContext, Verdict]:
    """An idle agent of this clone may have undone its edit, or made it after its reservation."""
    contested = {f.path for f in verdict.findings if f.code == "lines-conflict"}
    neighbours = {
        claim.session
        for change in context.proposal.changes
        for claim in context.claims.covering(change.path)
        if claim.clone == context.clone and claim.session != context.session
        if change.path in contested
        or any(0 < each.until <= context.now for f in claim.footprints for each in f.lines)
    }
    if not (neighbours and recording.record_others(workspace, neighbours)):
        return context, verdict
    context = context_for(workspace, context.proposal, workspace.ledger.read())
    return context, check(context)


def log_unenforced(workspace: Workspace, step: str, findings: Sequence[Finding]) -> None:
    """Under `claims.enforce: false`. The name of an untracked file stays in the clone."""
    if step == "edit":
        findings = [each for each in findings if is_tracked(workspace.repo, each.path or "")]
    if findings:
        # A message may quote the holder's lines, and no file content goes into the ledger.
        bare = [f._replace(message=f.message.partition(QUOTING)[0], hint="") for f in findings]
        workspace.write_later(reducer.would_stop.call(step, bare[:_MOST_LOGGED]))
        background.start_sender(workspace.repo, has_news=True)
