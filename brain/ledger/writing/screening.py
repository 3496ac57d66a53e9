"""Every write passes here on its way into a commit, and loses its secrets.

All text is filtered unless it is listed below, so a new field is safe before anyone thinks of it.
"""

from typing import Any

from brain.core.findings import WARNING, Finding
from brain.core.withholding import WITHHELD, withhold
from brain.ledger.operations import Operation

SOMETHING_WITHHELD = Finding(
    "secret-withheld",
    WARNING,
    f"what looks like a secret was replaced with {WITHHELD}, since others can read the ledger",
    "If someone needs it, tell them where it is kept.",
)

_NAMES = {
    *("path", "files", "scope", "scopes", "branch", "pushed_branch", "tip", "blob"),
    *("id", "ids", "key", "session", "session_id", "abandoned", "to", "sender"),
    *("decision", "decision_id", "confirmed", "mission", "task", "binding", "subject"),
    *(
        "acknowledged",
        "announced",
        "migration",
        "target",
        "branches",
        "holder",
        "after",
        "name",
        "names",
        "done",
    ),
}
"""A name, or a list of them. It must stay as it is, or it would name something else."""
_WITHOUT_WORDS = {
    *("wanted", "shares", "progress", "conflicts", "about", "versions", "signature", "marks"),
    *("standings", "late", "claim_id", "work", "new_waits", "claims"),
}
"""Records that hold only names and numbers. The writes of the hooks have no others."""


def screened(operation: Operation) -> Operation:
    return operation._replace(arguments=_screened("", dict(operation.arguments)))


def _screened(name: str, value: Any) -> Any:
    if name in _WITHOUT_WORDS:
        return value
    if isinstance(value, dict):
        return {key: _screened(key, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_screened(name, item) for item in value]
    return withhold(value) if isinstance(value, str) and name not in _NAMES else value
