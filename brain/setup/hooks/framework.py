"""git-brain as a hook of the pre-commit framework, or of prek, instead of `brain install`."""

import os

from brain.core import files
from brain.git.repository import Repository
from brain.setup.hooks.folder import HookFolder

_CONFIG = ".pre-commit-config.yaml"
_IDS = {
    "pre-commit": "brain-commit",
    "pre-merge-commit": "brain-commit",
    "prepare-commit-msg": "brain-trailer",
    "commit-msg": "brain-trailer",
    "post-commit": "brain-after-commit",
    "pre-push": "brain-push",
    "post-merge": "brain-after-merge",
    "post-rewrite": "brain-after-merge",
}


def framework_runs(repo: Repository, folder: HookFolder | None, hook: str) -> bool:
    by_prek = any(
        (f"hook.{name}.event", hook) in repo.config
        and "prek" in repo.setting(f"hook.{name}.command")
        for name in repo.configured_hooks()
    )
    is_installed = by_prek or bool(folder and folder.is_managed_by_framework(hook))
    return is_installed and _IDS[hook] in _config(repo)


def how_to_complete(repo: Repository, missing: list[str]) -> str:
    """Empty unless this is how the repository gets its hooks."""
    if "brain-commit" not in _config(repo):
        return ""
    ids = ", ".join(dict.fromkeys(_IDS[hook] for hook in missing))
    types = " ".join(f"-t {hook}" for hook in missing)
    return f"List {ids} in {_CONFIG} and run `pre-commit install {types}`."


def _config(repo: Repository) -> str:
    lines = files.read_line(os.path.join(repo.root, _CONFIG)).splitlines()
    return "\n".join(line.partition("#")[0] for line in lines)
