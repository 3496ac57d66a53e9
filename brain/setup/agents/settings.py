"""The kinds of file that clients keep their settings in, and our entries in each.

Each kind has `with_ours` and `without_ours`, which gives an empty text if nothing else is left.
Both raise ValueError for a text that the client could not read either.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from brain.config.agent_hooks import COMMAND
from brain.core.records import EMPTY, Json
from brain.setup.agents import json_text

SERVER = "git-brain"
IF_INSTALLED = "command -v brain >/dev/null || exec echo '{}'; "
"""Some clients deny every call if a hook cannot start, as for a teammate without git-brain."""


class Settings(Protocol):
    @property
    def path(self) -> str: ...

    def with_ours(self, text: str) -> str: ...

    def without_ours(self, text: str) -> str: ...


class Hook(NamedTuple):
    event: str
    handler: Json
    tools: tuple[str, ...] = ()
    """Patterns of their names. None stands for all."""


class JsonSettings(NamedTuple):
    path: str
    hooks: Sequence[Hook] = ()
    is_grouped: bool = True
    """As in Claude Code, where a matcher has a list of handlers."""
    servers: str = ""
    server: Mapping[str, Any] = EMPTY
    heading: Mapping[str, Any] = EMPTY
    """What a new file starts with."""
    allows_comments: bool = False

    def with_ours(self, text: str) -> str:
        settings = self._load(text)
        for key, value in () if settings else self.heading.items():
            text = json_text.added(text, [key], value)
        for hook in self.hooks:
            if command := hook.handler.get("command"):
                bare = command.removeprefix(IF_INSTALLED)
                text = text.replace(json.dumps(bare), json.dumps(command))
            entries = [entry for event, _, entry, _ in self._ours(settings) if event == hook.event]
            matchers = [entry.get("matcher") or "*" for entry in entries]
            covered = {tool for matcher in matchers for tool in str(matcher).split("|")}
            missing = [tool for tool in hook.tools if not {tool, "*"} & covered]
            if missing or not entries:
                matcher = {"matcher": "|".join(missing)} if missing else {}
                entry = matcher | ({"hooks": [hook.handler]} if self.is_grouped else hook.handler)
                text = json_text.added(text, ["hooks", hook.event], entry, as_item=True)
        if self.servers and SERVER not in _object(settings, self.servers):
            text = json_text.added(text, [self.servers, SERVER], self.server)
        return text

    def without_ours(self, text: str) -> str:
        before = text
        while found := next(self._ours(self._load(text)), None):
            event, index, entry, handler = found
            has_others = self.is_grouped and len(entry["hooks"]) > 1
            inside: json_text.Path = ["hooks", handler] if has_others else []
            text = self._pruned(text, ["hooks", event, index, *inside])
        # Any other entry of that name is the user's own.
        if self.servers and _object(self._load(text), self.servers).get(SERVER) == self.server:
            text = self._pruned(text, [self.servers, SERVER])
        is_bare = self._load(text) in ({}, self.heading) and not json_text.comments(text)
        return "" if is_bare and text != before else text

    def _ours(self, settings: Json) -> Iterator[tuple[str, int, Json, int]]:
        """The event, the place in its list, the entry there, and the place among its handlers."""
        for event, entries in _object(settings, "hooks").items() if self.hooks else ():
            for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                handlers = entry.get("hooks", [entry]) if isinstance(entry, dict) else ()
                for place, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                    if _is_ours(handler):
                        yield event, index, entry, place

    def _pruned(self, text: str, path: json_text.Path) -> str:
        """Without what is there, and whatever that leaves empty, unless it holds a comment."""
        holder: Any = self._load(text)
        holders = []
        for key in path:
            holders.append(holder)
            holder = holder[key]
        depth = max(n for n, each in enumerate(holders) if len(each) > 1 or not n)
        comments = json_text.comments(text)
        shorter = (json_text.removed(text, path[: n + 1]) for n in range(depth, len(path)))
        whole = json_text.removed(text, path)
        return next((each for each in shorter if json_text.comments(each) == comments), whole)

    def _load(self, text: str) -> Json:
        settings = json_text.loads(text, allows_comments=self.allows_comments)
        if not isinstance(settings, dict):
            raise ValueError("it is not an object")
        return settings


class TomlSettings(NamedTuple):
    path: str
    servers: str
    server: Mapping[str, Any]
    unwanted: tuple[str, ...] = ()
    """Keys that are taken out of our entry."""

    def with_ours(self, text: str) -> str:
        import tomlkit

        document = tomlkit.parse(text)
        if not (entry := _object(_object(document, self.servers), SERVER)):
            tables = document.setdefault(self.servers, tomlkit.table(is_super_table=True))
            tables[SERVER] = self.server
        elif entry.get("command") == self.server["command"]:
            entry.update({key: value for key, value in self.server.items() if key not in entry})
            for key in self.unwanted:
                entry.pop(key, None)
        if (written := tomlkit.dumps(document)) == text:
            return text
        return re.sub(r"\r?\n", "\r\n", written) if "\r\n" in text else written

    def without_ours(self, text: str) -> str:
        import tomlkit

        document = tomlkit.parse(text)
        entry = _object(_object(document, self.servers), SERVER)
        keys = entry.keys() - set(self.unwanted)
        if keys != self.server.keys() or entry["command"] != self.server["command"]:
            return text
        # Deleting the table would take the comments that follow it.
        for key in list(entry):
            del entry[key]
        emptied = tomlkit.dumps(document)
        heading = rf"(?m)(^\r?\n)?^\[{self.servers}\.{SERVER}\][ \t]*(\r?\n)?"
        if (written := re.sub(heading, "", emptied)) == emptied:
            del _object(document, self.servers)[SERVER]
            written = tomlkit.dumps(document)
        return written if written.strip() else ""


class Plugin(NamedTuple):
    """A file that is all ours, as its first line says."""

    path: str
    source: str

    def with_ours(self, text: str) -> str:
        if text and self.without_ours(text):
            raise ValueError("git-brain did not write it, and needs its name")
        return text if text.replace("\r\n", "\n") == self.source else self.source

    def without_ours(self, text: str) -> str:
        return "" if text.startswith(self.source.partition("\n")[0]) else text


def _is_ours(handler: object) -> bool:
    """Also if the user has put a full path before it."""
    command = isinstance(handler, dict) and (handler.get("command") or handler.get("bash"))
    return bool(re.search(rf"{COMMAND}( \w+){{0,2}}$", str(command)))


def _object(settings: Mapping[str, Any], key: str) -> Json:
    if not isinstance(found := settings.get(key, {}), dict):
        raise ValueError(f"`{key}` has another shape than the client expects")
    return found
