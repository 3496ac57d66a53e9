"""Git LFS writes no hook where there is one already, and then silently uploads nothing.

So a hook file that exists only for our sake does what LFS's own would have done.
"""

import os
import subprocess
from pathlib import Path

from brain.core import files
from brain.core.findings import ERROR, Finding
from brain.git.repository import Repository

HOOKS = ("pre-push", "post-commit", "post-merge")
_CHECKOUT_HOOK = b"""\
#!/bin/sh
# Created by git-brain, whose other hooks keep Git LFS from writing this one.
! git config filter.lfs.clean >/dev/null || git lfs post-checkout "$@"
"""


def call_in(hook: str) -> str:
    """Shell lines for our block, which has set `brain_dir` and, before a push, `brain_refs`."""
    is_used, run = '[ -d "$brain_dir/lfs" ]', f'git lfs {hook} "$@"'
    if hook == "pre-push":
        is_used = f"{{ {is_used} || git config lfs.storage >/dev/null; }}"
        run = f"printf '%s\\n' \"$brain_refs\" | {run} || exit"
    return (
        "# Git LFS cannot write its own hook while this file is here.\n"
        f"if {is_used} && git config filter.lfs.clean >/dev/null; then\n    {run}\nfi\n"
    )


def is_used(repo: Repository) -> bool:
    has_store = os.path.isdir(os.path.join(repo.common_dir, "lfs")) or repo.setting("lfs.storage")
    return bool(has_store and repo.setting("filter.lfs.clean"))


def upload(repo: Repository, arguments: list[str], refs: bytes) -> list[Finding]:
    """For a push through a hook file from before ours called LFS."""
    if subprocess.run(["git", "lfs", "pre-push", *arguments], cwd=repo.root, input=refs).returncode:
        message = "Git LFS could not upload this push's files"
        return [Finding("lfs-failed", ERROR, message, "Mend what it reports above.")]
    return []


def add_checkout_hook(folder: Path) -> None:
    """LFS gives up at the first hook that is taken, before it gets to this one."""
    if not os.path.lexists(script := folder / "post-checkout"):
        files.write_atomically(str(script), _CHECKOUT_HOOK, 0o755)


def remove_checkout_hook(folder: Path) -> None:
    if files.read_bytes(str(script := folder / "post-checkout")) == _CHECKOUT_HOOK:
        script.unlink()


def restore_own_hooks(repo: Repository) -> None:
    """Once ours are gone, nothing else would upload."""
    if is_used(repo):
        repo.git.attempt("lfs", "update")
