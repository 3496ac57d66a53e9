"""Moving a branch to a commit that has been tested, and finding out whether that has happened."""

from brain.core import files
from brain.core.errors import BrainError, CannotEvaluate, Denied, Unreachable
from brain.core.text import shell_words
from brain.gate.push import JUDGED
from brain.git import graph
from brain.git.network.errors import LostRace
from brain.git.network.remote import Remote
from brain.git.process import Git, detached_environment
from brain.git.repository import Repository
from brain.ledger.lock import locked
from brain.workspace.workspace import Workspace

_TRIES = 3
_THROUGH_A_PULL_REQUEST = (
    "If it is protected, set `landing.via: pull-request` in the policy, and merge that change "
    "through a pull request."
)


def move_target(workspace: Workspace, target: str, base: str, commit: str) -> bool:
    """False if the target is no longer at `base`. A push's answer can be lost, so it is read."""
    repo = workspace.repo
    if not (remote := workspace.upstream.remote()):
        return _move_local(repo, target, base, commit)
    failure: BrainError | None = None
    for tries in range(_TRIES + 1):
        present = _fetched(repo, remote, target, was_pushed=bool(tries))
        if present and graph.is_ancestor(repo, commit, present):
            return True
        if present != base:
            return False
        if failure and (tries == _TRIES or not isinstance(failure, Unreachable)):
            break
        try:
            push(repo, remote, target, commit)
            return True
        except Denied as error:
            message = f"{target} did not take the push, since {error}"
            failure = Denied("push-refused", message, _THROUGH_A_PULL_REQUEST)
        except Unreachable as error:
            failure = error
    assert failure
    raise failure


def push(repo: Repository, remote: Remote, branch: str, commit: str, replacing: str = "") -> None:
    files.write_atomically(note := repo.clone_file(JUDGED), commit.encode())
    try:
        remote.push(branch, commit, replacing=replacing)
    except LostRace as race:
        message = f"the remote could not move {branch}: {race}"
        raise Unreachable("push-failed", message, "Run `brain land` again.") from None
    finally:
        files.remove(note)


def _fetched(repo: Repository, remote: Remote, target: str, *, was_pushed: bool) -> str | None:
    try:
        with locked(repo):
            return remote.fetch(target)
    except Unreachable as error:
        outcome = "The push may have arrived." if was_pushed else "Nothing was pushed."
        hint = f"{outcome} Check the connection, then run `brain land` again: nothing lands twice."
        raise Unreachable(error.finding.code, error.finding.message, hint) from None


def _move_local(repo: Repository, target: str, base: str, commit: str) -> bool:
    """With no remote, a checkout of the target must follow, or it would seem to undo the work."""
    ref = f"refs/heads/{target}"
    if repo.objects.commit(ref) != base:
        return False
    if not (folder := repo.git("for-each-ref", "--format=%(worktreepath)", ref).text):
        repo.write_refs("update-ref", "-m", "brain land", ref, commit, base)
        return True
    checkout, env = Git(folder, detached_environment()), repo.without_hooks()
    options = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
    moved = checkout.attempt("merge", *options, env=checkout.configured_with(env))
    if moved.code and repo.objects.commit(ref) == base:
        message = (
            f"{target} is checked out, and git cannot update it: {' '.join(moved.err.split())}"
        )
        hint = f"Run `git -C {shell_words(folder)} switch --detach`, and land again."
        raise CannotEvaluate("target-checked-out", message, hint)
    return not moved.code
