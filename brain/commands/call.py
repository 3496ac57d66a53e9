"""Calling any tool with JSON."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

from brain.commands.arguments import Argument
from brain.commands.registry import Input, command, find_tool
from brain.commands.support.report import Report
from brain.commands.support.sources import read_source
from brain.core.errors import BadInput

_IN_THE_SHELL = """Give one object, in single quotes for the shell: '{"name": "value"}'."""


@dataclass
class CallTool(Input):
    tool: Annotated[str, Argument()]
    arguments: Annotated[str, Argument("an object; - for standard input", "JSON")] = ""


@command("call")
def call(given: CallTool) -> Report:
    """Call a tool of `brain --manifest`, and print JSON."""
    tool = find_tool(given.tool)
    typed = given.arguments or "{}"
    return tool.call(parse_json(read_source("-") if typed == "-" else typed, "the arguments"))


def parse_json(text: str | bytes, what: str, hint: str = _IN_THE_SHELL) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput("bad-json", f"cannot read {what} as JSON ({error})", hint) from None
