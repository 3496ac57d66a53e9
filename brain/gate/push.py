"""The gate at push time: each branch's net change, against fresh claims."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain.claims.model import SESSIONS
from brain.claims.rules import reducer
from brain.claims.work import WORK, WorkNews
from brain.config import policy_files
from brain.config.in_force import trusted_policy
from brain.coordination import syncing
from brain.core import clock, files
from brain.core.errors import BrainError, Denied
from brain.core.findings import WARNING, Finding, has_error
from brain.core.records import EMPTY
from brain.gate.check import Verdict, check, context_for
from brain.gate.commit import workspace_at_head
from brain.gate.proposal import Branch
from brain.gate.second_look import log_unenforced
from brain.git import graph
from brain.git.repository import Repository
from brain.work import notes
from brain.work.following import Follower
from brain.workspace.workspace import Workspace

JUDGED = "landing/judged"
"""A file that names the commit which `brain land` is pushing. The check has judged its branches."""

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


def check_push(repo: Repository, refs: Sequence[PushedRef], remote: str) -> list[Finding]:
    """`remote` is a name, or a URL."""
    judged = files.read_line(repo.clone_file(JUDGED))
    if refs and all(ref.local_id == judged for ref in refs):
        return []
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
        # The ledger must have seen a branch on the remote to know later that it was deleted.
        deleted = {ref.remote_name.removeprefix("refs/heads/") for ref in refs}
        with contextlib.suppress(BrainError):
            unseen = (work for work in workspace.ledger.read()[WORK].values() if not work.seen)
            if any(work.remote_branch in deleted for work in unseen):
                _sync(workspace)
        return findings
    upstream = workspace.upstream
    urls = (repo.setting(f"remote.{upstream.remote_name}.{key}") for key in ("url", "pushurl"))
    is_shared_remote = remote in (upstream.remote_name, *filter(None, urls))
    branches = {
        name: tip
        for ref, tip in pushed
        if is_shared_remote
        and (name := ref.remote_name.removeprefix("refs/heads/")) != ref.remote_name
    }
    if notes.load(repo).is_followed(clock.now()):
        syncing.record_new_work(workspace)
        _note_branches(workspace, branches)  # so that one push of the ledger carries both
    findings += _sync(workspace)
    workspace.fetch_default_branch()
    head = repo.head()
    own = [ref for ref, tip in pushed if head and graph.is_ancestor(repo, tip, head)]
    progress = Follower(workspace).report_own()
    _record(workspace, progress, _new_branch(workspace, own[0]) if own else "", branches)
    for ref, tip in pushed:
        lands = ref.remote_name == f"refs/heads/{workspace.upstream.branch}"
        name = ref.local_name.removeprefix("refs/heads/")
        releases = () if lands else upstream.landing_tips()
        proposal = Branch(repo, tip, upstream.tip(), name, lands=lands, releases=releases)
        to = ref.remote_name.removeprefix("refs/heads/")
        is_branch = to != ref.remote_name
        findings += _judge(workspace, proposal, to if to in branches else "", is_branch=is_branch)
        if lands and not has_error(findings):
            _record(workspace, Follower(workspace).squashes_in(tip))
    return list(dict.fromkeys(findings))


def _judge(workspace: Workspace, branch: Branch, to: str, *, is_branch: bool) -> list[Finding]:
    def judge() -> Verdict:
        return check(context_for(workspace, branch, workspace.ledger.read())._replace(pushed_to=to))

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


def _new_branch(workspace: Workspace, ref: PushedRef) -> str:
    """Where the supervisor can find this session's work, if that is news."""
    session = workspace.ledger.read()[SESSIONS].get(workspace.identity.session)
    if session is None or not ref.remote_name.startswith("refs/heads/"):
        return ""
    branch = ref.remote_name.removeprefix("refs/heads/")
    return "" if branch in (session.branch, workspace.upstream.branch) else branch


def _record(
    workspace: Workspace,
    progress: list[WorkNews],
    session_branch: str = "",
    branches: Mapping[str, str] = EMPTY,
) -> None:
    if has_news := bool(progress or session_branch):
        workspace.write_later(reducer.sync.call(session_branch), progress=progress)
    if _note_branches(workspace, branches) or has_news:
        _sync(workspace)


def _note_branches(workspace: Workspace, branches: Mapping[str, str]) -> bool:
    """Which of the remote's branches the work goes to. Returns whether that is news."""
    follower = Follower(workspace)
    progress = [
        report
        for name, tip in branches.items()
        if not workspace.upstream.is_landing_branch(name)
        for report in follower.pushes(name, tip)
    ]
    if progress:
        workspace.write_later(reducer.sync.call(), progress=progress)
    return bool(progress)
