import codecs
import json
import re

import pytest
from jsonschema import Draft202012Validator

from brain.core.errors import BadInput
from brain.core.events import BOOLEAN, NUMBER, EventType
from brain.guardian.pack.loading import load_pack
from brain.guardian.pack.model import fill
from brain.guardian.pack.predicates import check
from brain.guardian.pack.schema import json_schema
from tests.guardian.packs import DATA, FOLDER, KNOWN_NAMES, PACK, TEXTS, load, pack_files
from tests.world import PROJECT

AS_JSON = json.dumps(DATA, indent="\t")
TRACKED = {"src/db/tables.py": lambda: b"x = 1\n"}
LAST_STEP = "closure_approved]}\n"
LAST_MODE = "  done: {final: true}\n"
REMOVAL = "change: {not_in: [added, modified]}"


def edited(*changes, text=PACK):
    for old, new in changes:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def line_of(text, fragment):
    assert text.count(fragment) == 1, fragment
    return text.count("\n", 0, text.index(fragment)) + 1


def places(loaded):
    return [(finding.code, finding.line) for finding in loaded.findings]


# The code, an edit, words of the finding, and text on its line if that is not the edit's.
ERRORS = [
    ("syntax", "merge: [reported, work_accepted]", "merge: [reported", "not valid YAML"),
    ("duplicate-key", "  closing: {}\n", "  closing: {}\n  'closing': {}\n", "twice", "'closing'"),
    ("duplicate-key", "id: removal", "id: migration ", "two bindings"),
    ("duplicate-key", "documents:\n", "documents:\n  scope: {path: s}\n", "means", "path: s}"),
    ("unsupported-schema", "schema: 1", "schema: 2", "schema: 1"),
    ("unsupported-schema", "schema: 1\n", "", "is missing", "id: sample"),
    ("unknown-key", "transitions:", "transitons:", "Did you mean transitions?"),
    ("unknown-key", "path: concept.md", "pth: concept.md", "Did you mean path?"),
    ("unknown-key", "gates: [tasks_done]", "gate: [tasks_done]", "Did you mean gates?"),
    ("unknown-key", "  mode_tools:", "  modes_tools:", "Did you mean mode_tools?"),
    ("unknown-key", "{tasks: done}", "{tasks: done, shell: x}", "The keys are: answer, any"),
    ("missing-key", "initial: concept\n", "", "`initial` is missing", "schema: 1"),
    ("missing-key", "{from: tasking, to: closing,", "{from: tasking,", "`transitions[1].to`"),
    ("wrong-type", 'governs: ["src/**"]', "governs: src", "must be a list"),
    ("wrong-type", "status: validated", "status: validate", "Did you mean validated?"),
    ("wrong-type", "{final: true}", "{final: maybe}", "true or false"),
    ("wrong-type", "  closing: {}", "  closing:", "`{}` for none"),
    ("wrong-type", "{tasks: done}", "{tasks: done, document: qa}", "mixes `document` and `tasks`"),
    ("wrong-type", "tasks_done: {tasks: done}", "tasks_done: {}", "checks nothing"),
    ("wrong-type", "{tasks: done}", "{tasks: done, fresh: true}", "only a document gate"),
    ("wrong-type", "[qa_passed, run_approved]", "[ ]", "1 or more"),
    ("wrong-type", "[close, continue]", "[close]", "2 or more"),
    ("wrong-type", "[close, continue]", "[close, [x]]", "must be text"),
    ("wrong-type", "[close, continue]", "[close, Close]", "repeats"),
    ("wrong-type", "[close, continue]", "[close, Defer]", "`defer`"),
    ("wrong-type", "card: risky_change}", "card: risky_change, notify: x}", "both"),
    ("wrong-type", "{verdict: {eq: pass}}", "{verdict: pass}", "verdict: {eq: VALUE}"),
    ("wrong-type", REMOVAL, "change: {}", "needs an operator"),
    ("unknown-reference", "initial: concept", "initial: concpt", "Did you mean concept?"),
    ("unknown-reference", "to: closing", "to: closng", "Did you mean closing?"),
    ("unknown-reference", "[tasks_done]", "[task_done]", "Did you mean tasks_done?"),
    ("unknown-reference", "merge: [reported", "merge: [reportd", "Did you mean reported?"),
    ("unknown-reference", "any: [qa_passed", "any: [qa_past", "Did you mean qa_passed?"),
    ("unknown-reference", "{document: report}", "{document: reprt}", "Did you mean report?"),
    ("unknown-reference", "card: risky_change", "card: risky_chang", "mean risky_change?"),
    ("unknown-reference", "{event: reviewed}", "{event: reviewd}", "Did you mean reviewed?"),
    ("unknown-reference", "answer: close", "answer: approve ", "Use one of: close, continue"),
    ("unknown-reference", "subject: mission", "subject: mision", "Did you mean mission?"),
    ("unknown-reference", "write: [qa]", "write: [QA]", "Did you mean qa?"),
    ("unknown-reference", "    tasking:\n", "    taskin:\n", "Did you mean tasking?"),
    ("unknown-reference", "modes: [tasking]", "modes: ['*']", "no mode named"),
    ("missing-layer", "layers/leader.md", "layers/gone.md", "layer layers/gone.md"),
    ("missing-layer", "template: task.md", "template: gone.md", "template gone.md"),
    ("path-escapes", "layers/leader.md", "layers/../../x.md", "the pack's folder"),
    ("path-escapes", "template: task.md", "template: 'C:\\x.md'", "the pack's folder"),
    ("path-escapes", "path: concept.md", "path: /concept.md", "the mission's folder"),
    ("path-escapes", '["src/**"]', '["../**"]', "the repository"),
    ("unknown-placeholder", "May {path}", "May {pth}", "Did you mean path?"),
    ("unknown-placeholder", "Is {task}", "Is {path}", "a gate opens this card"),
    ("unknown-placeholder", "{path} is gone", "{task} is gone", "no such field"),
    ("no-final", "{final: true}", "{}", "final: true", "modes:\n"),
    ("no-final", "  closing: {}", "  closing: {final: true}", "leaves it", "from: closing"),
    ("unreachable-mode", LAST_MODE, LAST_MODE + "  lost: {final: true}\n", "`lost`", "lost:"),
    ("dead-end", "  - {from: closing,", "  - {from: tasking,", "`closing`", "  closing: {}"),
    (
        "cycle",
        LAST_STEP,
        LAST_STEP + "  - {from: closing, to: concept, gates: [reported]}\n",
        "concept -> tasking -> closing -> concept",
        "to: concept",
    ),
    ("cycle", "run_approved]}", "run_approved, work_accepted]}", "work_accepted -> work_accepted"),
    ("unknown-event", "migration, event: file.changed", "migration, event: file.change", "mean"),
    ("unknown-field", "{path: {glob", "{paht: {glob", "Did you mean path?"),
    ("unknown-field", "{verdict: {eq", "{verdit: {eq", "Did you mean verdict?"),
    ("unknown-operator", "not_in:", "notin:", "Did you mean not_in?"),
    ("operator-type", "{eq: pass}", "{eq: [pass]}", "one value"),
    ("operator-type", "{in: [qa]}", "{in: qa}", "takes a list"),
    ("operator-type", "[added, modified]", "[ ]", "one value or more"),
    ("operator-type", "{eq: pass}", "{eq: {a: b}}", "a value or a list"),
    ("orphan-tool", "[task.take]", "[task.tak]", "Did you mean task.take?"),
    ("unsupported-role", "  team_observer:", "  team_observr:", "Did you mean team_observer?"),
    ("unsupported-role", "team_leader: [task.d", "team_lead: [task.d", "Did you mean team_leader?"),
    ("unsupported-role", "roles: [team_leader]", "roles: [boss]", "Use one of: solo_agent"),
    ("dispatch-not-leader", "[task.take]", "[task.take, task.dispatch]", "`solo_agent`"),
    ("dispatch-not-leader", "[context.scan,", "[task.dispatch,", "every role"),
    ("human-action-granted", "[task.take]", "[card.answer]", "humans only"),
    ("human-action-granted", "[task.take]", "[mission.validate_run]", "humans only"),
    ("unwritable-document", "{write: [qa]}", "{}", "`qa_passed`", "  qa: {path"),
]
WARNINGS = [
    ("unused-definition", "merge: [reported, ", "merge: [", "gate `reported`", "  reported:"),
    ("unused-definition", "cards:\n", "cards:\n  x: {subject: qa, ask: Y}\n", "card", "ask: Y"),
    ("unused-definition", "documents:\n", "documents:\n  x: {path: y}\n", "document", "path: y"),
    ("unused-definition", '    notify: "{path} is gone"\n', "", "binding", "id: removal"),
    (
        "ungated-transition",
        LAST_STEP,
        LAST_STEP + "  - {from: concept, to: done}\n",
        "`concept` to `done`",
        "to: done}",
    ),
    ("glob-matches-nothing", '["src/**"]', '["lib/**"]', "lib/**"),
    ("glob-matches-nothing", "src/db/**", "src/db/*.sql", "src/db/*.sql"),
    ("pending-capability", "capabilities: []", "capabilities: [impact.assess]", "impact.assess"),
]


