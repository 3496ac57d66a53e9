"""A packet: what an agent is told. It holds no time and no caller, so any clone gives the same."""

from collections.abc import Iterator
from typing import cast

from typing_extensions import TypedDict

from brain.claims.model import LEADER, SESSIONS, SOLO
from brain.commands.context import REFERENCE_NOTE, Delivered, delivered_json, entries_markdown
from brain.commands.support import flowmap, inputs, missions
from brain.context import bundles
from brain.context.entries import Entry
from brain.context.finding import EntrySearch
from brain.context.nodes import Node
from brain.context.search.ranking import NO_MODEL
from brain.context.work_tree import WorkTreeEntries
from brain.core.findings import Finding
from brain.core.text import one_line
from brain.guardian.digests import digest_of
from brain.guardian.evaluator import Evaluation
from brain.guardian.inspector import MissionInspector
from brain.guardian.layers import due_layers
from brain.guardian.layout import mission_folder
from brain.guardian.tasks import DONE
from brain.workspace.workspace import Workspace

_LONGEST_QUERY = 4000


class BindingJson(TypedDict):
    id: str
    event: str
    card: str | None
    fired: bool


class LayerJson(TypedDict):
    file: str
    text: str


class Member(TypedDict):
    session: str
    role: str
    tasks: list[str]


class _Common(missions.MissionStatus):
    role: str
    writes: list[str]
    tools: list[str]
    events: list[BindingJson]
    layers: list[LayerJson]
    context: list[Delivered]
    digest: str


class Packet(_Common, total=False):
    squad: list[Member]
    dispatch_ready: bool


def compile_packet(
    workspace: Workspace, inspector: MissionInspector, mission: str, role: str, task: str | None
) -> tuple[Packet, str, list[Finding]]:
    """The packet, the same as Markdown, and what was withheld."""
    pack, evaluation = inspector.pack, inspector.evaluate(mission)
    layers, withheld = due_layers(inspector, evaluation.mode, role)
    context = _context(workspace, evaluation, role, task)
    common = _Common(
        **missions.standing_json(evaluation, mission_folder(inspector.folder, mission)),
        role=role,
        writes=list(pack.roles[role].write) if role in pack.roles else [],
        tools=list(pack.tool_policy.granted(evaluation.mode, role)),
        events=[
            BindingJson(
                id=b.id, event=b.event, card=b.card or None, fired=b.id in evaluation.facts.fired
            )
            for b in pack.event_policy
        ],
        layers=[LayerJson(file=file, text=text) for file, text in layers.items()],
        context=list(map(delivered_json, context)),
        digest="",
    )
    packet = cast(Packet, common)
    if role != SOLO:
        packet["squad"] = _squad(inspector, evaluation)
    if role == LEADER:
        packet["dispatch_ready"] = evaluation.is_dispatch_ready
    packet["digest"] = digest_of(packet)
    return packet, "\n".join(_markdown(packet, context)), withheld


def _context(
    workspace: Workspace, evaluation: Evaluation, role: str, task: str | None
) -> list[Entry]:
    """By words alone: whether a model is installed must not change the packet."""
    tasks = evaluation.current_tasks or [each for each in evaluation.tasks if each.state != DONE]
    if task:
        inputs.choice(task, [each.id for each in evaluation.tasks], "task")
        tasks = [each for each in evaluation.tasks if each.id == task]
    everything = (d for kind in evaluation.pack.documents for d in evaluation.documents(kind))
    query = " ".join(d.text for d in [each.document for each in tasks] or everything)
    finder = EntrySearch(WorkTreeEntries(workspace), NO_MODEL)
    (bundle,) = bundles.distribute(
        [Node(role, query[:_LONGEST_QUERY], role)],
        lambda words: (hit for hit in finder.find(words) if hit[0].is_verified),
        workspace.policy.bundle_budget,
    )
    return bundle.role_specific


def _squad(inspector: MissionInspector, evaluation: Evaluation) -> list[Member]:
    members = (
        s for s in inspector.state[SESSIONS].values() if s.mission == evaluation.facts.mission
    )
    return [
        Member(
            session=member.id,
            role=member.role,
            tasks=[task.id for task in evaluation.tasks if task.session == member.id],
        )
        for member in sorted(members, key=lambda member: member.id)
    ]


def _markdown(packet: Packet, context: list[Entry]) -> Iterator[str]:
    yield one_line(f"# Mission {packet['mission']}: you are {packet['role']}") + "\n"
    yield (
        one_line(
            f"Mode: {packet['mode']}. You may write: {', '.join(packet['writes']) or 'nothing'}."
        )
        + "\n"
    )
    states = {gate["id"]: gate["state"] for gate in packet["gates"]}
    steps = [
        (f"{m['id']} -> {s['to']}", s["gates"]) for m in packet["flowmap"] for s in m["transitions"]
    ]
    if packet["merge"]:
        steps.append(("to land a change", packet["merge"]))
    yield from _section(
        "Flowmap",
        [f"- {step}: {', '.join(f'{g} ({states[g]})' for g in gates)}" for step, gates in steps],
    )
    yield from _section("Blockers", flowmap.blocker_lines(packet))
    yield from _section(
        "Next documents", [f"- {each['path']}" for each in packet["next_documents"]]
    )
    yield from _section(
        "Tasks",
        [
            f"- {t['id']} ({t['state']}): {t['path']}, in {', '.join(t['scopes'])}"
            for t in packet["tasks"]
        ],
    )
    yield from _section(
        "Squad",
        [
            f"- {m['session']}: {' '.join([m['role'], *m['tasks']])}"
            for m in packet.get("squad", ())
        ],
    )
    yield from _section(
        "Events",
        [
            f"- {each['id']}: on {each['event']}"
            + (f", opens the card {each['card']}" if each["card"] else "")
            for each in packet["events"]
        ],
    )
    yield from _section("Tools", [f"- {name}" for name in packet["tools"]])
    if packet["layers"]:
        yield from [
            "## Instructions\n",
            *(layer["text"].strip() + "\n" for layer in packet["layers"]),
        ]
    yield from entries_markdown("Context", context)
    yield from ([f"{REFERENCE_NOTE}\n"] if any(entry.trust_tier for entry in context) else [])
    yield from ([f"Change: {packet['change_digest']}"] if packet["change_digest"] else [])
    yield f"Packet: {packet['digest']}\n"


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"## {title}\n", *map(one_line, lines), ""] if lines else []
