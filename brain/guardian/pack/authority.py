"""Roles are granted only what exists, and never what belongs to the leader or to a human."""

from collections.abc import Collection, Iterator

from brain.claims.model import LEADER, ROLES
from brain.guardian.pack.model import BUILT_IN_SUBJECTS, EVERY, REPORT, TASK, Gate, Pack
from brain.guardian.pack.report import Diagnostics, Place
from brain.guardian.pack.structure import PartialPack

_HUMAN_ACTIONS = ("answer", "approve", "revalidate")


def check_roles(draft: PartialPack, report: Diagnostics) -> None:
    pack = draft.pack
    for role, place in _roles_named(pack):
        if role not in ROLES:
            hint = report.suggest(role, ROLES)
            report.error("unsupported-role", place, f"`{role}` is not one of the roles", hint)
    if not draft.is_whole("roles"):
        return
    writable = {name for role in pack.roles.values() for name in role.write} | report.meant
    needed_by = {
        document: name for name, gate in pack.gates.items() for document in _needs(gate, pack)
    }
    for document, gate_name in needed_by.items():
        if document in pack.documents and document not in writable:
            report.error(
                "unwritable-document",
                ("documents", document),
                f"the gate `{gate_name}` needs the document `{document}`, which no role may write",
                f"Add `{document}` to a role's `write`.",
            )


def check_tools(
    pack: Pack, tools: Collection[str], leader_tools: Collection[str], report: Diagnostics
) -> None:
    pending = set(pack.tool_policy.pending_capabilities)
    for role, tool, place in _grants(pack):
        if _is_human_action(tool):
            hint = "Remove it. To ask a human, use a card."
            report.error("human-action-granted", place, f"`{tool}` is for humans only", hint)
        elif tool in leader_tools:
            # A misspelt role is reported as such; it may well be the leader.
            if role != LEADER and role in (EVERY, *ROLES):
                holder = "every role" if role == EVERY else f"`{role}`"
                message = f"`{tool}` is the leader's, but is granted to {holder}"
                report.error("dispatch-not-leader", place, message, f"Grant it to {LEADER} only.")
        elif tool not in tools and tool not in pending:
            hint = report.suggest(tool, tools, "A future tool goes under `pending_capabilities`.")
            report.error("orphan-tool", place, f"the registry has no tool `{tool}`", hint)
    for index, tool in enumerate(pack.tool_policy.pending_capabilities):
        report.warn(
            "pending-capability",
            ("tool_policy", "pending_capabilities", index),
            f"`{tool}` is pending, so no agent is offered it",
            "The registry has it: take it off this list to grant it."
            if tool in tools
            else "Take it off this list once the tool exists, or if it is no longer planned.",
        )


def _roles_named(pack: Pack) -> Iterator[tuple[str, Place]]:
    for role in pack.roles:
        yield role, ("roles", role)
    for mode, by_role in pack.tool_policy.mode_tools.items():
        for role in by_role:
            if role != EVERY:
                yield role, ("tool_policy", "mode_tools", mode, role)
    for index, layer in enumerate(pack.layers):
        for position, role in enumerate(layer.roles):
            yield role, ("layers", index, "roles", position)


def _needs(gate: Gate, pack: Pack) -> tuple[str, ...]:
    if gate.tasks:
        return (TASK, REPORT)
    if gate.card in pack.cards and pack.cards[gate.card].subject not in BUILT_IN_SUBJECTS:
        return (pack.cards[gate.card].subject,)
    return (gate.document,) if gate.document else ()


def _grants(pack: Pack) -> Iterator[tuple[str, str, Place]]:
    for mode, by_role in pack.tool_policy.mode_tools.items():
        for role, tools in by_role.items():
            for index, tool in enumerate(tools):
                yield role, tool, ("tool_policy", "mode_tools", mode, role, index)


def _is_human_action(tool: str) -> bool:
    action = tool.rpartition(".")[2].lower()
    return action in _HUMAN_ACTIONS or action.startswith("validate_")
