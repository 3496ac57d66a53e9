"""How a branch stands to its copy on the remote, to which reviewers and the forge may add."""

from typing import NamedTuple

from brain.core.text import shell_words
from brain.git import graph
from brain.landing.candidates import Builder, Rejection
from brain.landing.merging import tree_of, with_squashed_history
from brain.landing.submissions import Submission
from brain.work.landing import contains
from brain.workspace.workspace import Workspace


class RemoteBranch(NamedTuple):
    name: str
    tip: str = ""
    without_updates: str = ""
    """Its tip before the last merges of the target, as far as those add nothing else."""
    has_more: bool = False
    """It has commits that were never this branch's."""
    is_related: bool = False

    def refusal(self, workspace: Workspace, branch: Submission) -> Rejection:
        theirs = f"{workspace.upstream.remote_name}/{self.name}"
        step = f"In its worktree, run `brain catch-up {shell_words(theirs)}`, and land it again."
        if not self.is_related:
            step = "That is other work. Give this branch another name, with `git branch -m`."
        return Rejection(branch, "branch-behind", f"{theirs} has commits that it lacks", step)


def remote_branch_of(workspace: Workspace, builder: Builder, branch: Submission) -> RemoteBranch:
    repo, name = workspace.repo, branch.work.remote_branch
    if workspace.upstream.is_landing_branch(name):
        return RemoteBranch(f"landing/{branch.tip[:10]}")
    if not (tip := workspace.upstream.tip_of(name)):
        return RemoteBranch(name)
    own = tip
    while own != branch.tip and (before := _before_an_update(workspace, builder, branch, own)):
        own = before
    had = graph.revisions(repo, "-g", f"refs/heads/{branch.name}") if branch.is_local else []
    is_known = own in (branch.tip, *had) or any(
        contains(repo, each, [own]) for each in (branch.tip, builder.base)
    )
    shared = graph.merge_base(repo, own, branch.tip)
    is_related = workspace.upstream.is_tracked_by(name) or bool(
        shared and not graph.is_ancestor(repo, shared, builder.base)
    )
    return RemoteBranch(name, tip, own, not is_known, is_related)


def _before_an_update(workspace: Workspace, builder: Builder, branch: Submission, tip: str) -> str:
    repo = workspace.repo
    parents = graph.revisions(repo, "--no-walk=unsorted", f"{tip}^@")
    if len(parents) != 2 or not graph.is_ancestor(repo, parents[1], builder.base):
        return ""
    history = with_squashed_history(repo, parents[1], branch._replace(tip=parents[0]))
    return (
        parents[0] if builder.merger.merge(history, parents[0]).tree == tree_of(repo, tip) else ""
    )
