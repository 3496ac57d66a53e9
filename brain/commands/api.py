"""The Python API, on the current repository. Each returns what `--json` prints.

A failure raises `brain.core.errors.BrainError`, whose `findings` and `exit_code` say why.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from brain.commands.registry import find_tool
from brain.core.records import Json
from brain.git.process import exit_codes_kept


def call(tool: str, /, **arguments: Any) -> Json:
    """Any tool of `brain --manifest`."""
    with exit_codes_kept():
        report = find_tool(tool).call(arguments)
    result: Json = json.loads(json.dumps(report.as_json()))
    return result


def scan(query: str, limit: int = 10) -> Json:
    return call("context.scan", query=query, limit=limit)


def distribute(nodes: Iterable[Mapping[str, Any]]) -> Json:
    return call("context.distribute", nodes=nodes)


def audit() -> Json:
    return call("context.audit")
