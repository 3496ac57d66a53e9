"""What follows a commit. It is too late to refuse, so this only records and tells."""

from brain.claims.rules import lifecycle
from brain.core import clock, files
from brain.core.findings import Finding
from brain.gate.commit import FOLLOW_UP, MERGE, workspace_at_head
from brain.gate.post_merge import audit_arrivals
from brain.git.repository import Repository
from brain.work import notes
from brain.work.following import Follower


def after_commit(repo: Repository) -> tuple[list[Finding], bool]:
    """The findings, and whether there is something for the background to do."""
    note = files.read_bytes(repo.worktree_file(FOLLOW_UP))
    if not note:
        return [], False
    files.remove(repo.worktree_file(FOLLOW_UP))
    workspace, now = workspace_at_head(repo), clock.now()
    follower = Follower(workspace)
    claims, progress = follower.claims, follower.report_own()
    findings = []
    # A merge that conflicted or was squashed ends in a commit, and post-merge never sees it.
    if note == MERGE:
        progress += follower.observe(follower.works)
        findings = audit_arrivals(workspace, repo.objects.commit("HEAD^"), staged=False)
    session = workspace.identity.session
    due = any(claim.session == session and claim.is_due_for_renewal(now) for claim in claims)
    if progress or due:
        workspace.write_later(lifecycle.renew.call(only_due=True), progress=progress)
    return findings, bool(progress or due) or notes.load(repo).is_sharing
