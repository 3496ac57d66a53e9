"""The gate for a pull request. The head is only data: its code, policy and signers go unused."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from brain.claims.work import ABANDONED_WORK, WORK
from brain.config import policy_files
from brain.config.in_force import trusted_policy
from brain.config.policy import DEFAULT_MODE, Policy
from brain.core.changes import Change
from brain.core.findings import ERROR, Finding, has_error
from brain.gate import history
from brain.gate.check import check, context_for
from brain.gate.context import CheckContext
from brain.gate.proposal import Branch
from brain.git.repository import Repository
from brain.guardian.evaluator import Evaluation
from brain.ledger.lock import locked
from brain.signatures.signers import pinned_signers, signers_in_commit
from brain.work.fetching import fetch_work
from brain.workspace.workspace import Workspace


class Approval(NamedTuple):
    changes: frozenset[Change] = frozenset()
    findings: Sequence[Finding] = ()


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
    reviews: Callable[[Branch, Policy], Approval] = lambda branch, policy: Approval(),
) -> PullRequestVerdict:
    """`reviews` is only asked where they could change the verdict."""
    repo = workspace.repo
    history.complete(workspace, base, head)
    tip = history.without_trial_merge(repo, base, head)
    branch = Branch(repo, tip, base, name if name and tip == head else tip, lands=True)
    context = as_the_check_sees_it(workspace, branch)._replace(
        is_pull_request=True, missions=missions
    )
    verdict, approval = check(context), Approval()
    if context.policy.approvers and has_error(verdict.findings):
        approval = reviews(branch, context.policy)
        verdict = (
            check(context._replace(reviewed=approval.changes)) if approval.changes else verdict
        )
    findings = [*verdict.findings, *approval.findings]
    return PullRequestVerdict(branch, findings, verdict.evaluations, verdict.scenarios)


def as_the_check_sees_it(workspace: Workspace, branch: Branch) -> CheckContext:
    """As nobody's own session, so that the verdict is the same wherever it is reached."""
    _fetch_holders_work(workspace, branch)
    return _as_nobody(workspace, branch)


def foresee_errors(workspace: Workspace, branch: Branch) -> list[Finding]:
    """What the check would say by what this clone knows, before any review."""
    verdict = check(_as_nobody(workspace, branch)._replace(is_pull_request=True))
    return [finding for finding in verdict.findings if finding.severity == ERROR]


def _as_nobody(workspace: Workspace, branch: Branch) -> CheckContext:
    context = context_for(workspace, branch, workspace.ledger.read())
    return context._replace(session="", worktree="", unlabelled_mode=lambda: DEFAULT_MODE)


def _fetch_holders_work(workspace: Workspace, branch: Branch) -> None:
    """Only with those commits at hand is a squash of it recognised, or a reviewer's addition."""
    state, labels = workspace.ledger.read(), {commit.session for commit in branch.commits}
    works = [work for work in state[ABANDONED_WORK].values() if work.session in labels]
    if workspace.upstream.heads is None:  # or this process has fetched them already
        works += [work for work in state[WORK].values() if work.tip]
    if works and workspace.upstream.remote():
        with locked(workspace.repo):
            fetch_work(workspace, works)  # a checkout's own refs could be a fork's
