"""Finding the event or the scenario in a request's body. The tool checks what is found."""

from typing import Any

from brain.commands.call import parse_json


def parse(data: bytes) -> Any:
    hint = 'Give one object, such as {"type": "file.changed", "path": "README.md"}.'
    return parse_json(data, "this", hint)


def event(body: Any) -> Any:
    """A text under `event` is no wrapper: it is a bare event's type."""
    is_wrapped = isinstance(body, dict) and isinstance(body.get("event"), dict)
    return body["event"] if is_wrapped else body


def scenario(body: Any) -> Any:
    """A scenario, a single event, or a saved one's name; bare or wrapped."""
    if isinstance(body, dict):
        body = body.get("scenario", body)
    if not isinstance(body, dict):
        return body
    if body.keys() & {"type", "event"}:
        return {"events": [event(body)]}
    return _without_name(body) or body.get("name", {})


def named_scenario(body: Any) -> dict[str, Any]:
    """A name alone stands for the saved scenario, as it does on the command line."""
    if not isinstance(body, dict):
        return {"scenario": body}
    inner = body.get("scenario")
    if "name" not in body and isinstance(inner, dict):
        body = inner
    if "name" not in body:
        return {"scenario": scenario(body)}
    rest = _without_name(body)
    return {"name": body["name"], "scenario": scenario(rest) if rest else body["name"]}


def _without_name(body: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key != "name"}
