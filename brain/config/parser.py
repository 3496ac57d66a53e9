"""Reading `brain-compose.yml` and its local file. Keys of other tools are left alone."""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from brain.config.agent_hooks import HOOKS_IN
from brain.config.file_types import SPELLINGS
from brain.config.policy import MAX_TTL, PULL_REQUEST, SQUASH, LocalSettings, Policy, SessionMode
from brain.core import limits, times
from brain.core.encoding import decode_stored, encoding_warnings
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.text import did_you_mean, near_miss, unaccented
from brain.core.yaml_nodes import YamlNode, parse_yaml

_PERMISSIONS = ("write", "confirm", "scope-only", "read", "false")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_BAD_REF_NAME = r"^[-/.]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|[/.]$|\.lock$"

Keys = dict[str, tuple[str, Callable[["_Reader", YamlNode, str], object]]]
"""Each key of the file has a field of `Policy`, and a method that reads its value."""


def parse_policy(data: bytes, path: str) -> Policy:
    reader = _Reader(path)
    top = reader.document(data, [*_TOP_LEVEL, *_SECTIONS])
    sections = {name: reader.mapping(top.get(name), name, keys) for name, keys in _SECTIONS.items()}
    settings = reader.settings(top, _TOP_LEVEL)
    for name, keys in _SECTIONS.items():
        settings |= reader.settings(sections[name], keys)
    policy = Policy(**settings, warnings=tuple(reader.warnings))
    if policy.ledger_branch == policy.default_branch:
        node = sections["ledger"].get("branch") or top["default_branch"]
        raise reader.error(node, "the ledger needs a branch of its own", "Name another branch.")
    if policy.approvals > max(len(policy.approvers), 1):
        message = f"`approvals` is {policy.approvals}, but fewer `approvers` are listed"
        raise reader.error(top["approvals"], message, "List more logins, or ask for fewer.")
    return policy


def parse_local_settings(data: bytes, path: str) -> LocalSettings:
    reader = _Reader(path)
    top = reader.document(data, ("instance", "mode", "default_mode", "instances", "clients"))
    listed = reader.mapping(top.pop("clients", None), "clients", HOOKS_IN)
    clients = {name: tuple(reader.texts(node, name)) for name, node in listed.items()}
    values = {key: reader.text(node, key) for key, node in top.items() if key != "instances"}
    mode = values.get("mode") or values.get("default_mode", "")
    return LocalSettings(values.get("instance", ""), mode.lower(), clients, tuple(reader.warnings))


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self.warnings: list[Finding] = []

    def document(self, data: bytes, known: Collection[str]) -> dict[str, YamlNode]:
        limits.check_size(len(data), limits.MARKDOWN_BYTES, "the file", self._path)
        root = parse_yaml(decode_stored(data, self._path).text, self._path)
        self.warnings += encoding_warnings(data, self._path)
        return self.mapping(root, "the file", known, shared=True)

    def mapping(
        self, node: YamlNode | None, name: str, known: Collection[str], *, shared: bool = False
    ) -> dict[str, YamlNode]:
        """The known keys that have a value. A `shared` mapping also holds other tools' keys."""
        found: dict[str, YamlNode] = {}
        for typed, value in self._pairs(node, name).items():
            key = unaccented(typed).strip().replace("-", "_")
            if key in found:
                raise self.error(value, f"`{typed}` is given twice", "Keep one.")
            if key not in known:
                self._warn_of_unknown(typed, key, value, known, shared)
            elif value.value is not None:
                found[key] = value
        return found

    def settings(self, nodes: dict[str, YamlNode], keys: Keys) -> dict[str, Any]:
        return {
            field: read(self, nodes[key], key)
            for key, (field, read) in keys.items()
            if key in nodes
        }

    def modes(self, node: YamlNode, name: str) -> dict[str, SessionMode]:
        return {
            key.lower(): self._mode(value, key) for key, value in self._pairs(node, name).items()
        }

    def text(self, node: YamlNode, name: str) -> str:
        if not isinstance(node.value, str) or not node.value.strip():
            raise self.error(node, f"`{name}` must be a single value", f"Write `{name}: VALUE`.")
        return node.value.strip()

    def names(self, node: YamlNode, name: str) -> tuple[str, ...]:
        return tuple(item.lower() for item in self.texts(node, name))

    def globs(self, node: YamlNode, name: str) -> tuple[str, ...]:
        paths = [item.replace("\\", "/") for item in self.texts(node, name)]
        if any(".." in path.split("/") for path in paths):
            raise self.error(node, f"`{name}` may not use `..`", "Write paths from the root.")
        return tuple(re.sub(r"^(\.?/)+", "", path) or "." for path in paths)

    def branches(self, node: YamlNode, name: str) -> tuple[str, ...]:
        return tuple(glob.removeprefix("refs/heads/") for glob in self.globs(node, name))

    def logins(self, node: YamlNode, name: str) -> tuple[str, ...]:
        logins = dict.fromkeys(login.removeprefix("@") for login in self.names(node, name))
        for login in logins:
            if not re.fullmatch(r"[\w.-]+(\[bot\])?", login):
                hint = "List each person's login on its own. A team's members cannot be looked up."
                raise self.error(node, f"{login!r} in `{name}` is not a login", hint)
        return tuple(logins)

    def choice(self, node: YamlNode, name: str, options: Collection[str]) -> str:
        value = re.sub("[_ ]", "-", self.text(node, name).lower())
        if value not in options:
            hint = f"{did_you_mean(value, options)}Use one of: {', '.join(options)}."
            raise self.error(node, f"`{name}` cannot be {value!r}", hint)
        return value

    def boolean(self, node: YamlNode, name: str) -> bool:
        value = self.text(node, name).lower()
        return _BOOLEANS[
            value if value in _BOOLEANS else self.choice(node, name, ("true", "false"))
        ]

    def count(self, node: YamlNode, name: str) -> int:
        if not re.fullmatch("[1-9][0-9]{0,11}", value := self.text(node, name)):
            raise self.error(node, f"`{name}` cannot be {value!r}", "Use a whole number above 0.")
        return int(value)

    def asks(self, node: YamlNode, name: str) -> bool:
        return self.choice(node, name, ("takeover", "ask")) == "ask"

    def duration(self, node: YamlNode, name: str) -> float:
        text = self.text(node, name)
        try:
            return times.parse_duration(text)
        except BadInput as error:
            raise self.error(node, error.finding.message, error.finding.hint) from None

    def ttl(self, node: YamlNode, name: str) -> float:
        if (seconds := self.duration(node, name)) > MAX_TTL:
            raise self.error(node, f"`{name}` is over the limit of 8h", "Use 8h or less.")
        return seconds

    def ref_name(self, node: YamlNode, name: str) -> str:
        value = self.text(node, name)
        if re.search(_BAD_REF_NAME, value):
            raise self.error(node, f"git does not allow the name {value!r}", "Choose another.")
        return value

    def error(self, node: YamlNode, message: str, hint: str) -> BadInput:
        return BadInput("bad-policy", message, hint, path=self._path, line=node.line)

    def _mode(self, node: YamlNode, name: str) -> SessionMode:
        fields = self.mapping(node, name, ("permissions", "read_only"), shared=True)
        granted = self.mapping(fields.get("permissions"), "permissions", SPELLINGS, shared=True)
        return SessionMode(
            read_only="read_only" in fields and self.boolean(fields["read_only"], "read_only"),
            permissions={SPELLINGS[key]: self._permission(v, key) for key, v in granted.items()},
        )

    def _permission(self, node: YamlNode, name: str) -> str:
        value = self.text(node, name).lower()
        if value in _BOOLEANS:
            return "write" if _BOOLEANS[value] else "false"
        return self.choice(node, name, _PERMISSIONS)

    def _pairs(self, node: YamlNode | None, name: str) -> dict[str, YamlNode]:
        if node is None or node.value is None:
            return {}
        if not isinstance(node.value, dict):
            raise self.error(node, f"{name} must hold `key: value` lines", "Correct that line.")
        return node.value

    def texts(self, node: YamlNode, name: str) -> list[str]:
        if not isinstance(node.value, list):
            raise self.error(node, f"`{name}` must be a list", f"Write `{name}: [one, two]`.")
        return [self.text(item, name) for item in node.value]

    def _warn_of_unknown(
        self, typed: str, key: str, node: YamlNode, known: Collection[str], shared: bool
    ) -> None:
        meant = near_miss(key, known, cutoff=0.8)
        if meant or not shared:
            hint = f"Did you mean `{meant}`?" if meant else f"The keys are: {', '.join(known)}."
            message = f"unknown key `{typed}` is ignored"
            self.warnings.append(
                Finding("unknown-key", WARNING, message, hint, self._path, node.line)
            )


