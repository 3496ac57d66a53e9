"""Putting our hooks and our server into clients' project files, and taking them out again."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from brain.config.agent_hooks import CLAUDE, CLAUDE_LOCAL
from brain.core import files
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.git.repository import Repository
from brain.setup.agents import cloud
from brain.setup.agents.clients import Client, all_clients
from brain.setup.agents.settings import Settings
from brain.setup.exclusions import set_excluded

_EXCLUSION = f"# git-brain\n/{CLAUDE_LOCAL}\n".encode()
"""The local file is this machine's, and Claude Code too keeps it out of git."""


class _Rewrite(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


def install(repo: Repository, clients: Sequence[Client], cloud_script: str = "") -> list[str]:
    """The files changed. All are read before any is written."""
    setups = _cloud_setups(clients, cloud_script) if cloud_script else []
    for each in setups:
        _rewrite(repo, each, each.with_ours)
    return list(dict.fromkeys(_put_in(repo, _settings_of(clients)) + _put_in(repo, setups)))


def _put_in(repo: Repository, wanted: list[Settings]) -> list[str]:
    rewrites = [_rewrite(repo, each, each.with_ours) for each in wanted]
    for path, before, after in rewrites:
        if before != after:
            found = {"before": _original(repo, path, before), "after": after}
            receipt = json.dumps(found, default=bytes.hex).encode()
            files.write_atomically(_receipt(repo, path), receipt, 0o600)  # it may hold a token
    changed = _apply(repo, rewrites)
    if CLAUDE_LOCAL in changed and not repo.is_ignored(CLAUDE_LOCAL):
        set_excluded(repo, _EXCLUSION, is_wanted=True)
    return changed


def uninstall(repo: Repository, clients: Sequence[Client]) -> list[str]:
    """Byte for byte, if a file has not been edited since. What another client uses stays."""
    others = [c for c in all_clients(repo.root).values() if c not in clients]
    in_use = {_file(repo, s) for s in _settings_of(c for c in others if is_installed(repo, c))}
    own = [each for each in _settings_of(clients) if _file(repo, each) not in in_use]
    return _take_out(repo, own + [each for each in _cloud_setups(clients) if has_ours(repo, each)])


def uninstall_untracked(repo: Repository) -> None:
    """From the files that are this clone's alone."""
    every = _settings_of(all_clients(repo.root).values())
    _take_out(repo, [s for s in every if has_ours(repo, s) and not repo.is_tracked(s.path)])


def keep_local_in_step(repo: Repository) -> None:
    """Claude Code runs a hook twice unless both of its files spell the command alike."""
    shared, _, local = (client := all_clients(repo.root)["claude"]).settings
    with contextlib.suppress(BadInput, OSError):
        is_behind = {shared.path, local.path} & set(incomplete(repo, client)) == {local.path}
        if is_behind and has_ours(repo, local) and not repo.is_tracked(local.path):
            _apply(repo, [_rewrite(repo, local, local.with_ours)])


def _take_out(repo: Repository, wanted: list[Settings]) -> list[str]:
    rewrites = []
    for settings in wanted:
        rewrite = _rewrite(repo, settings, settings.without_ours)
        original = _original(repo, settings.path, rewrite.before)
        text = decode(original or b"").as_stored
        is_clean = original != rewrite.before and settings.without_ours(text) == text
        rewrites.append(rewrite._replace(after=original) if is_clean else rewrite)
    changed = _apply(repo, rewrites)
    for rewrite in rewrites:
        files.remove(_receipt(repo, rewrite.path))
    if not any(os.path.exists(f"{root}/{CLAUDE_LOCAL}") for root in repo.worktree_roots()):
        set_excluded(repo, _EXCLUSION, is_wanted=False)
    return changed


def is_installed(repo: Repository, client: Client) -> bool:
    return has_ours(repo, client.settings[0])


def has_ours(repo: Repository, settings: Settings) -> bool:
    with contextlib.suppress(BadInput):
        _, before, after = _rewrite(repo, settings, settings.without_ours)
        return before != after
    return False


def was_installed(repo: Repository, client: Client) -> bool:
    """Whether `install` wrote its hooks in this worktree, and `uninstall` has not run since."""
    return os.path.exists(_receipt(repo, client.settings[0].path))


def incomplete(repo: Repository, client: Client) -> list[str]:
    """The files that `install` would change."""
    rewrites = (_rewrite(repo, each, each.with_ours) for each in client.settings)
    return [path for path, before, after in rewrites if before != after]


def _settings_of(clients: Iterable[Client]) -> list[Settings]:
    return list({each.path: each for client in clients for each in client.settings}.values())


def _cloud_setups(clients: Iterable[Client], script: str = "") -> list[Settings]:
    return [cloud.SETUPS[client.name](script) for client in clients if client.name in cloud.SETUPS]


def _file(repo: Repository, settings: Settings) -> str:
    """People link one client's file to another's."""
    return os.path.realpath(os.path.join(repo.root, settings.path))


def _rewrite(repo: Repository, settings: Settings, edit: Callable[[str], str]) -> _Rewrite:
    repo.refuse_if_left_out(path := settings.path)
    before = files.read_bytes(os.path.join(repo.root, path))
    saved = decode(before or b"", path)
    try:
        text = edit(saved.as_stored)
    except ValueError as error:
        hint = "Correct it, then run this again. Nothing was changed."
        code = {".toml": "bad-toml", ".yml": "bad-yaml"}.get(os.path.splitext(path)[1], "bad-json")
        line = getattr(error, "lineno", None)
        raise BadInput(code, f"this cannot be read: {error}", hint, path=path, line=line) from None
    if text == saved.as_stored:
        return _Rewrite(path, before, before)
    return _Rewrite(path, before, saved.encode(text) if text else None)


def _apply(repo: Repository, rewrites: list[_Rewrite]) -> list[str]:
    changed = [each for each in rewrites if each.before != each.after]
    for path, _, after in changed:
        file = os.path.join(repo.root, path)
        if after is not None or os.path.islink(file):
            empty = b"{}\n" if path.endswith(".json") else b""
            files.write_atomically(os.path.realpath(file), empty if after is None else after)
            continue
        files.remove(file)
        with contextlib.suppress(OSError):  # it stops at the first folder that holds anything
            os.removedirs(os.path.dirname(file))
    return [each.path for each in changed]


def _original(repo: Repository, path: str, present: bytes | None) -> bytes | None:
    """As it was before we first wrote to it; as it is, if someone has edited it since."""
    receipt = json.loads(files.read_bytes(_receipt(repo, path)) or b"{}")
    if not (present and receipt.get("after") == present.hex()):
        return present
    return None if receipt["before"] is None else bytes.fromhex(receipt["before"])


def _receipt(repo: Repository, path: str) -> str:
    name = os.path.basename(path) if path == CLAUDE else path.replace("/", "-")
    return repo.worktree_file(f"agent-{name}")
