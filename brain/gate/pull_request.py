"""The gate for a pull request. The head is only data: its code, policy and signers go unused."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.model import CLAIMS
from brain.config import policy_files
from brain.config.in_force import trusted_policy
from brain.config.policy import DEFAULT_MODE, Policy
from brain.core.errors import Denied, Unreachable
from brain.core.findings import Finding, has_error
from brain.gate import history
from brain.gate.check import check, context_for
from brain.gate.proposal import Branch
from brain.git.repository import Repository
from brain.guardian.evaluator import Evaluation
from brain.ledger.lock import locked
from brain.signatures.signers import pinned_signers, signers_in_commit
from brain.workspace.workspace import Workspace


class PullRequestVerdict(NamedTuple):
    branch: Branch
    findings: list[Finding]
    evaluations: Sequence[Evaluation]
    scenarios: int

    @property
    def passes(self) -> bool:
        return not has_error(self.findings)


def open_for_check(repo: Repository, typed_base: str) -> tuple[Workspace, str]:
    """With the base's commit. It reads the remote, and writes nothing there."""
    base = history.find_commit(Workspace(repo, trusted_policy(repo, Policy())), typed_base)
    workspace = Workspace(repo, trusted_policy(repo, policy_files.policy_or_defaults(repo, base)))
    workspace.ledger.fetch()
    workspace.fetch_default_branch()
    default = signers_in_commit(repo, workspace.upstream.tip(), workspace.upstream.branch)
    workspace.signers = pinned_signers(repo) or default or signers_in_commit(repo, base, "the base")
    return workspace, base


def check_pull_request(
    workspace: Workspace,
    base: str,
    head: str,
    *,
    name: str = "",
    missions: Sequence[str] = (),
) -> PullRequestVerdict:
    repo, state = workspace.repo, workspace.ledger.read()
    history.complete(workspace, base, head)
    tip = history.without_trial_merge(repo, base, head)
    branch = Branch(repo, tip, base, name if name and tip == head else tip, lands=True)
    _fetch_holders_work(workspace, branch)
    # Nobody's own session, so that the verdict is the same wherever it is reached.
    context = context_for(workspace, branch, state)
    context = context._replace(session="", worktree="", unlabelled_mode=lambda: DEFAULT_MODE)
    verdict = check(context._replace(is_pull_request=True, missions=missions))
    return PullRequestVerdict(branch, verdict.findings, verdict.evaluations, verdict.scenarios)


def _fetch_holders_work(workspace: Workspace, branch: Branch) -> None:
    """A squash of it can only be recognised with the commits at hand."""
    repo, claims = workspace.repo, workspace.ledger.read()[CLAIMS].values()
    absent = [c for c in claims if not all(repo.objects.commit(work.tip) for work in c.work)]
    crossed = [c for c in absent if any(map(c.area.covers, (x.path for x in branch.changes)))]
    if crossed and (remote := workspace.upstream.remote()):
        with contextlib.suppress(Unreachable, Denied), locked(repo):
            remote.fetch_commits(work.tip for claim in crossed for work in claim.work)