_TOP_LEVEL: Keys = {
    "default_branch": ("default_branch", _Reader.ref_name),
    "language": ("language", partial(_Reader.choice, options=("en", "fr"))),
    "modes": ("modes", _Reader.modes),
    "priority": ("priority", _Reader.names),
    "invariants": ("invariants", _Reader.globs),
    "landing_branches": ("landing_branches", _Reader.branches),
    "approvers": ("approvers", _Reader.logins),
    "approvals": ("approvals", _Reader.count),
}
_SECTIONS: dict[str, Keys] = {
    "claims": {
        "ttl": ("claim_ttl", _Reader.ttl),
        "require": ("require_claims", _Reader.boolean),
        "stale": ("ask_when_stale", _Reader.asks),
        "auto": ("auto", partial(_Reader.choice, options=("exclusive", "shared"))),
        "free": ("free_paths", _Reader.globs),
        "enforce": ("enforces_claims", _Reader.boolean),
        "combine": ("combines", _Reader.boolean),
    },
    "landing": {
        "test": ("landing_test", _Reader.text),
        "via": ("landing_via", partial(_Reader.choice, options=("push", PULL_REQUEST))),
        "method": ("landing_method", partial(_Reader.choice, options=("merge", SQUASH))),
        "timeout": ("landing_timeout", _Reader.duration),
    },
    "worktrees": {"setup": ("worktree_setup", _Reader.text)},
    "ledger": {
        "branch": ("ledger_branch", _Reader.ref_name),
        "remote": ("ledger_remote", _Reader.ref_name),
        "timeout": ("network_timeout", _Reader.duration),
        "rate": ("ledger_rate", _Reader.count),
    },
    "context": {
        "require_seal": ("require_seal", _Reader.boolean),
        "include": ("included", _Reader.globs),
        "model": ("search_model", _Reader.text),
        "budget": ("bundle_budget", _Reader.count),
    },
}
