"""call, --manifest, and every command that is a tool of the registry."""

import dataclasses
import json
from argparse import Namespace
from typing import Any

from brain.cli.commands.sources import read_source
from brain.core.errors import BadInput
from brain.tools.registry import find_tool
from brain.tools.report import Report


def run(args: Namespace) -> Report:
    tool = find_tool(args.tool)
    typed = {
        field.name: getattr(args, field.name, None) for field in dataclasses.fields(tool.input)
    }
    return tool.run(tool.input(**{name: v for name, v in typed.items() if v is not None}))


def call(args: Namespace) -> Report:
    tool = find_tool(args.tool)
    typed = args.arguments or "{}"
    return tool.call(parse_json(read_source("-") if typed == "-" else typed, "the arguments"))


def manifest(args: Namespace) -> Report:
    from brain.tools.manifest import manifest

    return Report(manifest())


def parse_json(text: str | bytes, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        hint = """Give one object, in single quotes for the shell: '{"name": "value"}'."""
        raise BadInput("bad-json", f"cannot read {what} as JSON ({error})", hint) from None


def need_command(args: Namespace) -> None:
    args.group.error("name one of its commands")
