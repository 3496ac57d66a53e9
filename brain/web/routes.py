"""Each route answers as a command does. None may sync, since a sync writes the ledger."""

from typing import Any

from flask import Blueprint, Response, request

from brain.commands.backlog import tasks_json
from brain.commands.registry import find_tool
from brain.commands.support.report import Report
from brain.commands.support.work import landed_json
from brain.git.repository import Repository
from brain.web import bodies, replies
from brain.workspace.workspace import Workspace

PROJECT = "/projects/<project>"
"""Any name will do: a server has one repository."""
_LAB, _CONTROL = f"{PROJECT}/event-lab", f"{PROJECT}/mission-control"

api = Blueprint("api", __name__, url_prefix="/api")


@api.url_value_preprocessor
def _ignore_project(endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values:
        values.pop("project", None)


@api.get(f"{PROJECT}/board")
def board() -> Response:
    return _call("ledger.status", no_sync=True)


@api.get(f"{PROJECT}/tasks")
def tasks() -> Response:
    workspace = Workspace.open()
    workspace.stay_offline()
    return replies.success(
        Report({"tasks": tasks_json(workspace), "landed": landed_json(workspace)})
    )


@api.get(f"{PROJECT}/who")
def who() -> Response:
    root = Repository().root  # not the folder that the server was started in
    arguments = {"paths": request.args.getlist("path"), "no_sync": True}
    return replies.success(find_tool("ledger.who").call(arguments, root, offline=True))


@api.get(f"{PROJECT}/tampering")
def tampering() -> Response:
    return _call("context.audit", everywhere=True)


@api.get(f"{PROJECT}/signals")
def signals() -> Response:
    return _call("signals.recent", **_query("limit"))


@api.get(f"{PROJECT}/entries")
def entries() -> Response:
    return _call("context.audit")


@api.get(f"{PROJECT}/missions")
def missions() -> Response:
    return _call("mission.list")


@api.get(f"{_CONTROL}/flowmap")
def flowmap() -> Response:
    return _call("mission_control.read_flowmap", mission=_mission(), no_sync=True)


@api.get(f"{_CONTROL}/runtime-packet-preview")
def packet() -> Response:
    chosen = _query("role", "task")
    return _call("mission_control.read_packet", mission=_mission(), no_sync=True, **chosen)


@api.get("/event-lab/catalogs")
def catalogues() -> Response:
    return _call("lab.registry")


@api.get(f"{_LAB}/stream")
def stream() -> Response:
    return _call("lab.stream", **_query("limit"))


@api.post(f"{_LAB}/inspect")
def inspect() -> Response:
    return _call("lab.inspect", event=bodies.event(_body()))


@api.get(f"{_LAB}/pack-validator")
def validate() -> Response:
    return _call("mission_guardian.check_pack", **_query("strict"))


@api.get(f"{_LAB}/scenarios")
def replay() -> Response:
    return _call("lab.replay")


@api.post(f"{_LAB}/scenarios/dry-run")
def dry_run() -> Response:
    return _call("lab.dry_run", scenario=bodies.scenario(_body()))


@api.post(f"{_LAB}/scenarios")
def save() -> Response:
    return _call(
        "lab.save", **_query("name", "replace", "version") | bodies.named_scenario(_body())
    )


def _call(tool: str, /, **arguments: Any) -> Response:
    return replies.success(find_tool(tool).call(arguments, offline=True))


def _query(*names: str) -> dict[str, str]:
    return {name: request.args[name] for name in names if request.args.get(name)}


def _body() -> Any:
    return bodies.parse(request.get_data())


def _mission() -> str | None:
    """The one asked for, or the only one; else the tool goes by the branch's commits."""
    if named := request.args.get("mission") or request.args.get("missionId"):
        return named
    known = find_tool("mission.list").call({}, offline=True).data["missions"]
    return str(known[0]["id"]) if len(known) == 1 else None
