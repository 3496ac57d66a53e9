"""The gate at commit time. Nothing here waits for the network or for a lock."""

import os
from typing import TYPE_CHECKING

from brain.claims.model import DETACHED, HELD, WRITE, Claim
from brain.claims.workspace import Workspace
from brain.core import files
from brain.core.findings import WARNING, Finding, has_error
from brain.gate.case import Case
from brain.gate.checker import check, open_case
from brain.gate.proposal import StagedCommit
from brain.git import policies
from brain.git.repository import Repository
from brain.git.upstream import with_landed_ledger

if TYPE_CHECKING:
    from brain.guardian.summary import Lexicon

FOLLOW_UP = "follow-up"
"""A file that tells post-commit it has work to do. Without it, that hook starts no Python."""


_CLAIMS_NOT_FETCHED = Finding(
    "claims-not-fetched",
    WARNING,
    "this partial clone has not downloaded the newest claims, so the last that it has were used",
    "`brain sync` downloads them, and so does a push.",
)


def workspace_at_head(repo: Repository) -> Workspace:
    head = repo.head()
    workspace = Workspace(repo, policies.policy_or_defaults(repo, head))
    if all(policies.is_same_in(repo, head, tip) for tip in workspace.upstream.known_tips()):
        return workspace  # as nearly always, and without the process that asking would start
    return Workspace(repo, with_landed_ledger(repo, workspace.policy))


def check_commit(repo: Repository, lexicon: "Lexicon") -> list[Finding]:
    workspace = workspace_at_head(repo)
    upstream, branch = workspace.upstream, repo.branch()
    proposal = StagedCommit(
        repo,
        workspace.identity.session,
        upstream.tip_seen_by_user(),
        lands=branch == upstream.branch,
    )
    case = open_case(workspace, proposal, workspace.ledger.read(), lexicon)
    findings = check(case)
    if workspace.ledger.tips.is_behind_a_partial_fetch():
        findings.append(_CLAIMS_NOT_FETCHED)
    if not has_error(findings):
        is_merge = bool(proposal.merge_heads) or os.path.exists(f"{repo.git_dir}/SQUASH_MSG")
        # With no remote, a commit on the default branch has landed already.
        unlanded_on = None if proposal.lands and not upstream.remote_name else branch or DETACHED
        own = case.claims.of_session(case.session)
        if is_merge or any(_has_news(case, claim, unlanded_on) for claim in own):
            files.write_atomically(repo.worktree_file(FOLLOW_UP), b"merge" if is_merge else b"")
    return findings


def _has_news(case: Case, claim: Claim, unlanded_on: str | None) -> bool:
    """Renewal is due, or this is the claim's first commit on the branch."""
    if claim.is_due_for_renewal(case.now):
        return True
    if not unlanded_on or claim.state != HELD or claim.access != WRITE:
        return False
    if any((work.clone, work.branch) == (claim.clone, unlanded_on) for work in claim.work):
        return False
    area = claim.area
    return any(area.covers(change.path) for change in case.proposal.changes)
