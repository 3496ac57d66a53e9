"""Putting our hooks beside those already there, putting them back, and taking them out.

Unasked, we write only to the clone's git folder, to a hook folder that we were installed in before,
and to what husky generates. Files that git tracks change only on `brain install`.
"""

import contextlib
import os
import shutil
from pathlib import Path

from brain.config import adoption
from brain.core import files
from brain.core.errors import BadInput, CannotEvaluate
from brain.core.findings import INFO, WARNING, Finding
from brain.git.repository import Repository
from brain.setup.exclusions import exclude_private_files
from brain.setup.hooks import configured, jujutsu, launchers, lefthook, lfs, locations, scripts
from brain.setup.hooks.folder import HookFolder
from brain.setup.hooks.framework import framework_runs
from brain.workspace import copies

HOOKS = (
    "pre-commit",
    "pre-merge-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-push",
    "post-merge",
    "post-rewrite",
)
_FOR_AN_OLDER_GIT = ("prepare-commit-msg",)
"""Where hooks are configured, one file is enough: an older git that runs it gets the others."""

UNGUARDED = Finding(
    "hooks-missing",
    WARNING,
    "git-brain's hooks do not run in this worktree, so its commits are not checked",
    "Run `brain install`, then `brain doctor`.",
)
OFF_IN_THIS_SHELL = UNGUARDED._replace(
    message="this shell switches git's hooks off",
    hint="Run `git commit` and `git push` directly, not from a script: the hooks that "
    "`brain agent install gemini` writes judge those.",
)
_RENAMED_BY_MANAGERS = ("", ".legacy", ".old")


def is_off_in_this_shell() -> bool:
    return "core.hookspath" in map(str.lower, os.environ.values())


def install(repo: Repository) -> list[Finding]:
    folder = HookFolder.of(repo)
    if folder is None and not configured.is_supported(repo):
        raise BadInput(
            "hooks-disabled",
            f"core.hooksPath is {repo.setting('core.hookspath')!r}, which is not a folder, so no "
            "hook can run",
            "Run `git config --unset core.hooksPath`, then `brain install`.",
        )
    launchers.copy_into(repo)
    adoption.note_wanted(repo)
    exclude_private_files(repo)
    findings = jujutsu.warnings(repo)
    is_in_work_tree = folder and _is_in_work_tree(repo, folder.path)
    if folder and not (is_in_work_tree and configured.is_supported(repo)):
        locations.remember(repo, folder.path)
        for hook in _wanted_as_files(repo):
            if not lefthook.calls_us(script := folder.script_for(hook)):
                scripts.add_block(script, hook, run_by_sh=folder.is_husky)
        if is_in_work_tree:
            message = f"this repository keeps its hooks in {folder.path.relative_to(repo.root)}/"
            hint = "Commit the change there, so that other worktrees run git-brain too."
            findings.append(Finding("hooks-in-work-tree", INFO, message, hint))
    _wire(repo, folder)
    return findings + mend_for_launcher(repo)


def mend(repo: Repository) -> list[Finding]:
    """Where the hooks were installed, bring them up to date and put back those that went."""
    if not os.path.isdir(repo.clone_file("")):
        return []
    copies.part_from_original(repo)
    findings = copies.notice_of_copy(repo)
    if repo.is_bare or not launchers.are_installed(repo):
        return findings
    folder = HookFolder.of(repo)
    displaced = _displaced(repo, folder)
    with contextlib.suppress(OSError, CannotEvaluate):  # what stays missing is reported below
        if not launchers.are_current(repo):
            launchers.copy_into(repo)
        _wire(repo, folder)
    if displaced and _displaced(repo, folder):
        findings.append(OFF_IN_THIS_SHELL if is_off_in_this_shell() else UNGUARDED)
    elif displaced:
        message = f"git-brain's hooks were missing here, and are back: {', '.join(displaced)}"
        hint = "Work done without them is judged at the next push. `brain uninstall` removes them."
        findings.append(Finding("hooks-restored", WARNING, message, hint))
    return findings


def mend_for_launcher(repo: Repository) -> list[Finding]:
    """As `mend`, and note how things stand, so that the launcher need not ask again."""
    findings = mend(repo)
    _record_wiring(repo)
    return findings


def note_wiring(repo: Repository) -> None:
    """Spares a new worktree's first commit the look that `mend` takes, if all is in place."""
    if launchers.are_current(repo) and not os.path.exists(repo.worktree_file("wiring")):
        with contextlib.suppress(OSError):
            if not _displaced(repo, HookFolder.of(repo)):
                _record_wiring(repo)


