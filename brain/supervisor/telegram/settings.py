"""The bot's settings, from the environment or from a MYSECRETS file that git ignores."""

import os
import re
from dataclasses import dataclass, field

from brain.config.policy import SECRETS_FILE
from brain.core import files
from brain.core.encoding import decode_leniently
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

TOKEN, CHAT, USERS, API = (
    f"BRAIN_TELEGRAM_{name}" for name in ("TOKEN", "CHAT_ID", "USERS", "API")
)
NOBODY_MAY_ANSWER = Finding(
    "nobody-may-answer",
    WARNING,
    "nobody in this group may answer",
    f"Set {USERS}; `brain doctor` helps.",
)
_DEFAULT_API = "https://api.telegram.org"
_ASSIGNMENT = r"""\s*(?:export\s+)?(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(.*?))\s*(?:\s#.*)?"""


@dataclass(frozen=True)
class BotSettings:
    token: str = field(repr=False)
    chat: str
    users: tuple[str, ...]
    """Who may answer. By default a private chat's owner, and nobody in a group."""
    api: str

    def require_chat(self) -> None:
        if not self.chat:
            raise _bad(
                CHAT, "is not set", "Write to the bot, then run `brain doctor` to see the id."
            )


def load_settings(workspace: Workspace | None) -> BotSettings | None:
    """None if Telegram is not set up. No error repeats a value: it could be the token."""
    values = _from_files(workspace) if workspace else {}
    values |= {
        name: v for name in (TOKEN, CHAT, USERS, API) if (v := os.environ.get(name, "").strip())
    }
    token, chat = values.get(TOKEN, ""), values.get(CHAT, "")
    if not (token or chat):
        return None
    if not re.fullmatch(r"[\w:.-]+", token, re.ASCII):
        problem = "is not a bot token" if token else "is not set"
        raise _bad(TOKEN, problem, "Copy the token that @BotFather gave you.")
    if not re.fullmatch(r"(-?[0-9]+)?", chat):
        raise _bad(CHAT, "is not a number", f"Unset {CHAT}, and `brain doctor` helps to find it.")
    users = tuple(re.findall(r"[^\s,;]+", values.get(USERS, "")))
    if not all(re.fullmatch("[0-9]+", user) for user in users):
        raise _bad(USERS, "must list numeric user ids", "Separate them with commas; not @names.")
    api = values.get(API) or _DEFAULT_API
    if not re.fullmatch(r"https?://\S+", api):
        raise _bad(API, "is not an http or https address", "Unset it to use Telegram's own server.")
    owner = (chat,) if chat.isdigit() else ()
    return BotSettings(token, chat, users or owner, api.rstrip("/"))


def _from_files(workspace: Workspace) -> dict[str, str]:
    """Git does not copy an ignored file into new worktrees, so they use the main one's."""
    repo, folder = workspace.repo, workspace.entries_folder
    values, main = _read_secrets(repo, folder), repo.common_dir.removesuffix("/.git")
    if values or main in (repo.root, repo.common_dir):
        return values
    return _read_secrets(Repository(main), folder)


def _read_secrets(repo: Repository, folder: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for path in dict.fromkeys([SECRETS_FILE, folder + SECRETS_FILE]):
        data = files.read_bytes(os.path.join(repo.root, path))
        lines = decode_leniently(data or b"").splitlines()  # it may be another tool's
        matches = filter(None, (re.fullmatch(_ASSIGNMENT, line) for line in lines))
        found = {m[1].upper(): (m[2] or m[3] or m[4] or "").strip() for m in matches}
        ours = {name: found[name] for name in (TOKEN, CHAT, USERS, API) if found.get(name)}
        if ours and not repo.is_ignored(path):
            raise BadInput(
                "secrets-not-ignored",
                "git does not ignore this file, so it is not read",
                "Add it to .gitignore. If it was ever committed, remove it and revoke the token.",
                path=path,
            )
        values |= ours
    return values


def _bad(name: str, problem: str, hint: str) -> BadInput:
    return BadInput("bad-telegram-setting", f"{name} {problem}", hint)
