"""The gate at push time: each branch's net change, against fresh claims."""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims import syncing
from brain.claims.model import SESSIONS, Claim, live_claims
from brain.claims.survey import Survey
from brain.claims.teamwork import Progress
from brain.claims.workspace import Workspace
from brain.core import clock
from brain.core.errors import Denied
from brain.core.findings import WARNING, Finding, has_error
from brain.gate.checker import check, open_case
from brain.gate.committing import workspace_at_head
from brain.gate.proposal import Branch
from brain.git import graph, policies
from brain.git.repository import Repository
from brain.git.upstream import trusted_policy
from brain.guardian.summary import Lexicon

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


def check_push(repo: Repository, refs: Sequence[PushedRef], lexicon: Lexicon) -> list[Finding]:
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
    syncing.fetch_default_branch(workspace)
    head = repo.head()
    own = [ref for ref, tip in pushed if head and graph.is_ancestor(repo, tip, head)]
    progress = Survey(workspace).report_own(_claims(workspace))
    _record(workspace, progress, _new_branch(workspace, own[0]) if own else "")
    for ref, tip in pushed:
        lands = ref.remote_name == f"refs/heads/{workspace.upstream.branch}"
        name = ref.local_name.removeprefix("refs/heads/")
        proposal = Branch(repo, tip, workspace.upstream.tip(), name, lands=lands)
        findings += check(open_case(workspace, proposal, workspace.ledger.read(), lexicon))
        is_governed = policies.pack_tree(repo, proposal.judge)
        if is_governed and ref.remote_name.startswith("refs/heads/") and not has_error(findings):
            from brain.gate.guarding import guard_push

            findings += guard_push(workspace, proposal, lexicon)
        if lands and not has_error(findings):
            _record(workspace, Survey(workspace).squashes_in(tip, _claims(workspace)))
    return list(dict.fromkeys(findings))


def _sync(workspace: Workspace) -> list[Finding]:
    try:
        # This very push gives an empty remote its first branch.
        return [f for f in syncing.sync_if_reachable(workspace) if f.code != "remote-empty"]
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
        workspace.ledger.defer(workspace.operation("sync", progress=progress, pushed_branch=branch))
        _sync(workspace)
