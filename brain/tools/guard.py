"""The pack's tool policy, applied where a tool runs and so from every front."""

from brain.claims.model import LEADER, SESSIONS, SOLO, Session
from brain.claims.workspace import Workspace
from brain.core.errors import Unreachable
from brain.core.findings import WARNING, Finding
from brain.gate import situations
from brain.guardian import tool_policy
from brain.guardian.evaluator import Evaluation
from brain.guardian.pack.model import Pack
from brain.guardian.packs import Found, Rulebook, governing_pack
from brain.tools.registry import ALWAYS, LEADERS, OPEN, Tool, all_tools
from brain.tools.vocabulary import vocabulary


def check_session(workspace: Workspace, tool: Tool, session: Session) -> list[Finding]:
    """Raises if the tool is refused. A draft pack only warns."""
    found = governing_pack(workspace, vocabulary())
    if found.loaded is None or (found.rulebook() is None and not _would_block(found, tool)):
        return []
    rulebook, role = found.require(), session.role or SOLO
    pack = rulebook.pack
    if is_always_allowed(pack, tool, role):
        return []
    # An answer may have moved the mission on. No sync, since the tool may be a read-only one.
    try:
        workspace.ledger.fetch()
    except Unreachable as outage:
        workspace.ledger.outage = outage
    mode = _mode(workspace, rulebook, session.mission)
    return _check(pack, tool, role, session.mission, mode)


def offered(workspace: Workspace) -> list[Tool]:
    """The tools that this session could use now, by what the clone already knows."""
    session = workspace.ledger.read()[SESSIONS].get(workspace.identity.session)
    role = (session and session.role) or SOLO
    tools = [tool for tool in all_tools() if tool.access != LEADERS or role == LEADER]
    if not (session and session.mission):
        return tools
    found = governing_pack(workspace, vocabulary())
    if (rulebook := found.rulebook()) is None:
        return [tool for tool in tools if not (found.loaded and _would_block(found, tool))]
    pack = rulebook.pack
    granted = pack.tool_policy.granted(_mode(workspace, rulebook, session.mission), role)
    return [
        t for t in tools if not pack.blocks or t.name in granted or is_always_allowed(pack, t, role)
    ]


def _mode(workspace: Workspace, rulebook: Rulebook, mission: str) -> str:
    situation = situations.of_work_tree(workspace, rulebook)
    return (
        situation.evaluate(mission).mode
        if situation.has_mission(mission)
        else rulebook.pack.initial
    )


def check_mission(evaluation: Evaluation, tool: Tool, role: str) -> list[Finding]:
    return _check(evaluation.pack, tool, role, evaluation.facts.mission, evaluation.mode)


def is_always_allowed(pack: Pack, tool: Tool, role: str) -> bool:
    if tool.access == ALWAYS or (tool.access == OPEN and tool.name not in pack.tool_policy.named()):
        return True
    return len(tool_policy.modes_granting(pack, tool.name, role)) == len(pack.modes)


def _would_block(found: Found, tool: Tool) -> bool:
    """A broken pack grants nothing, but must leave the tools that mend it."""
    partial = found.loaded.partial if found.loaded else None
    return tool.access not in (ALWAYS, OPEN) and (partial is None or partial.blocks)


def _check(pack: Pack, tool: Tool, role: str, mission: str, mode: str) -> list[Finding]:
    if tool.name in pack.tool_policy.granted(mode, role):
        return []
    refusal = tool_policy.refusal(
        pack, tool.name, role, mission, mode, leads=tool.access == LEADERS
    )
    if pack.blocks:
        raise refusal
    return [refusal.finding._replace(severity=WARNING)]
