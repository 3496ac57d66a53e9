"""The team's branches, learnt from the remote with no lock taken and no ref written."""

import json
from typing import NamedTuple

from brain.claims.model import SESSIONS
from brain.claims.work import WORK
from brain.core import files
from brain.git import graph
from brain.git.network.remote import Remote
from brain.ledger.lock import locked
from brain.workspace.workspace import Workspace

_LISTING = "remote-heads"
_TRUSTED_FOR = 60.0
_FIRST_DEEPENING = 256


class BranchTip(NamedTuple):
    name: str
    tip: str
    clone: str = ""
    """Set if the branch is only in this clone."""
    sessions: frozenset[str] = frozenset()
    """The live ones that work on it, where that was asked."""

    @property
    def is_pushed(self) -> bool:
        return not self.clone


def learn_branches(workspace: Workspace, remote: Remote) -> dict[str, str]:
    """A shallow clone was made to go without other branches' history."""
    repo, heads = workspace.repo, remote.heads()
    own = (workspace.policy.ledger_branch, workspace.upstream.branch)
    remote.fetch_commits(tip for name, tip in heads.items() if name in own or not repo.is_shallow())
    files.write_atomically(repo.clone_file(_LISTING), json.dumps(heads).encode())
    return heads


def team_branches(workspace: Workspace) -> list[BranchTip]:
    """The remote's as last seen, then this clone's own that are not among those."""
    repo, remote = workspace.repo, workspace.upstream.remote_name
    file = repo.clone_file(_LISTING)
    pushed = set(json.loads(files.read_bytes(file) or b"{}").items())
    if remote and files.age(file) > _TRUSTED_FOR:
        pushed |= repo.branches_under(f"refs/remotes/{remote}/").items()
    local = repo.branches_under("refs/heads/").items() - pushed
    return [
        BranchTip(name, tip, "" if is_pushed or not remote else workspace.identity.clone)
        for group, is_pushed in ((pushed, True), (local, False))
        for name, tip in sorted(group)
        if name != workspace.policy.ledger_branch and repo.objects.commit(tip)
    ]


def branches_at_work(workspace: Workspace) -> list[BranchTip]:
    """For the supervisor: it fetches every branch, and returns those of live sessions."""
    repo, remote, state = workspace.repo, workspace.upstream.remote(), workspace.ledger.read()
    live, clone = dict(state[SESSIONS].items()), workspace.identity.clone
    owners: dict[str, set[str]] = {}
    named = [(session.branch, session.id) for session in live.values()]
    for branch, session in [*named, *((w.branch, w.session) for w in state[WORK].values())]:
        if session in live and branch not in ("", workspace.upstream.branch):
            owners.setdefault(branch, set()).add(session)
    heads = workspace.upstream.heads = remote.heads() if remote else {}
    if remote:
        tips = {tip for name, tip in heads.items() if name != workspace.policy.ledger_branch}
        tips |= {work.tip for work in state[WORK].values() if work.tip}
        with locked(repo):
            remote.fetch_commits(tips.intersection(heads.values()))
            remote.fetch_commits(tips.difference(heads.values()))
            _deepen(workspace, remote, tips)
    branches = []
    for name, sessions in sorted(owners.items()):
        # What is pushed comes first, so that every supervisor reaches the same verdict.
        is_here = any(live[each].clone == clone for each in sessions)
        if tip := repo.objects.commit(heads.get(name) or f"refs/heads/{name}" * is_here):
            branches.append(
                BranchTip(name, tip, "" if name in heads else clone, frozenset(sessions))
            )
    return branches


def _deepen(workspace: Workspace, remote: Remote, tips: set[str]) -> None:
    repo, default = workspace.repo, workspace.upstream.tip()
    for commits in (_FIRST_DEEPENING, None):
        present = filter(None, map(repo.objects.commit, tips))
        if not (default and repo.is_shallow()) or all(
            graph.merge_base(repo, default, t) for t in present
        ):
            return
        remote.deepen(workspace.upstream.branch, commits)
