"""The commits that a check is about. What is missing is fetched or reported, never passed."""

import contextlib

from brain.core import files
from brain.core.errors import BadInput, CannotEvaluate
from brain.git import graph, merges
from brain.git.repository import Repository
from brain.ledger.lock import locked
from brain.workspace.workspace import Workspace


def find_commit(workspace: Workspace, typed: str) -> str:
    """A ref of this clone; failing that, a branch or a commit id of the remote."""
    repo, name = workspace.repo, workspace.upstream.remote_name
    found = repo.objects.commit(typed) or repo.objects.commit(f"refs/remotes/{name}/{typed}")
    if not found and (remote := workspace.upstream.remote()):
        branch = branch_name(typed, name)
        with locked(repo):
            remote.fetch_commits([typed])
            found = repo.objects.commit(typed)
            if not found and not repo.git.attempt("check-ref-format", f"refs/heads/{branch}").code:
                found = remote.fetch(branch)
    if not found:
        hint = "Check the name. For a fork's branch, fetch it first, or give its full commit id."
        raise BadInput("unknown-ref", f"neither this clone nor its remote has {typed}", hint)
    return found


def branch_name(typed: str, remote: str | None) -> str:
    """As the remote calls it."""
    branch = typed.removeprefix("refs/").removeprefix("heads/").removeprefix("remotes/")
    return branch.removeprefix(f"{remote}/")


def complete(workspace: Workspace, base: str, head: str) -> None:
    repo, remote = workspace.repo, workspace.upstream.remote()
    if remote and not _is_whole(repo, base, head):
        with contextlib.suppress(CannotEvaluate), locked(repo):
            remote.unshallow([base, head], workspace.upstream.branch)
    if not _is_whole(repo, base, head):
        raise CannotEvaluate(
            "history-missing",
            "this shallow clone lacks commits between the base and the head, and cannot fetch them",
            "Run `git fetch --unshallow`; in a workflow, check out with `fetch-depth: 0`.",
        )


def without_trial_merge(repo: Repository, base: str, head: str) -> str:
    """GitHub checks out its own merge of a pull request. Approvals are of the request's head."""
    (commit,) = graph.describe(repo, [head])
    if len(commit.parents) != 2 or commit.session or commit.mission:
        return head
    if not graph.is_ancestor(repo, commit.parents[0], base):
        return head
    made = merges.merge(repo, *commit.parents)
    is_untouched = not made.conflicts and repo.objects.tree(made.tree) == repo.objects.tree(head)
    return commit.parents[1] if is_untouched else head


def _is_whole(repo: Repository, base: str, head: str) -> bool:
    cut = set(files.read_line(f"{repo.common_dir}/shallow").split())
    if not cut:
        return True
    is_joined = graph.merge_base(repo, base, head) is not None
    return is_joined and cut.isdisjoint(graph.revisions(repo, head, f"^{base}"))
