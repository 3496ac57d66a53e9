"""Proving that the hooks fire, by having git run them."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from brain.core import files
from brain.core.findings import ERROR, WARNING, Finding
from brain.git.repository import Repository
from brain.setup import hook_scripts, launchers
from brain.setup.installation import HOOKS, HookFolder, installed_folders

UNGUARDED = Finding(
    "hooks-missing",
    WARNING,
    "git-brain's hooks do not run in this worktree, so its commits are not checked",
    "Run `brain install`, then `brain doctor`.",
)
_REINSTALL = "Run `brain install`."
_FRAMEWORK_CONFIG = ".pre-commit-config.yaml"
_FRAMEWORK_IDS = {
    "pre-commit": "brain-commit",
    "pre-merge-commit": "brain-commit",
    "prepare-commit-msg": "brain-trailer",
    "commit-msg": "brain-trailer",
    "post-commit": "brain-after-commit",
    "pre-push": "brain-push",
    "post-merge": "brain-after-merge",
    "post-rewrite": "brain-after-merge",
}


def check_hooks(repo: Repository) -> Iterator[Finding]:
    folder = HookFolder(repo)
    ours = [hook for hook in HOOKS if hook_scripts.has_block(folder.script_for(hook))]
    if missing := [h for h in HOOKS if h not in ours and not _framework_runs(repo, folder, h)]:
        yield _explain_missing(repo, folder, missing)
    if not ours:
        return
    if not installed_folders(repo):
        yield Finding("hooks-missing", ERROR, "this clone has no launcher yet", _REINSTALL)
        return
    if not launchers.are_current(repo):
        message = "the launchers are from another release of git-brain"
        yield Finding("hooks-outdated", WARNING, message, _REINSTALL)
    silent = {hook: said for hook in ours if (said := _probe(repo, folder, hook)) is not None}
    if silent:
        reason = next(iter(silent.values())) or "git did not run them"
        hint = "Run husky's install in this worktree." if _lacks_husky(folder) else _REINSTALL
        yield Finding("hooks-silent", ERROR, f"{', '.join(silent)} did not fire: {reason}", hint)
    yield from _check_other_worktrees(repo)


def is_guarded(repo: Repository) -> bool:
    """A quick look, with no proof."""
    folder = HookFolder(repo)
    if hook_scripts.has_block(folder.script_for("pre-commit")):
        return bool(installed_folders(repo)) and not _lacks_husky(folder)
    return _framework_runs(repo, folder, "pre-commit")


def _lacks_husky(folder: HookFolder) -> bool:
    return folder.is_husky and not (folder.run_by_git / "pre-commit").exists()


def _framework_config(repo: Repository) -> str:
    lines = files.read_line(os.path.join(repo.root, _FRAMEWORK_CONFIG)).splitlines()
    return "\n".join(line.partition("#")[0] for line in lines)


def _framework_runs(repo: Repository, folder: HookFolder, hook: str) -> bool:
    by_prek = any("prek" in repo.setting(f"{name}.command") for name in _configured(repo, hook))
    is_installed = by_prek or folder.is_managed_by_framework(hook)
    return is_installed and _FRAMEWORK_IDS[hook] in _framework_config(repo)


def _configured(repo: Repository, hook: str) -> list[str]:
    """Recent git also runs hooks that are declared in its configuration, as prek's then are."""
    events = (key for key, value in repo.config if key.startswith("hook.") and value == hook)
    return [key.removesuffix(".event") for key in events if key.endswith(".event")]


def _explain_missing(repo: Repository, folder: HookFolder, missing: list[str]) -> Finding:
    earlier = installed_folders(repo)
    if earlier and folder.path not in earlier:
        message = (
            f"core.hooksPath has changed: git now runs the hooks in {folder.run_by_git}, "
            f"but git-brain's are in {earlier[-1]}"
        )
        return Finding("hooks-path-changed", ERROR, message, _REINSTALL)
    hint = _REINSTALL
    if folder.path.exists() and not folder.path.is_dir():
        hint = f"core.hooksPath is {folder.path}. Unset it, then run `brain install`."
    elif "brain-commit" in _framework_config(repo):
        ids = ", ".join(dict.fromkeys(_FRAMEWORK_IDS[hook] for hook in missing))
        types = " ".join(f"-t {hook}" for hook in missing)
        hint = f"List {ids} in {_FRAMEWORK_CONFIG} and run `pre-commit install {types}`."
    return Finding("hooks-missing", ERROR, f"not installed: {', '.join(missing)}", hint)


def _probe(repo: Repository, folder: HookFolder, hook: str) -> str | None:
    """None if the hook reached git-brain; else what it said instead.

    Our lines come first and end the script when probed, so the user's own do not run.
    """
    token = os.urandom(8).hex()
    env = {launchers.PROBE_VARIABLE: token}
    script = folder.script_for(hook)
    if not folder.is_managed_by_framework(hook):
        off = [word for name in _configured(repo, hook) for word in ("-c", f"{name}.enabled=false")]
        result = repo.git.attempt(*off, "hook", "run", hook, env=env, timeout=60)
        said = result.text + result.err
    elif os.access(script, os.X_OK) and os.access(folder.path / hook, os.X_OK):
        # The framework would go on to run every other hook it has, so it is left out.
        said = _run_script(repo, script, env)
    else:
        said = "it is not executable"
    return None if token in said else said.strip().partition("\n")[0]


def _run_script(repo: Repository, script: Path, env: dict[str, str]) -> str:
    return subprocess.run(
        ["sh", script] if script.read_bytes()[:2] != b"#!" else [script],
        cwd=repo.root,
        env={**repo.git.environment, **env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    ).stdout


def _check_other_worktrees(repo: Repository) -> Iterator[Finding]:
    """A relative core.hooksPath gives each worktree a hook folder of its own."""
    hooks_path = repo.setting("core.hookspath")
    if not hooks_path or hooks_path.startswith(("/", "~")):
        return
    for root in repo.worktree_roots():
        if root != repo.root and not is_guarded(Repository(root)):
            message = f"the worktree {root} does not run git-brain's hooks"
            hint = f"Give it an up-to-date {hooks_path}, or run `brain install` there."
            yield Finding("worktree-unguarded", WARNING, message, hint)
