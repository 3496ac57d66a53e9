"""A sample pack, the vocabulary that it needs, and random damage to it."""

import copy
import json

import yaml
from hypothesis import strategies as st

from brain.core.events import TEXT, EventType
from brain.guardian.pack.loading import KnownNames, load_pack

FOLDER = ".brain/guardian/"
PACK = """\
schema: 1
id: sample
status: validated
governs: ["src/**"]
initial: concept

documents:
  concept: {path: concept.md, sections: [Problem, Scope, Acceptance]}
  task: {path: "tasks/*.md", fields: [id, scope], sections: [Done when], template: task.md}
  report: {path: "reports/*.md", fields: [task]}
  qa: {path: "qa/*.md", fields: [task, verdict, reviewed]}

gates:
  concept_written: {document: concept}
  concept_approved: {card: validate_concept, answer: approve}
  tasks_done: {tasks: done}
  reported: {document: report}
  qa_passed: {document: qa, where: {verdict: {eq: pass}}, fresh: true, independent: true}
  run_approved: {card: validate_run}
  work_accepted: {any: [qa_passed, run_approved]}
  review_filed: {event: reviewed}
  closure_approved: {card: validate_closure, answer: close}

modes:
  concept: {}
  tasking: {dispatch: true}
  closing: {}
  done: {final: true}

transitions:
  - {from: concept, to: tasking, gates: [concept_written, concept_approved]}
  - {from: tasking, to: closing, gates: [tasks_done]}
  - {from: closing, to: done, gates: [review_filed, closure_approved]}

merge: [reported, work_accepted]

roles:
  solo_agent: {write: [concept, task, report, scope]}
  team_leader: {write: [concept, task]}
  team_worker: {write: [report, scope]}
  team_qa: {write: [qa]}
  team_observer: {}

tool_policy:
  mode_tools:
    "*":
      "*": [context.scan, mission_control.read_flowmap, mission_guardian.explain_events]
    tasking:
      team_leader: [task.dispatch]
      solo_agent: [task.take]
  pending_capabilities: []

event_policy:
  - {id: migration, event: file.changed, where: {path: {glob: "src/db/**"}}, card: risky_change}
  - {id: reviewed, event: document.changed, where: {document: {in: [qa]}}}
  - id: removal
    event: file.changed
    where:
      change: {not_in: [added, modified]}
    notify: "{path} is gone"

cards:
  validate_concept: {subject: concept, ask: "Is {mission} worth building?"}
  validate_run: {subject: change, ask: "Is {task} good enough?", options: [approve, reject]}
  validate_closure: {subject: mission, ask: "Is {mission} over?", options: [close, continue]}
  risky_change: {subject: change, ask: "May {path} change?", blocking: true}

layers:
  - {file: layers/everyone.md}
  - {file: layers/leader.md, modes: [tasking], roles: [team_leader]}
"""
TEXTS = {
    "layers/everyone.md": (
        "# House rules\n\nBe brief. Leave every file that your task does not\n"
        "mention exactly as you found it this morning.\n"
    ),
    "layers/leader.md": "Hand out small tasks.\n",
    "task.md": "---\nid: {id}\nscope: []\n---\n\n## Done when\n",
}
_EVENTS = (
    EventType("file.changed", "A file changed", {"path": TEXT, "change": TEXT}),
    EventType(
        "document.changed",
        "A mission's document changed",
        dict.fromkeys(("mission", "document", "path", "change"), TEXT),
    ),
)
KNOWN_NAMES = KnownNames(
    tools=(
        "context.scan",
        "mission_control.read_flowmap",
        "mission_guardian.explain_events",
        "task.dispatch",
        "task.take",
    ),
    leader_tools=("task.dispatch",),
    events={event.name: event for event in _EVENTS},
)
DATA = yaml.safe_load(PACK)


def pack_files(text=PACK, name="pack.yml"):
    return {file: content.encode() for file, content in {name: text, **TEXTS}.items()}


def load(files, known=KNOWN_NAMES, **options):
    return load_pack(files.get, FOLDER, known, **options)


