"""The hooks other than the commit's gate, as called by git or by the pre-commit framework."""

import os
import subprocess
import sys
from collections.abc import Callable

from brain.cli.standing_down import if_removed
from brain.commands.support import cut_off
from brain.coordination import background, sender, syncing
from brain.core import files
from brain.core.errors import BadInput, BrainError, CannotEvaluate
from brain.core.findings import Finding, has_error
from brain.gate import watch_list
from brain.gate.commit import workspace_at_head
from brain.gate.post_commit import after_commit
from brain.gate.post_merge import after_merge
from brain.gate.push import PushedRef, check_push
from brain.git.process import to_text
from brain.git.repository import Repository
from brain.setup.hooks import installation, launchers, lfs, scripts
from brain.setup.hooks.folder import HookFolder
from brain.work import notes


def _pre_push(repo: Repository, arguments: list[str]) -> list[Finding]:
    if not arguments:
        # The framework keeps git's input, names one ref, and gives no id for a root commit.
        local = os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        tip = os.environ.get("PRE_COMMIT_TO_REF") or local
        ref = PushedRef(local, tip, os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or "refs/heads/")
        return check_push(repo, [ref], os.environ.get("PRE_COMMIT_REMOTE_NAME", ""))
    listed = sys.stdin.buffer.read()
    refs = [PushedRef(*line.rsplit(" ", 3)[:3]) for line in to_text(listed).split("\n") if line]
    findings = cut_off.reworded(repo, check_push(repo, refs, arguments[0]))
    if not has_error(findings) and lfs.is_used(repo):
        folder = HookFolder.of(repo)
        if folder and scripts.keeps_lfs_out(folder.path / "pre-push"):
            findings += lfs.upload(repo, arguments, listed)
    return findings


def _post_commit(repo: Repository, arguments: list[str]) -> list[Finding]:
    findings, has_news = after_commit(repo)
    if has_news:
        background.start(repo, "sync")
    return findings


def _post_merge(repo: Repository, arguments: list[str]) -> list[Finding]:
    """Also after a rebase."""
    if rewrite := os.environ.get("PRE_COMMIT_REWRITE_COMMAND"):  # else the launcher has noted it
        files.write_atomically(repo.worktree_file(syncing.UNRECORDED), b"HEAD\n")
    if "amend" in (*arguments[:1], rewrite):
        background.start(repo, "sync")
        return []
    squashed = "1" in (*arguments[:1], os.environ.get("PRE_COMMIT_IS_SQUASH_MERGE"))
    return after_merge(repo, squashed=squashed)


def _sync(repo: Repository, arguments: list[str]) -> list[Finding]:
    """In the background, after a commit. Shared lines wait for their turn to be pushed."""
    workspace = workspace_at_head(repo)
    if syncing.record_new_work(workspace) or not notes.load(repo).is_sharing:
        return syncing.sync_unasked(workspace)
    return _send(repo, arguments)


def _flush(repo: Repository, arguments: list[str]) -> list[Finding]:
    """In the background, for writes that do not wait for their turn."""
    return syncing.sync_unasked(workspace_at_head(repo))


def _see_off(repo: Repository, arguments: list[str]) -> list[Finding]:
    """In the background, after a client has ended a conversation and may be about to quit."""
    from brain.agents.sessions import see_off

    return _flush(repo, arguments) if see_off(repo) else []


def _send(repo: Repository, arguments: list[str]) -> list[Finding]:
    sender.send(workspace_at_head(repo))
    return []


def _mend(repo: Repository, arguments: list[str]) -> list[Finding]:
    watch_list.discard(repo)  # it may be another release's, or the original's
    return installation.mend_for_launcher(repo)


def _trailer(repo: Repository, arguments: list[str]) -> list[Finding]:
    if subprocess.call(["sh", launchers.shipped("trailer"), "either", *arguments]):
        message = "the commit could not be labelled with its session"
        raise CannotEvaluate("trailer-failed", message, "Mend what is reported above.")
    return []


_HOOKS: dict[str, Callable[[Repository, list[str]], list[Finding]]] = {
    "pre-push": _pre_push,
    "post-commit": _post_commit,
    "post-merge": _post_merge,
    "post-rewrite": _post_merge,
    "trailer": _trailer,
    "sync": _sync,
    "flush": _flush,
    "see-off": _see_off,
    "send": _send,
    "mend": _mend,
}


def run(hook: str, arguments: list[str]) -> list[Finding]:
    if hook not in _HOOKS:
        raise BadInput("usage", f"there is no hook {hook!r}", "Git runs this command; use `brain`.")
    repo = Repository()
    if hook != "mend" and (notice := if_removed(repo)) is not None:
        return notice
    try:
        findings = _HOOKS[hook](repo, arguments)
    except BrainError:
        if hook == "pre-push":  # the ledger may be gone because the team has removed git-brain
            workspace_at_head(repo).fetch_default_branch()
            if (notice := if_removed(repo)) is not None:
                return notice
        raise
    watch_list.refresh(repo)
    return findings