def the_one_finding(case, **options):
    code, old, new, words, *at = case
    text = edited((old, new))
    loaded = load(pack_files(text), tracked=TRACKED, **options)
    assert places(loaded) == [(code, line_of(text, at[0] if at else new))]
    (finding,) = loaded.findings
    assert finding.path == FOLDER + "pack.yml"
    assert words in f"{finding.message} {finding.hint}"
    return finding, loaded.pack


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: case[0])
def test_one_mistake_is_one_error_at_its_line(case):
    finding, pack = the_one_finding(case)
    assert (finding.severity, pack) == ("error", None)


@pytest.mark.parametrize("case", WARNINGS, ids=lambda case: case[0])
@pytest.mark.parametrize(("strict", "severity"), [(False, "warning"), (True, "error")])
def test_a_warning_is_an_error_when_strict_and_keeps_the_pack(case, strict, severity):
    finding, pack = the_one_finding(case, strict=strict)
    assert (finding.severity, pack.id) == (severity, "sample")


def test_the_sample_is_clean_and_says_how_much_was_checked():
    loaded = load(pack_files(), tracked=TRACKED, strict=True)
    assert loaded.findings == []
    assert loaded.texts == TEXTS
    assert loaded.pack.blocks
    assert loaded.checked.items() >= {"modes": 4, "gates": 9, "bindings": 3, "tools": 5}.items()
    kinds = {gate.kind for gate in loaded.pack.gates.values()}
    assert kinds == {"document", "card", "tasks", "event", "any"}