def _slots(value):
    """Each (container, key) in the data."""
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])


_WORDS = sorted(
    {word for owner, key in _slots(DATA) for word in (key, owner[key]) if isinstance(word, str)}
    | {"", " ", "no", "defer", "../x", "/x", "**", "{x}", "<<", "description", "é\n"}
)
_WORD = st.sampled_from(_WORDS)
_JUNK = st.recursive(
    _WORD | st.none() | st.booleans() | st.integers(-1, 2) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORD, inner, max_size=3),
    max_leaves=4,
)
_GLOBS = st.sampled_from(["**", "*.md", "tasks/", "notes/**/*.md", "concept.md", "."])


def _mutate(draw, data):
    """Anywhere and anyhow. Most results are invalid."""
    slots = list(_slots(data))
    if not slots:
        return
    any_slot = st.integers(0, len(slots) - 1).map(slots.__getitem__)
    owner, key = draw(any_slot)
    action = draw(st.sampled_from(["delete", "replace", "transplant", "rename"]))
    if action == "delete":
        del owner[key]
    elif action == "replace":
        owner[key] = draw(_JUNK)
    elif action == "transplant":
        donor, donor_key = draw(any_slot)
        owner[key] = copy.deepcopy(donor[donor_key])
    elif isinstance(owner, dict):
        owner[draw(_WORD | st.just(key + "s"))] = owner.pop(key)
    else:
        owner.append(copy.deepcopy(owner[key]))


def _rewire(draw, data):
    """With names of the right kind. Most results are valid, and so reach what uses a pack."""

    def name(section):
        return st.sampled_from(list(DATA[section]))

    gate_names = st.lists(name("gates"), max_size=3)
    action = draw(st.sampled_from(["gate", "guard", "merge", "branch", "path", "subject", "mode"]))
    if action == "gate":
        data["gates"][draw(name("gates"))] = draw(
            st.fixed_dictionaries(
                {"document": name("documents")},
                optional={"fresh": st.booleans(), "independent": st.booleans()},
            )
            | st.fixed_dictionaries({"card": name("cards")})
            | st.fixed_dictionaries({"any": gate_names})
            | st.fixed_dictionaries({"tasks": st.just("done")})
            | st.fixed_dictionaries({"event": st.sampled_from(["migration", "removal"])})
        )
    elif action == "guard":
        data["transitions"][draw(st.integers(0, 2))]["gates"] = draw(gate_names)
    elif action == "merge":
        data["merge"] = draw(gate_names)
    elif action == "branch":
        ends = {"from": draw(name("modes")), "to": draw(name("modes"))}
        data["transitions"].insert(draw(st.integers(0, 3)), {**ends, "gates": draw(gate_names)})
    elif action == "path":
        data["documents"][draw(name("documents"))]["path"] = draw(_GLOBS)
    elif action == "subject":
        subject = draw(name("documents") | st.sampled_from(["change", "mission"]))
        data["cards"][draw(name("cards"))]["subject"] = subject
    else:
        data["modes"][draw(name("modes"))]["dispatch"] = draw(st.booleans())


@st.composite
def mutated_packs(draw):
    """{file name: bytes}: the sample pack in YAML or JSON, with its data or its bytes changed."""
    data = copy.deepcopy(DATA)
    damage = draw(st.sampled_from(["wiring", "wiring", "data", "data", "bytes"]))
    for _ in range(0 if damage == "bytes" else draw(st.integers(1, 3))):
        (_rewire if damage == "wiring" else _mutate)(draw, data)
    if draw(st.booleans()):
        name, text = "pack.json", json.dumps(data, indent="\t")
    else:
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        name, text = "pack.yml", yaml.dump(data, Dumper=dumper, sort_keys=False)
    files = pack_files(text, name)
    if damage == "bytes":
        content = files[name]
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.integers(-60, 20))  # Before the start: that stretch is repeated.
        files[name] = content[:start] + draw(st.binary(max_size=3)) + content[max(end, 0) :]
    return files
