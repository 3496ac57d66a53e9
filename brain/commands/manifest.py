"""The registry as JSON Schema, for programs that call the tools."""

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from brain.commands.registry import Tool, all_tools
from brain.core.records import Json
from brain.version import __version__


class FindingJson(TypedDict):
    code: str
    severity: str
    message: str
    hint: str
    path: str | None
    line: int | None


def manifest() -> Json:
    return {"name": "git-brain", "version": __version__, "tools": list(map(describe, all_tools()))}


def describe(tool: Tool) -> Json:
    output = TypeAdapter(tool.output).json_schema()
    findings = {"type": "array", "items": TypeAdapter(FindingJson).json_schema()}
    output["properties"] = {"ok": {"type": "boolean"}, **output["properties"], "findings": findings}
    output["required"] = ["ok", *output.get("required", ()), "findings"]
    return {
        "name": tool.name,
        "description": tool.description,
        "read_only": not tool.writes,
        "input_schema": TypeAdapter(tool.input).json_schema(),
        "output_schema": output,
    }
