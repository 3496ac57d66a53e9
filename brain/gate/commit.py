"""The gate at commit time. Nothing here waits for the network or for a lock."""

import contextlib
import os

from brain.claims.model import HELD, SHARED, WRITE, Claim
from brain.claims.work import DETACHED, branch_of
from brain.config import policy_files
from brain.config.in_force import with_landed_ledger
from brain.core import files
from brain.core.findings import WARNING, Finding, has_error
from brain.core.scopes.scope import ScopeIndex
from brain.gate.check import check, context_for
from brain.gate.context import CheckContext
from brain.gate.proposal import StagedCommit
from brain.git.repository import Repository
from brain.work import notes
from brain.workspace.attendance import agents_in
from brain.workspace.workspace import Workspace

FOLLOW_UP = "follow-up"
"""A file that tells post-commit what it has to do. Without it, that hook starts no Python."""
MERGE, RENEWAL, NEW_WORK = b"merge\n", b"renewal\n", b"work\n"

_CLAIMS_NOT_FETCHED = Finding(
    "claims-not-fetched",
    WARNING,
    "this partial clone has not downloaded the newest claims, so the last that it has were used",
    "`brain sync` downloads them, and so does a push.",
)


def workspace_at_head(repo: Repository) -> Workspace:
    head = repo.head()
    workspace = Workspace(repo, policy_files.policy_or_defaults(repo, head))
    if all(policy_files.is_same_in(repo, head, tip) for tip in workspace.upstream.known_tips()):
        return workspace  # as nearly always, and without the process that asking would start
    return Workspace(repo, with_landed_ledger(repo, workspace.policy))


def check_commit(workspace: Workspace) -> tuple[list[Finding], CheckContext | None]:
    """With what it has read of the ledger, unless it had to look a second time."""
    repo, upstream, branch = workspace.repo, workspace.upstream, workspace.repo.branch()
    proposal = StagedCommit(
        repo,
        workspace.identity.session,
        upstream.tip_seen_by_user(),
        lands=branch == upstream.branch,
    )
    context = context_for(workspace, proposal, workspace.ledger.read())
    verdict, paths = check(context), [change.path for change in proposal.changes]
    is_settled = not (
        verdict.crossings or verdict.unenforced or notes.outdated(repo, paths, context.now)
    )
    if not is_settled:
        from brain.gate import second_look, waiting  # with the rules that write the ledger
        from brain.work.looking import look_around

        repo.objects.look_again()
        with contextlib.suppress(OSError), notes.locked(repo):
            look_around(workspace, paths)
            context = context_for(workspace, proposal, workspace.ledger.read())
            context, verdict = second_look.judge(workspace, context, "commit")
            if agents_in(repo.git_dir):
                waiting.note_waits(workspace, verdict.crossings, verdict.findings)
    findings = verdict.findings
    if workspace.ledger.refs.is_behind_a_partial_fetch():
        findings.append(_CLAIMS_NOT_FETCHED)
    if not has_error(findings) and (follow_up := _follow_up(workspace, proposal, context)):
        files.write_atomically(repo.worktree_file(FOLLOW_UP), follow_up)
    return findings, context if is_settled else None


def awaits_work(claim: Claim, branch: str) -> bool:
    """Whether a commit in its scope would be the claim's first on the branch."""
    is_recorded = branch in map(branch_of, claim.works)
    return bool(branch) and (claim.state, claim.access) == (HELD, WRITE) and not is_recorded


def unlanded_branch(workspace: Workspace) -> str:
    """Empty where a commit has landed as it is made: on the default branch, with no remote."""
    branch, upstream = workspace.repo.branch(), workspace.upstream
    return "" if branch == upstream.branch and not upstream.remote_name else branch or DETACHED


def _follow_up(workspace: Workspace, proposal: StagedCommit, context: CheckContext) -> bytes:
    if proposal.merge_heads or os.path.exists(f"{workspace.repo.git_dir}/SQUASH_MSG"):
        return MERGE
    own, branch = context.claims.of_session(context.session), unlanded_branch(workspace)
    if any(claim.is_due_for_renewal(context.now) for claim in own):
        return RENEWAL
    if any(claim.access == SHARED for claim in own) or agents_in(workspace.repo.git_dir):
        return NEW_WORK
    awaiting = ScopeIndex((claim.area, claim) for claim in own if awaits_work(claim, branch))
    return NEW_WORK if any(awaiting.covering(change.path) for change in proposal.changes) else b""
