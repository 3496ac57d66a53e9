"""The gate at push time: each branch's net change, against fresh claims."""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.model import SESSIONS, Claim, live_claims
from brain.claims.rules import reducer
from brain.claims.teamwork import Progress
from brain.config import policy_files
from brain.config.in_force import trusted_policy
from brain.coordination import syncing
from brain.coordination.work import WorkInspector
from brain.core import clock
from brain.core.errors import Denied
from brain.core.findings import WARNING, Finding, has_error
from brain.gate.check import Verdict, check, context_for
from brain.gate.commit import workspace_at_head
from brain.gate.proposal import Branch
from brain.gate.second_look import log_unenforced
from brain.git import graph
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_BY_HAND = Finding(
    "ledger-pushed",
    WARNING,
    "this push changes or deletes the ledger's branch, which only git-brain should write",
    "If that is a mistake, `brain doctor --repair` restores it.",
)


class PushedRef(NamedTuple):
    local_name: str
    local_id: str
    remote_name: str


def check_push(repo: Repository, refs: Sequence[PushedRef]) -> list[Finding]:
    workspace = Workspace(repo, trusted_policy(repo, workspace_at_head(repo).policy))
    ledger_ref = f"refs/heads/{workspace.policy.ledger_branch}"
    pushed = [
        (ref, tip)
        for ref in refs
        if ref.remote_name != ledger_ref
        and ref.remote_name.startswith(("refs/heads/", "refs/tags/", "refs/for/"))
        and (tip := repo.objects.commit(ref.local_id))
    ]
    findings = [_BY_HAND for ref in refs if ref.remote_name == ledger_ref]
    if not pushed:
        return findings
    findings += _sync(workspace)
    workspace.fetch_default_branch()
    head = repo.head()
    own = [ref for ref, tip in pushed if head and graph.is_ancestor(repo, tip, head)]
    progress = WorkInspector(workspace).report_own(_claims(workspace))
    _record(workspace, progress, _new_branch(workspace, own[0]) if own else "")
    for ref, tip in pushed:
        lands = ref.remote_name == f"refs/heads/{workspace.upstream.branch}"
        name = ref.local_name.removeprefix("refs/heads/")
        proposal = Branch(repo, tip, workspace.upstream.tip(), name, lands=lands)
        findings += _judge(workspace, proposal, is_branch=ref.remote_name.startswith("refs/heads/"))
        if lands and not has_error(findings):
            _record(workspace, WorkInspector(workspace).squashes_in(tip, _claims(workspace)))
    return list(dict.fromkeys(findings))


def _judge(workspace: Workspace, branch: Branch, *, is_branch: bool) -> list[Finding]:
    def judge() -> Verdict:
        return check(context_for(workspace, branch, workspace.ledger.read()))

    verdict, is_governed = judge(), policy_files.pack_tree(workspace.repo, branch.judge)
    log_unenforced(workspace, "push", verdict.unenforced)
    if has_error(verdict.of_change) or not (is_governed and is_branch):
        return verdict.of_change

    from brain.gate import reactions  # it loads the guardian

    opened = reactions.react_to_push(workspace, branch)
    if opened and branch.lands:  # a refusal names the card that has just been opened
        verdict = judge()
    findings = [*verdict.of_change, *opened, *verdict.of_missions]
    if branch.lands and not has_error(findings):
        findings += reactions.react_to_landing(workspace, branch)
    return findings


def _sync(workspace: Workspace) -> list[Finding]:
    try:
        # This very push gives an empty remote its first branch, and has its lines judged.
        said = syncing.sync_if_reachable(workspace)
        return [f for f in said if f.code not in ("remote-empty", "lines-conflict")]
    except Denied as error:
        # This push may go to another remote, or be able to prompt for a password as we cannot.
        return [error.finding._replace(severity=WARNING)]


def _claims(workspace: Workspace) -> list[Claim]:
    return live_claims(workspace.ledger.read(), clock.now())


def _new_branch(workspace: Workspace, ref: PushedRef) -> str:
    """Where the supervisor can find this session's work, if that is news."""
    session = workspace.ledger.read()[SESSIONS].get(workspace.identity.session)
    if session is None or not ref.remote_name.startswith("refs/heads/"):
        return ""
    branch = ref.remote_name.removeprefix("refs/heads/")
    return "" if branch in (session.branch, workspace.upstream.branch) else branch


def _record(workspace: Workspace, progress: list[Progress], branch: str = "") -> None:
    if progress or branch:
        workspace.write_later(reducer.sync.call(branch), progress=progress)
        _sync(workspace)
