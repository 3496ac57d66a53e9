"""Before a hook stops someone: making sure of what is in the way, and logging for a trial."""

from collections.abc import Sequence

from brain.coordination import background
from brain.core.findings import Finding
from brain.gate.check import Verdict, check, context_for
from brain.gate.context import CheckContext
from brain.git.adding import is_tracked
from brain.work import looking, notes, worktrees
from brain.workspace.workspace import Workspace

_MOST_LOGGED = 20


def judge(
    workspace: Workspace, context: CheckContext, step: str = ""
) -> tuple[CheckContext, Verdict]:
    """An idle neighbour may have undone its edit, or be gone. The caller holds `notes.locked`."""
    verdict = check(context)
    if any(each.claim.clone == context.clone for each in verdict.crossings):
        from brain.claims.rules import reducer  # with all that writes the ledger
        from brain.coordination import syncing
        from brain.work import untracked

        outage = workspace.ledger.outage
        workspace.stay_offline()
        holders = {each.claim.worktree for each in verdict.crossings}
        others = notes.of_others(workspace.repo)
        looking.look_at_others(workspace, (n for n in others if worktrees.id_of(n[0]) in holders))
        progress, abandoned = syncing.observations(workspace)
        if progress or abandoned:
            workspace.write_later(reducer.sync.call(), progress=progress, abandoned=abandoned)
        untracked.sweep(workspace)
        workspace.ledger.outage = outage
        verdict = check(
            context := context_for(workspace, context.proposal, workspace.ledger.read())
        )
    log_unenforced(workspace, step, verdict.unenforced if step else ())
    return context, verdict


def log_unenforced(workspace: Workspace, step: str, findings: Sequence[Finding]) -> None:
    """Under `claims.enforce: false`. The name of an untracked file stays in the clone."""
    if step == "edit":
        findings = [each for each in findings if is_tracked(workspace.repo, each.path or "")]
    if findings:
        from brain.claims.rules import reducer  # with all that writes the ledger

        bare = [finding._replace(hint="") for finding in findings]
        workspace.write_later(reducer.would_stop.call(step, bare[:_MOST_LOGGED]))
        background.start_sender(workspace.repo, has_news=True)
