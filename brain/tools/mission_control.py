"""What an agent reads of the guardian. Reading never opens a card."""

from dataclasses import dataclass

from brain.claims.model import ROLES
from brain.claims.workspace import Workspace
from brain.core.text import one_line
from brain.guardian.layout import mission_folder
from brain.guardian.tasks import DONE
from brain.tools import flowmap, inputs, missions, packets
from brain.tools.registry import GRANTED, Input, tool
from brain.tools.report import Block, Report, Table, Verbatim


class Flowmap(missions.Standing):
    digest: str | None
    """Of the branch's change: what a review names under `reviewed`."""
    dispatch_ready: bool


@dataclass
class ReadFlowmap(Input):
    mission: str | None = None
    """By default the session's, or the one that the branch's commits name."""
    no_sync: bool = False
    """Do not contact the remote."""


@dataclass
class ReadPacket(ReadFlowmap):
    role: str | None = None
    """By default the session's, or solo_agent."""
    task: str | None = None
    """The task to choose context for. By default the branch's, or all that are open."""


@tool("mission_control.read_flowmap", Flowmap, writes=True, access=GRANTED)
def read_flowmap(workspace: Workspace, given: ReadFlowmap) -> Report:
    """Show a mission's mode, each gate with its evidence, and the next step."""
    situation, findings = missions.look(workspace, sync=not given.no_sync)
    mission = missions.choose_mission(workspace, situation, given.mission)
    evaluation = situation.evaluate(mission)
    standing = missions.standing_json(evaluation, mission_folder(situation.folder, mission))
    draft = "" if situation.pack.blocks else ", a draft that blocks nothing"
    heading = one_line(
        f"Mission {mission} is in {evaluation.mode} (pack {situation.pack.id}{draft})."
    )
    body: list[Block] = [heading, "", *flowmap.draw(standing)]
    if evaluation.tasks:
        rows = [(t.id, t.state, t.session, ", ".join(t.scopes)) for t in evaluation.tasks]
        body.append(Table("Tasks", ("Task", "State", "Session", "Scope"), rows))
    if blockers := flowmap.blocker_lines(standing):
        body += ["", "Blockers", *blockers]
    if documents := standing["next_documents"]:
        body += ["", "Next documents", *(one_line(f"- {each['path']}") for each in documents)]
    if digest := standing["change_digest"]:
        body += ["", f"The branch's change has the digest {digest}"]
    data = Flowmap(**standing, digest=digest, dispatch_ready=evaluation.is_dispatch_ready)
    scopes = (scope for task in evaluation.tasks if task.state != DONE for scope in task.scopes)
    return Report(data, body, findings + inputs.literal_scopes(workspace, scopes))


@tool("mission_control.read_packet", packets.Packet, writes=True)
def read_packet(workspace: Workspace, given: ReadPacket) -> Report:
    """Get all that a role needs to know: mode, blockers, tools, instructions and context."""
    role = inputs.choice((given.role or missions.role_of(workspace)).lower(), ROLES, "role")
    situation, findings = missions.look(workspace, sync=not given.no_sync)
    mission = missions.choose_mission(workspace, situation, given.mission)
    packet, text, warnings = packets.compile_packet(workspace, situation, mission, role, given.task)
    return Report(packet, [Verbatim(text)], [*findings, *warnings])
