"""Hooks in git's configuration, which no other tool displaces. Git has them since 2.54."""

import re
from collections.abc import Iterable

from brain.core import files
from brain.git.repository import Repository

_FIRST_VERSION = (2, 54)
_INCLUDED = "brain/hooks/config"
"""Relative to the clone's configuration, so that it moves with the clone."""

# Git appends the hook's arguments to the command, hence the last word.
_COMMAND = (
    'here=${{GIT_DIR:-.git}}; [ ! -f "$here/commondir" ] || here=$here/../..; '
    "here=$here/brain/hooks; "
    '[ -d "$here" ] || here=$(git rev-parse --git-common-dir)/brain/hooks; '
    'configured=yes; set -- {hook} "$@"; . "$here/launch"; :'
)


def is_supported(repo: Repository) -> bool:
    return repo.git_version >= _FIRST_VERSION


def name_for(hook: str) -> str:
    return f"git-brain-{hook}"


def declare(repo: Repository, hooks: Iterable[str]) -> None:
    sections = (
        f'[hook "{name_for(hook)}"]\n\tevent = {hook}\n\tcommand = "{_escaped(hook)}"\n'
        for hook in hooks
    )
    files.write_if_changed(repo.clone_file("hooks/config"), "".join(sections).encode())
    if not _is_included(repo):
        repo.git("config", "--local", "--add", "include.path", _INCLUDED)
    repo.reload_config()


def withdraw(repo: Repository) -> bool:
    if was_included := _is_included(repo):
        repo.git("config", "--local", "--unset-all", "include.path", f"^{re.escape(_INCLUDED)}$")
    return was_included


def is_active(repo: Repository, hook: str) -> bool:
    switches = (repo.setting(f"hook.{name}.enabled") for name in (name_for(hook), hook))
    is_off = any(value.lower() in ("false", "no", "off", "0") for value in switches)
    return name_for(hook) in repo.configured_hooks() and not is_off and is_supported(repo)


def _is_included(repo: Repository) -> bool:
    return ("include.path", _INCLUDED) in repo.config


def _escaped(hook: str) -> str:
    return _COMMAND.format(hook=hook).replace('"', '\\"')