def test_a_draft_does_not_block():
    draft = edited(("status: validated", "status: draft_for_validation"))
    assert load(pack_files(draft)).pack.blocks is False


def test_all_findings_come_in_one_run_in_the_order_of_their_lines():
    text = edited(
        ("id: sample", "description: déjà vu\ndescription: again"),
        ("  - {from: concept,", "  - nonsense\n  - {from: concept,"),
        ("[tasks_done]", "[[x], task_done]"),
        ("team_qa: {write", "team_qa: {colour: red, write"),
        ("[task.take]", "[task.tak]"),
        ("not_in:", "outside:"),
        ("layers/leader.md", "gone.md"),
    )
    assert places(load(pack_files(text))) == [
        ("missing-key", 1),
        ("duplicate-key", 3),
        ("wrong-type", line_of(text, "nonsense")),
        ("unknown-reference", line_of(text, "[[x]")),
        ("wrong-type", line_of(text, "[[x]")),
        ("unknown-key", line_of(text, "colour")),
        ("orphan-tool", line_of(text, "task.tak]")),
        ("unknown-operator", line_of(text, "outside")),
        ("missing-layer", line_of(text, "gone.md")),
    ]


def test_tasks_and_dispatch_need_their_documents():
    text = PACK.replace("  task: {", "  job: {").replace("concept, task", "concept, job")
    assert places(load(pack_files(text))) == [
        ("unknown-reference", line_of(text, "{tasks: done}")),
        ("unknown-reference", line_of(text, "dispatch: true")),
    ]


def test_a_card_may_only_use_fields_that_all_its_events_have():
    text = edited(("May {path}", "May {document}"), ("[qa]}}}", "[qa]}}, card: risky_change}"))
    loaded = load(pack_files(text))
    assert places(loaded) == [("unknown-placeholder", line_of(text, "May {document}"))]
    assert list(loaded.broken_bindings) == ["migration"]


@pytest.mark.parametrize(
    ("predicate", "is_valid"),
    [
        ("lines: {in: [3, 4.5]}", True),
        ("binary: {eq: True}", True),
        ("lines: {eq: many}", False),
        ("lines: {glob: '3'}", False),
        ("binary: {eq: yes}", False),
    ],
)
def test_an_operand_must_suit_the_kind_of_its_field(predicate, is_valid):
    fields = {**KNOWN_NAMES.events["file.changed"].fields, "lines": NUMBER, "binary": BOOLEAN}
    events = {**KNOWN_NAMES.events, "file.changed": EventType("file.changed", "", fields)}
    loaded = load(pack_files(edited((REMOVAL, predicate))), KNOWN_NAMES._replace(events=events))
    assert places(loaded) == ([] if is_valid else [("operator-type", line_of(PACK, REMOVAL))])


