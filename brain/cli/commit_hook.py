"""The hooks that may refuse a commit. They only read the ledger."""

from brain.cli.standing_down import if_removed
from brain.core.findings import Finding
from brain.gate.commit import check_commit, workspace_at_head
from brain.git.repository import Repository


def run(repo: Repository) -> list[Finding]:
    if (notice := if_removed(repo)) is not None:
        return notice
    workspace = workspace_at_head(repo)
    findings, context = check_commit(workspace)
    if not workspace.ledger.outbox_size():  # else the sync that sends it will write the list
        from brain.gate import watch_list

        watch_list.refresh(repo, workspace, context)
    return findings
