"""Putting our hooks and our server into Claude Code's project files, and taking them out again."""

import copy
import json
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from brain.core import files
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.core.records import Json
from brain.git.repository import Repository

SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"
_COMMAND, _SERVER = "brain agent hook", "git-brain"
_STARTS_SERVER = {"command": "brain", "args": ["mcp"]}
_HOOKS: dict[str, tuple[Json, int]] = {
    "SessionStart": ({}, 120),
    "PreToolUse": ({"matcher": "Write|Edit|MultiEdit|NotebookEdit|Bash"}, 600),
    "SessionEnd": ({}, 60),  # it would get 1.5 seconds otherwise
}


class _Rewrite(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


def install(repo: Repository) -> list[str]:
    """The files changed. Both are read before either is written."""
    rewrites = [_rewrite(repo, SETTINGS, _add_hooks), _rewrite(repo, SERVERS, _add_server)]
    for path, before, after in rewrites:
        if before != after:
            found = {"before": before, "after": after}
            files.write_atomically(
                _receipt(repo, path), json.dumps(found, default=bytes.hex).encode()
            )
    return _apply(repo, rewrites)


def uninstall(repo: Repository) -> list[str]:
    """Byte for byte, if a file has not been edited since."""
    rewrites = [_rewrite(repo, SETTINGS, _remove_hooks), _rewrite(repo, SERVERS, _remove_server)]
    for index, (path, present, _) in enumerate(rewrites):
        receipt = json.loads(files.read_bytes(_receipt(repo, path)) or b"{}")
        if present and receipt.get("after") == present.hex():
            original = None if receipt["before"] is None else bytes.fromhex(receipt["before"])
            is_clean = not original or _COMMAND.encode() not in original
            rewrites[index] = _Rewrite(path, present, original) if is_clean else rewrites[index]
        files.remove(_receipt(repo, path))
    return _apply(repo, rewrites)


def _rewrite(repo: Repository, path: str, edit: Callable[[Json], None]) -> _Rewrite:
    repo.refuse_if_left_out(path)
    before = files.read_bytes(os.path.join(repo.root, path))
    saved = decode(before or b"", path)
    try:
        settings = json.loads(saved.as_stored.rstrip() or "{}", object_pairs_hook=_once_each)
        edited = copy.deepcopy(settings)
        edit(edited)
    except (ValueError, TypeError, AttributeError) as error:
        problem = error if isinstance(error, ValueError) else "its shape is not Claude Code's"
        hint = "Correct it, then run this again. Nothing was changed."
        line = getattr(error, "lineno", None)
        raise BadInput(
            "bad-json", f"this cannot be read: {problem}", hint, path=path, line=line
        ) from None
    if edited == settings:
        return _Rewrite(path, before, before)
    indent = re.search(r"\n([ \t]+)", saved.text)
    text = json.dumps(edited, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    after = saved.encode(text.replace("\n", "\r\n") if "\r\n" in saved.text else text)
    return _Rewrite(path, before, after if edited else None)


def _apply(repo: Repository, rewrites: list[_Rewrite]) -> list[str]:
    changed = [each for each in rewrites if each.before != each.after]
    for path, _, after in changed:
        file = os.path.join(repo.root, path)
        if after is not None or os.path.islink(file):
            files.write_atomically(os.path.realpath(file), b"{}\n" if after is None else after)
            continue
        files.remove(file)
        if os.path.dirname(path) and not os.listdir(folder := os.path.dirname(file)):
            os.rmdir(folder)
    return [each.path for each in changed]


def _add_hooks(settings: Json) -> None:
    for event, (matcher, timeout) in _HOOKS.items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        if not any(map(_is_ours, (hook for group in groups for hook in group.get("hooks", ())))):
            hook = {"type": "command", "command": _COMMAND, "timeout": timeout}
            groups.append({**matcher, "hooks": [hook]})


def _remove_hooks(settings: Json) -> None:
    hooks = settings.get("hooks", {})
    for event, groups in list(hooks.items()):
        for group in [g for g in groups if any(map(_is_ours, g.get("hooks", ())))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
            _drop_if_empty(hooks, event)
            _drop_if_empty(settings, "hooks")


def _add_server(settings: Json) -> None:
    settings.setdefault("mcpServers", {}).setdefault(_SERVER, _STARTS_SERVER)


def _remove_server(settings: Json) -> None:
    if settings.get("mcpServers", {}).get(_SERVER) == _STARTS_SERVER:  # else it is the user's own
        del settings["mcpServers"][_SERVER]
        _drop_if_empty(settings, "mcpServers")


def _is_ours(hook: Json) -> bool:
    """Also if the user has put a full path before it."""
    return str(hook.get("command")).endswith(_COMMAND)


def _drop_if_empty(parent: Json, key: str) -> None:
    if not parent[key]:
        del parent[key]


def _once_each(pairs: list[tuple[str, Any]]) -> Json:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice, and rewriting it would lose one")
    return found


def _receipt(repo: Repository, path: str) -> str:
    return repo.worktree_file(f"agent-{os.path.basename(path)}")