def test_broken_bindings_are_named_and_none_is_left_matching_more_than_was_written():
    loaded = load(pack_files(edited(("{glob:", "{like:"), (REMOVAL, "change: deleted"))))
    codes = {name: [f.code for f in own] for name, own in loaded.broken_bindings.items()}
    assert codes == {"migration": ["unknown-operator"], "removal": ["wrong-type"]}
    migration, reviewed = loaded.partial.event_policy
    assert reviewed.id == "reviewed"
    assert check(migration.where, {"path": "src/db/a"}).result == "error"


def test_no_pack_is_none_and_two_are_an_error():
    assert load({"layers/leader.md": b"x"}) is None
    assert load(pack_files(name="pack.yaml")).path == FOLDER + "pack.yaml"
    loaded = load(pack_files() | {"pack.json": AS_JSON.encode()})
    assert (loaded.pack, places(loaded)) == (None, [("two-packs", 1)])


@pytest.mark.parametrize(
    ("text", "name"), [(PACK, "pack.yml"), (AS_JSON, "pack.json")], ids=["yaml", "json"]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_read_alike_however_an_editor_saved_them(text, name, encoding):
    files = {
        file: content.decode().replace("\n", "\r\n").encode(encoding)
        for file, content in pack_files(text, name).items()
    }
    loaded = load(files)
    assert (loaded.findings, loaded.texts) == ([], TEXTS)
    assert loaded.pack == load(pack_files()).pack


def test_yes_no_and_on_stay_text():
    text = edited(
        ("[close, continue]", "[yes, no]"),
        ("answer: close", "answer: yes"),
        ("id: sample", "id: on"),
    )
    pack = load(pack_files(text)).pack
    assert (pack.id, pack.cards["validate_closure"].options) == ("on", ("yes", "no"))


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("syntax", '"initial": "concept"', '"initial": concept'),
        ("syntax", '"sample"', '"\\ud800"'),
        ("duplicate-key", '"initial": "concept"', '"initial": "concept", "id": "x"'),
        ("unknown-reference", '"to": "closing"', '"to": "closng"'),
        ("wrong-type", '"sample"', "null"),
        ("too-large", '"sample"', "[" * 70 + "]" * 70),
    ],
)
def test_json_findings_have_lines(code, old, new):
    text = edited((old, new), text=AS_JSON)
    assert places(load(pack_files(text, "pack.json"))) == [(code, line_of(text, new))]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("pack.yml", b"", "wrong-type"),
        ("pack.yml", b"\0\1", "not-text"),
        ("pack.yml", b"#" * (2 * 1024 * 1024 + 1), "too-large"),
        ("pack.yml", b"[" * 70 + b"]" * 70, "too-large"),
        ("pack.yml", b"merge: [&a " + b"x" * 100_000 + b", *a" * 30 + b"]", "too-large"),
        ("pack.json", b"[" * 50_000, "too-large"),
        ("pack.json", b"[" + b"1," * 100_000 + b"1]", "too-large"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_a_pack_is_one_finding(name, content, code):
    assert places(load({name: content})) == [(code, 1)]


@pytest.mark.parametrize(
    ("link", "line"), [("pack.yml", 1), ("layers/leader.md", line_of(PACK, "layers/leader.md"))]
)
def test_what_the_reader_refuses_is_a_finding(link, line):
    def read(name):
        if name == link:
            raise BadInput("path-escapes", "this is a link", "Use a file.")
        return pack_files().get(name)

    assert places(load_pack(read, FOLDER, KNOWN_NAMES)) == [("path-escapes", line)]


def test_the_reader_is_only_asked_for_plain_names_inside_the_folder():
    files = pack_files(edited(("layers/leader", "../x"), ("layers/every", "./layers//every")))
    asked = []
    loaded = load_pack(lambda name: asked.append(name) or files.get(name), "", KNOWN_NAMES)
    assert asked == ["pack.yml", "pack.yaml", "pack.json", "layers/everyone.md", "task.md"]
    assert "./layers//everyone.md" in loaded.texts


def test_a_long_chain_of_any_gates_is_refused():
    chain = "".join(f"  g{n}: {{any: [g{n + 1}]}}\n" for n in range(2000))
    text = edited(
        ("gates:\n", f"gates:\n{chain}  g2000: {{tasks: done}}\n"), ("merge: [", "merge: [g0, ")
    )
    assert places(load(pack_files(text))) == [("too-large", line_of(text, "  g1967:"))]


def test_text_in_code_finds_a_rewrapped_sentence_in_source_files_only():
    copy = (
        'import x\n\nRULE = (\n    "Leave every file that your task "\n'
        '    "does not mention   exactly as you found it this morning."\n)\n'
    )
    tracked = TRACKED | {
        "src/rule.py": copy.encode,
        "src/rule.ps1": lambda: codecs.BOM_UTF16_LE + copy.encode("utf-16-le"),
        "src/short.py": lambda: b'"Hand out small tasks."',
        **dict.fromkeys(["notes.md", "a.yml", "a.json", FOLDER + "a.py"], pytest.fail),
    }
    findings = load(pack_files(), tracked=tracked).findings
    assert [(f.code, f.severity, f.path, f.line) for f in findings] == [
        ("text-in-code", "warning", path, 4) for path in ("src/rule.ps1", "src/rule.py")
    ]
    assert FOLDER + "layers/everyone.md" in findings[0].message


@pytest.mark.parametrize("old", ["May {path} change?", "{path} is gone"])
def test_text_in_code_covers_asks_and_notifications(old):
    long = "Somebody has touched {path}, which the billing team reads every night"
    tracked = TRACKED | {"bot.ts": f"\nsay(`${{x}}:{long}`);".encode}
    loaded = load(pack_files(edited((old, long))), tracked=tracked)
    assert places(loaded) == [("text-in-code", 2)]


def test_tools_are_granted_by_mode_and_role_but_never_while_pending():
    text = edited(
        ("capabilities: []", "capabilities: [context.scan, task.later]"),
        ("[task.dispatch]", "[task.later, task.dispatch]"),
    )
    policy = load(pack_files(text)).pack.tool_policy
    common = ("mission_control.read_flowmap", "mission_guardian.explain_events")
    assert policy.granted("tasking", "team_leader") == (*common, "task.dispatch")
    assert policy.granted("tasking", "team_qa") == policy.granted("done", "team_leader") == common


def test_fill_reads_the_template_once():
    values = {"a": "{b}", "b": ["x", 2], "c": True}
    assert fill("{a} {b} {c} {d} {a.upper} {", values) == "{b} x, 2 true {d} {a.upper} {"


@pytest.mark.parametrize(
    ("predicate", "value", "result"),
    [
        ({"eq": "pass"}, " PASS ", "match"),
        ({"eq": "pass"}, "passed", "miss"),
        ({"eq": "false"}, False, "match"),
        ({"in": ("0", "3")}, 3.0, "match"),
        ({"in": ("a",)}, ["b", "a"], "match"),
        ({"in": ("a",)}, [], "miss"),
        ({"not_in": ("a",)}, ["b", "a"], "miss"),
        ({"not_in": ("a",)}, ["b"], "match"),
        ({"not_in": ("a",)}, None, "error"),
        ({"not_in": ("a",)}, {"b": "c"}, "error"),
        ({"not_in": "a"}, "b", "error"),
        ({"glob": "src/**"}, ["docs/a.md", "src/a/b.py"], "match"),
        ({"glob": "src/*.py"}, "src/a/b.py", "miss"),
    ],
)
def test_predicates(predicate, value, result):
    assert check({"field": predicate}, {"field": value}).result == result


def test_a_missing_field_wins_over_a_miss_and_each_predicate_says_why():
    assert check({"a": {"eq": "x"}, "b": {"not_in": ("y",)}}, {"a": "z"}) == (
        "error",
        ('`a` is "z", which does not equal "x"', "`b` is missing, so `not_in` cannot be checked"),
    )
    assert check({}, {}) == ("match", ())


def test_the_published_schema_is_the_models():
    published = json.loads((PROJECT / "docs/pack.schema.json").read_text())
    assert published == json_schema(), "Save the output of `python -m brain.guardian.pack.schema`"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"schema": 1', '"schema": 2'),
        ('"initial"', '"first"'),
        ('"tasks": "done"', '"tasks": "done", "card": "x"'),
        ('"tasks": "done"', '"tasks": "done", "fresh": true'),
        ('"not_in"', '"outside"'),
        ('"team_qa"', '"tester"'),
    ],
)
def test_the_schema_accepts_the_sample_and_refuses_a_mistake(old, new):
    Draft202012Validator.check_schema(json_schema())
    validator = Draft202012Validator(json_schema())
    validator.validate({"$schema": "pack.schema.json", **DATA})
    assert not validator.is_valid(json.loads(edited((old, new), text=AS_JSON)))


def test_the_reference_has_a_valid_example_and_lists_every_code():
    page = (PROJECT / "docs/packs.md").read_text()
    example = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    assert load(pack_files(example)).findings == []
    assert [code for code, *_ in ERRORS + WARNINGS if f"`{code}`" not in page] == []