def ensure_guarded(repo: Repository) -> list[Finding]:
    """As `mend`, and a warning if commits here go unchecked for any other reason."""
    findings = mend(repo)
    if not (launchers.are_installed(repo) or is_guarded(repo)):
        findings.append(UNGUARDED)
    return findings + jujutsu.warnings(repo)


def is_guarded(repo: Repository) -> bool:
    """A quick look, with no proof."""
    folder = HookFolder.of(repo)
    is_ours = launchers.are_installed(repo) and "pre-commit" not in _displaced(repo, folder)
    return is_ours or framework_runs(repo, folder, "pre-commit")


def uninstall(repo: Repository) -> int:
    """How many hooks were restored. The ledger and the session are left alone."""
    restored = 0
    present = [folder.path] if (folder := HookFolder.of(repo)) else []
    kept_lfs_out = any(scripts.is_only_for_us(path / "pre-push") for path in present)
    for path in {*present, *locations.installed_folders(repo)}:
        # A folder outside the repository may serve others that still want the hooks.
        if not locations.leave(repo, path):
            restored += _remove_from(path)
    for root in repo.worktree_roots():
        if (theirs := HookFolder.of(Repository(root))) and theirs.is_husky:
            restored += _remove_from(theirs.run_by_git)
    lefthook.withdraw(repo, present)
    if kept_lfs_out:
        lfs.restore_own_hooks(repo)
    if configured.withdraw(repo):
        restored = max(restored, len(HOOKS))
    shutil.rmtree(repo.clone_file("hooks"), ignore_errors=True)
    return restored


def _record_wiring(repo: Repository) -> None:
    if launchers.are_installed(repo) and not _is_redirected_for_now(repo):
        watched = str(folder.run_by_git) if (folder := HookFolder.of(repo)) else ""
        is_configured = all(configured.is_active(repo, hook) for hook in HOOKS)
        launchers.record_wiring(repo, is_configured=is_configured, hook_folder=watched)


def _displaced(repo: Repository, folder: HookFolder | None) -> list[str]:
    return [
        hook
        for hook in HOOKS
        if not (configured.is_active(repo, hook) or (folder and folder.reaches_us(hook)))
    ]


def _wanted_as_files(repo: Repository) -> tuple[str, ...]:
    return _FOR_AN_OLDER_GIT if configured.is_supported(repo) else HOOKS


def _wire(repo: Repository, folder: HookFolder | None) -> None:
    """All that may be done unasked."""
    is_configured = configured.is_supported(repo)
    if is_configured:
        configured.declare(repo, HOOKS)
    if _is_redirected_for_now(repo):
        return
    if folder and folder.is_husky:
        _wire_beside_husky(repo, folder)
    elif folder and _may_write_in(repo, folder.path):
        _wire_files(repo, folder)
    if folder and not is_configured:
        lefthook.extend(repo, folder.path)


def _wire_files(repo: Repository, folder: HookFolder) -> None:
    for hook in HOOKS:
        script = folder.script_for(hook)
        is_wanted = hook in _wanted_as_files(repo) and not lefthook.calls_us(script)
        if is_wanted or scripts.has_block(script):
            scripts.add_block(script, hook)
    if lfs.is_used(repo) and scripts.is_only_for_us(folder.path / "pre-push"):
        lfs.add_checkout_hook(folder.path)


def _wire_beside_husky(repo: Repository, folder: HookFolder) -> None:
    """In its generated folder, which a new worktree lacks. Husky overwrites it at will."""
    for hook in _wanted_as_files(repo):
        generated = folder.run_by_git / hook
        if not folder.reaches_us(hook):
            files.write_line_once(str(folder.run_by_git / ".gitignore"), "*")
            scripts.add_block(generated, hook)
        elif scripts.has_block(folder.path / hook) and not scripts.is_only_for_us(generated):
            scripts.remove_block(generated)  # or it would run twice


def _is_redirected_for_now(repo: Repository) -> bool:
    """By `git -c` or the environment, as in some agents' shells. That says nothing of the files."""
    if not any(key == "core.hookspath" for key, _ in repo.config):
        return False
    return repo.git("config", "--show-scope", "core.hooksPath").text.startswith("command")


def _may_write_in(repo: Repository, path: Path) -> bool:
    if path.is_relative_to(repo.common_dir):
        return True
    return not _is_in_work_tree(repo, path) and path in locations.installed_folders(repo)


def _is_in_work_tree(repo: Repository, path: Path) -> bool:
    return path.is_relative_to(repo.root) and not path.is_relative_to(repo.common_dir)


def _remove_from(folder: Path) -> int:
    lfs.remove_checkout_hook(folder)
    names = (hook + suffix for hook in HOOKS for suffix in _RENAMED_BY_MANAGERS)
    return sum(scripts.remove_block(folder / name) for name in names)
