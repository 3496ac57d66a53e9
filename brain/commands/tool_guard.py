"""The pack's tool policy, applied where a tool runs and so from every front."""

from typing import Protocol, TypeVar

from brain.claims.model import LEADER, SOLO, Session, acting_session
from brain.commands.support.access import ALWAYS, LEADERS, OPEN
from brain.core.errors import Refused, Unreachable
from brain.core.findings import WARNING, Finding
from brain.gate import mission_views
from brain.guardian.evaluator import Evaluation
from brain.guardian.ledger_rules import not_leader
from brain.guardian.pack.model import Pack
from brain.guardian.packs import PackLookup, ValidPack, governing_pack
from brain.workspace.workspace import Workspace

_FOR_PACKS = ("lab.", "mission", "task.")


class Guarded(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def access(self) -> str: ...


G = TypeVar("G", bound=Guarded)


def check_session(workspace: Workspace, tool: Guarded, session: Session) -> list[Finding]:
    """Raises if the tool is refused. A draft pack only warns."""
    found = governing_pack(workspace)
    if found.loaded is None or (found.valid_pack() is None and not _would_block(found, tool)):
        return []
    valid_pack, role = found.require(), session.role or SOLO
    pack = valid_pack.pack
    if is_always_allowed(pack, tool, role):
        return []
    # An answer may have moved the mission on. No sync, since the tool may be a read-only one.
    try:
        workspace.ledger.fetch()
    except Unreachable as outage:
        workspace.ledger.outage = outage
    mode = _mode(workspace, valid_pack, session.mission)
    return _check(pack, tool, role, session.mission, mode)


def offered(workspace: Workspace, every_tool: list[G]) -> list[G]:
    """The tools that this session could use now, by what the clone already knows."""
    session = acting_session(workspace.ledger.read(), workspace.identity.session)
    role = (session and session.role) or SOLO
    tools = [tool for tool in every_tool if tool.access != LEADERS or role == LEADER]
    found = governing_pack(workspace)
    if not (found.loaded or workspace.has_pack_folder):
        return [tool for tool in tools if not tool.name.startswith(_FOR_PACKS)]
    if not (session and session.mission):
        return tools
    if (valid_pack := found.valid_pack()) is None:
        return [tool for tool in tools if not (found.loaded and _would_block(found, tool))]
    pack = valid_pack.pack
    granted = pack.tool_policy.granted(_mode(workspace, valid_pack, session.mission), role)
    return [
        t for t in tools if not pack.blocks or t.name in granted or is_always_allowed(pack, t, role)
    ]


def _mode(workspace: Workspace, valid_pack: ValidPack, mission: str) -> str:
    inspector = mission_views.of_work_tree(workspace, valid_pack)
    return (
        inspector.evaluate(mission).mode
        if inspector.has_mission(mission)
        else valid_pack.pack.initial
    )


def check_mission(evaluation: Evaluation, tool: Guarded, role: str) -> list[Finding]:
    return _check(evaluation.pack, tool, role, evaluation.facts.mission, evaluation.mode)


def is_always_allowed(pack: Pack, tool: Guarded, role: str) -> bool:
    if tool.access == ALWAYS or (tool.access == OPEN and tool.name not in pack.tool_policy.named()):
        return True
    return len(_modes_granting(pack, tool, role)) == len(pack.modes)


def _would_block(found: PackLookup, tool: Guarded) -> bool:
    """A broken pack grants nothing, but must leave the tools that mend it."""
    partial = found.loaded.partial if found.loaded else None
    return tool.access not in (ALWAYS, OPEN) and (partial is None or partial.blocks)


def _check(pack: Pack, tool: Guarded, role: str, mission: str, mode: str) -> list[Finding]:
    if tool.name in pack.tool_policy.granted(mode, role):
        return []
    refusal = _refusal(pack, tool, role, mission, mode)
    if pack.blocks:
        raise refusal
    return [refusal.finding._replace(severity=WARNING)]


def _refusal(pack: Pack, tool: Guarded, role: str, mission: str, mode: str) -> Refused:
    if tool.access == LEADERS and role != LEADER:
        return not_leader(mission)
    if modes := _modes_granting(pack, tool, role):
        message = f"{role} may use {tool.name} in {', '.join(modes)}, but {mission} is in {mode}"
        return Refused("mode-forbids", message, "`brain mission status` says what holds it there.")
    hint = "`brain mission packet` lists the tools of your role."
    return Refused("tool-forbidden", f"the pack does not grant {tool.name} to {role}", hint)


def _modes_granting(pack: Pack, tool: Guarded, role: str) -> list[str]:
    return [mode for mode in pack.modes if tool.name in pack.tool_policy.granted(mode, role)]
