"""The hooks other than the commit's gate, as called by git or by the pre-commit framework."""

import os
import subprocess
import sys
from collections.abc import Callable

from brain.core.errors import CannotEvaluate
from brain.core.findings import Finding
from brain.git.process import detached_environment, to_text
from brain.git.repository import Repository
from brain.tools.vocabulary import vocabulary


def _pre_push(arguments: list[str]) -> list[Finding]:
    from brain.gate.pushing import PushedRef, check_push

    if arguments:
        lines = to_text(sys.stdin.buffer.read()).split("\n")
        refs = [PushedRef(*line.rsplit(" ", 3)[:3]) for line in lines if line]
    else:
        # The framework keeps git's input, names one ref, and gives no id for a root commit.
        local = os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        tip = os.environ.get("PRE_COMMIT_TO_REF") or local
        refs = [PushedRef(local, tip, os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or "refs/heads/")]
    return check_push(Repository(), refs, vocabulary)


def _post_commit(arguments: list[str]) -> list[Finding]:
    from brain.gate.aftermath import after_commit

    repo = Repository()
    findings, has_news = after_commit(repo)
    if has_news:
        subprocess.Popen(
            [sys.executable, "-E", "-P", "-m", "brain", "sync"],
            cwd=repo.root,
            env=detached_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    return findings


def _post_merge(arguments: list[str]) -> list[Finding]:
    from brain.gate.aftermath import after_merge

    if os.environ.get("PRE_COMMIT_REWRITE_COMMAND") == "amend":
        return []
    squashed = "1" in (*arguments[:1], os.environ.get("PRE_COMMIT_IS_SQUASH_MERGE"))
    return after_merge(Repository(), squashed=squashed)


def _trailer(arguments: list[str]) -> list[Finding]:
    from brain.setup.launchers import shipped

    if subprocess.call(["sh", shipped("trailer"), "either", *arguments]):
        message = "the commit could not be labelled with its session"
        raise CannotEvaluate("trailer-failed", message, "Mend what is reported above.")
    return []


HOOKS: dict[str, Callable[[list[str]], list[Finding]]] = {
    "pre-push": _pre_push,
    "post-commit": _post_commit,
    "post-merge": _post_merge,
    "post-rewrite": _post_merge,
    "trailer": _trailer,
}
