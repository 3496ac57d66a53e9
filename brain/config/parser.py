"""Reading `brain-compose.yml` and its local file. Keys of other tools are left alone."""

import re
from collections.abc import Collection
from typing import Any

from brain.config.file_types import SPELLINGS
from brain.config.policy import MAX_TTL, LocalSettings, Policy, SessionMode
from brain.core import limits, times
from brain.core.encoding import decode_stored, encoding_warnings
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.text import did_you_mean, near_miss, unaccented
from brain.core.yaml_nodes import YamlNode, parse_yaml

_TOP_LEVEL = (
    "default_branch",
    "language",
    "modes",
    "priority",
    "invariants",
    "landing_branches",
    "approvers",
    "approvals",
    "claims",
    "ledger",
    "context",
)
_CLAIMS = ("ttl", "require", "stale", "auto", "free", "enforce")
_CONTEXT = ("require_seal", "include", "model", "budget")
_AUTO = ("exclusive", "shared")
_PERMISSIONS = ("write", "confirm", "scope-only", "read", "false")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_BAD_REF_NAME = r"^[-/.]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|[/.]$|\.lock$"


def parse_policy(data: bytes, path: str) -> Policy:
    reader = _Reader(path)
    top = reader.document(data, _TOP_LEVEL)
    claims = reader.mapping(top.get("claims"), "claims", _CLAIMS)
    ledger = reader.mapping(top.get("ledger"), "ledger", ("branch", "remote", "timeout", "rate"))
    context = reader.mapping(top.get("context"), "context", _CONTEXT)
    settings: dict[str, Any] = {}
    for field, section, key, read in (
        ("default_branch", top, "default_branch", reader.ref_name),
        ("language", top, "language", lambda node, key: reader.choice(node, key, ("en", "fr"))),
        ("modes", top, "modes", reader.modes),
        ("priority", top, "priority", reader.names),
        ("invariants", top, "invariants", reader.globs),
        ("landing_branches", top, "landing_branches", reader.branches),
        ("approvers", top, "approvers", reader.logins),
        ("approvals", top, "approvals", reader.count),
        ("claim_ttl", claims, "ttl", reader.ttl),
        ("require_claims", claims, "require", reader.boolean),
        ("ask_when_stale", claims, "stale", reader.asks),
        ("auto", claims, "auto", lambda node, key: reader.choice(node, key, _AUTO)),
        ("free_paths", claims, "free", reader.globs),
        ("enforces_claims", claims, "enforce", reader.boolean),
        ("ledger_rate", ledger, "rate", reader.count),
        ("ledger_branch", ledger, "branch", reader.ref_name),
        ("ledger_remote", ledger, "remote", reader.ref_name),
        ("network_timeout", ledger, "timeout", reader.duration),
        ("require_seal", context, "require_seal", reader.boolean),
        ("included", context, "include", reader.globs),
        ("search_model", context, "model", reader.text),
        ("bundle_budget", context, "budget", reader.count),
    ):
        if key in section:
            settings[field] = read(section[key], key)
    policy = Policy(**settings, warnings=tuple(reader.warnings))
    if policy.ledger_branch == policy.default_branch:
        node = ledger.get("branch") or top["default_branch"]
        raise reader.error(node, "the ledger needs a branch of its own", "Name another branch.")
    if policy.approvals > max(len(policy.approvers), 1):
        message = f"`approvals` is {policy.approvals}, but fewer `approvers` are listed"
        raise reader.error(top["approvals"], message, "List more logins, or ask for fewer.")
    return policy


def parse_local_settings(data: bytes, path: str) -> LocalSettings:
    reader = _Reader(path)
    top = reader.document(data, ("instance", "mode", "default_mode", "instances"))
    values = {key: reader.text(node, key) for key, node in top.items() if key != "instances"}
    mode = values.get("mode") or values.get("default_mode", "")
    return LocalSettings(values.get("instance", ""), mode.lower(), tuple(reader.warnings))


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

    def modes(self, node: YamlNode, name: str) -> dict[str, SessionMode]:
        return {
            key.lower(): self._mode(value, key) for key, value in self._pairs(node, name).items()
        }

    def text(self, node: YamlNode, name: str) -> str:
        if not isinstance(node.value, str) or not node.value.strip():
            raise self.error(node, f"`{name}` must be a single value", f"Write `{name}: VALUE`.")
        return node.value.strip()

    def names(self, node: YamlNode, name: str) -> tuple[str, ...]:
        return tuple(item.lower() for item in self._texts(node, name))

    def globs(self, node: YamlNode, name: str) -> tuple[str, ...]:
        paths = [item.replace("\\", "/") for item in self._texts(node, name)]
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
        value = self.text(node, name).lower()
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

    def _texts(self, node: YamlNode, name: str) -> list[str]:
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
