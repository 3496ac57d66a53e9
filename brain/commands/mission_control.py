"""What an agent reads of the guardian. Reading never opens a card."""

from dataclasses import dataclass
from typing import Annotated

from brain.claims.model import ROLES
from brain.commands.arguments import Option
from brain.commands.registry import Input, tool
from brain.commands.support import flowmap, inputs, missions, packets
from brain.commands.support.access import GRANTED
from brain.commands.support.next_step import next_step
from brain.commands.support.report import Block, Report, TextTable, Verbatim
from brain.commands.support.standing import MissionStatus, followed
from brain.core.findings import WARNING, Finding
from brain.core.text import one_line
from brain.gate.proposal import Branch
from brain.gate.pull_request import foresee_errors
from brain.guardian.inspector import MissionInspector
from brain.guardian.packs import governing_pack
from brain.guardian.tasks import DONE
from brain.workspace.workspace import Workspace


class Flowmap(MissionStatus):
    digest: str | None
    """Of the branch's change: what a review names under `reviewed`."""
    dispatch_ready: bool
    source: str
    """Where the mission's documents were read."""
    pack_source: str
    lands: bool | None
    """Whether the check would pass this branch's commits. Null if it has none."""
    next: str
    command: str | None
    """The first in `next`."""


@dataclass
class ReadFlowmap(Input):
    mission: inputs.MissionArgument = None
    no_sync: inputs.NoSync = False


@dataclass
class ReadPacket(ReadFlowmap):
    role: Annotated[str | None, Option("default: the session's, or solo_agent", "R")] = None
    task: Annotated[str | None, Option("to choose context for; default: the branch's")] = None


@tool("mission_control.read_flowmap", Flowmap, "mission status", writes=True, access=GRANTED)
def read_flowmap(workspace: Workspace, given: ReadFlowmap) -> Report:
    """Show a mission's stage, each gate with its evidence, and the next step."""
    inspector, findings = missions.look(workspace, sync=not given.no_sync, at_branches=True)
    mission = missions.choose_mission(workspace, inspector, given.mission)
    evaluation = inspector.evaluate(mission)
    standing, steps = followed(workspace, inspector, mission)
    step = next_step(workspace, inspector, mission, steps)
    obstacles = _obstacles(workspace, inspector)
    data = Flowmap(
        **standing,
        digest=standing["change_digest"],
        dispatch_ready=evaluation.is_dispatch_ready,
        source=evaluation.facts.source,
        pack_source=governing_pack(workspace).source,
        lands=None if obstacles is None else not obstacles,
        next=step.text,
        command=step.command,
    )
    unexplained = (f for f in obstacles or () if not f.code.startswith(("gate-", "card-")))
    findings += [finding._replace(severity=WARNING) for finding in unexplained]
    scopes = (scope for task in evaluation.tasks if task.state != DONE for scope in task.scopes)
    return Report(data, _shown(data), findings + inputs.literal_scopes(workspace, scopes))


def _obstacles(workspace: Workspace, inspector: MissionInspector) -> list[Finding] | None:
    """None if the branch has no change."""
    line, repo = inspector.line, workspace.repo
    if not (line.changes and line.tip):
        return None
    branch = Branch(repo, line.tip, line.default_tip, repo.branch() or "HEAD", lands=True)
    return foresee_errors(workspace, branch)


def _shown(data: Flowmap) -> list[Block]:
    draft = ", a draft that blocks nothing" if data["draft"] else ""
    heading = (
        f"Mission {data['mission']} is at the stage {data['mode']} (pack {data['pack']}{draft})."
    )
    sources = f"It was read from {data['source']}, and its pack from {data['pack_source']}."
    body: list[Block] = [one_line(heading), one_line(sources), ""]
    body += flowmap.draw(data)
    if tasks := data["tasks"]:
        rows = [
            (t["id"], t["progress"], t["session"] or "", t["branch"] or "", ", ".join(t["scopes"]))
            for t in tasks
        ]
        body.append(TextTable("Tasks", ("Task", "State", "Session", "Branch", "Scope"), rows))
        body += [one_line(f"- {task['id']}: {task['next']}") for task in tasks if task["next"]]
    if blockers := flowmap.blocker_lines(data):
        body += ["", "Blockers", *blockers]
    if documents := data["next_documents"]:
        body += ["", "Next documents", *(one_line(f"- {each['path']}") for each in documents)]
    if digest := data["digest"]:
        body += ["", f"The branch's change has the digest {digest}"]
    return body + (["", one_line(f"Next: {data['next']}")] if data["next"] else [])


@tool("mission_control.read_packet", packets.Packet, "mission packet", writes=True)
def read_packet(workspace: Workspace, given: ReadPacket) -> Report:
    """Get all that a role needs to know: stage, blockers, tools, instructions and context."""
    role = inputs.choice((given.role or missions.role_of(workspace)).lower(), ROLES, "role")
    inspector, findings = missions.look(workspace, sync=not given.no_sync, at_branches=True)
    mission = missions.choose_mission(workspace, inspector, given.mission)
    packet, blocks, warnings = packets.compile_packet(
        workspace, inspector, mission, role, given.task
    )
    body = [Verbatim("\n" * bool(place) + block) for place, block in enumerate(blocks)]
    return Report(packet, body, [*findings, *warnings])
