"""Which tools a role may use in a mode. The registry asks before it runs any."""

from brain.claims.model import LEADER
from brain.core.errors import Refused
from brain.guardian.ledger_rules import not_leader
from brain.guardian.pack.model import Pack


def modes_granting(pack: Pack, tool: str, role: str) -> list[str]:
    return [mode for mode in pack.modes if tool in pack.tool_policy.granted(mode, role)]


def refusal(pack: Pack, tool: str, role: str, mission: str, mode: str, *, leads: bool) -> Refused:
    """`leads`: the tool is only ever a leader's."""
    if leads and role != LEADER:
        return not_leader(mission)
    if modes := modes_granting(pack, tool, role):
        message = f"{role} may use {tool} in {', '.join(modes)}, but {mission} is in {mode}"
        return Refused("mode-forbids", message, "`brain mission status` says what holds it there.")
    hint = "`brain mission packet` lists the tools of your role."
    return Refused("tool-forbidden", f"the pack does not grant {tool} to {role}", hint)
