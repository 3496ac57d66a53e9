import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.commands.support import flowmap
from brain.commands.support.standing import standing_json
from brain.core.events import Event
from brain.guardian import bindings
from brain.guardian.evaluator import Evaluation
from brain.guardian.facts import BranchWork, CardRecord, Facts
from brain.guardian.packs import ValidPack
from brain.guardian.scaffolding import first_documents
from tests.context.loose_files import LooseFiles
from tests.guardian.missions import CONCEPT, qa, report, task
from tests.guardian.packs import PACK, load, mutated_packs, pack_files

WORK = BranchWork("d1", ("src/auth/token.py",), frozenset({"worker"}))
TASKS = {"tasks/a.md": task("a", "src/auth/"), "tasks/b.md": task("b", "src/billing/")}


def evaluate(documents, pack=PACK, landed=(), **facts):
    loaded = load(pack_files(pack))
    files = {p: text if isinstance(text, bytes) else text.encode() for p, text in documents.items()}
    on_default = {path: files[path] for path in landed}
    return Evaluation(loaded.pack, loaded.texts, Facts("m", files, on_default, **facts))


@pytest.mark.parametrize(
    ("text", "state", "said"),
    [
        (CONCEPT, "pass", "is written"),
        (CONCEPT.upper().replace("\n", "\r\n").encode("utf-8-sig"), "pass", "is written"),
        (CONCEPT.replace("## Scope\n", "\nScope\n-----\n### Files\n"), "pass", "is written"),
        (CONCEPT.replace("Tokens.", "Fix the TODO list's <b> tag"), "pass", "is written"),
        (CONCEPT.replace("## Scope", "```\n## Scope\n```"), "fail", "Scope is missing"),
        (CONCEPT.replace("Tokens.", "<!-- later\n -->\n### Files"), "fail", "Scope is empty"),
        (CONCEPT.replace("Tokens.", "- [ ] TBD"), "fail", "Scope is empty"),
        (CONCEPT + "TODO: write this section.\n", "fail", "template's text"),
        ("---\nid: [\n---\n" + CONCEPT, "error", "concept.md:2"),
        (b"\0", "error", "not a text file"),
    ],
)
def test_a_document_gate(text, state, said):
    verdict = evaluate({"concept.md": text}).gate("concept_written")
    assert (verdict.state, bool(verdict.next)) == (state, state != "pass")
    assert said in verdict.evidence[0]


def test_a_gate_over_nothing_fails():
    evaluation = evaluate({})
    states = {name: evaluation.gate(name).state for name in evaluation.pack.gates}
    assert states == dict.fromkeys(states, "fail") | {"review_filed": "waiting"}
    assert (evaluation.mode, evaluation.due_cards) == ("concept", [])


@pytest.mark.parametrize(
    ("record", "state", "mode", "due"),
    [
        (CardRecord(), "waiting", "concept", ["validate_concept"]),
        (CardRecord(open_id="d-1"), "waiting", "concept", []),
        (CardRecord(was_answered_before=True), "stale", "concept", ["validate_concept"]),
        (CardRecord("reject", "me"), "fail", "concept", []),
        (CardRecord("approve", "me"), "pass", "tasking", []),
    ],
)
def test_a_card_gate_decides_the_mode(record, state, mode, due):
    evaluation = evaluate({"concept.md": CONCEPT}, card=lambda name, subject: record)
    found = (evaluation.gate("concept_approved").state, evaluation.mode, evaluation.due_cards)
    assert found == (state, mode, due)


@pytest.mark.parametrize(
    ("reviews", "author", "state"),
    [
        ([qa("a", "d1")], "qa", "pass"),
        ([qa("a", "d0", "fail"), qa("a", "d1")], "qa", "pass"),
        ([qa("a", "d1", "fail"), qa("a", "d1")], "qa", "fail"),
        ([qa("a", "d0")], "qa", "stale"),
        ([qa("b", "d1")], "qa", "fail"),
        ([qa("a", "")], "qa", "fail"),
        ([qa("a", "d1")], "worker", "fail"),
        ([qa("a", "d1")], "", "fail"),
    ],
)
def test_a_review_is_of_this_task_fresh_and_independent(reviews, author, state):
    documents = TASKS | {f"qa/{number}.md": text for number, text in enumerate(reviews)}
    assert (
        evaluate(documents, work=WORK, authors=lambda path: [author]).gate("qa_passed").state
        == state
    )


def test_another_task_s_report_does_not_let_a_change_land():
    documents = TASKS | {"reports/b.md": report("b")}
    assert "for the task a" in evaluate(documents, work=WORK).gate("reported").evidence[0]


def test_a_task_is_done_once_its_report_is_on_the_default_branch():
    documents = TASKS | {"reports/a.md": report("a"), "reports/b.md": report("b")}
    evaluation = evaluate(documents, landed=["reports/a.md"])
    assert [each.state for each in evaluation.tasks] == ["done", "ready"]
    assert evaluation.gate("tasks_done").state == "fail"
    assert evaluate(documents, landed=list(documents)).gate("tasks_done").state == "pass"


def test_not_in_on_a_missing_field_blocks():
    pack = PACK.replace("{eq: pass}", "{not_in: [fail]}")
    review = {"qa/a.md": "---\ntask: a\nreviewed: d1\n---\n"}
    assert evaluate(TASKS | review, pack, work=WORK).gate("qa_passed").state == "error"
    event = Event("file.changed", 0, "", "", {"path": "a"})
    matches, (error,) = bindings.match(evaluate({}).pack, [event])
    assert (matches, error.severity) == ([], "error")


DOCUMENTS = st.dictionaries(
    st.sampled_from(["concept.md", "tasks/a.md", "tasks/b.md", "reports/a.md", "qa/a.md", "x.png"]),
    st.sampled_from([CONCEPT, *TASKS.values(), report("a"), qa("a", "d1"), ""]).map(str.encode)
    | st.sampled_from([b"---\nid: {a: b}\nscope: {c: [d]}\ntask: [[x]]\ndepends_on: {e: f}\n---\n"])
    | st.binary(max_size=20),
)


@settings(max_examples=200, deadline=None)
@given(
    mutated_packs(),
    DOCUMENTS,
    st.sampled_from([BranchWork(), WORK]),
    st.sampled_from(["", "approve"]),
)
def test_a_pack_that_validates_never_makes_the_evaluator_fail(files, documents, work, answer):
    loaded = load(files)
    if loaded.pack is None:
        assert any(finding.severity == "error" for finding in loaded.findings)
        return
    facts = Facts("m", documents, documents, work, card=lambda name, subject: CardRecord(answer))
    evaluation = Evaluation(loaded.pack, loaded.texts, facts)
    standing = standing_json(evaluation)
    assert standing["mode"] in loaded.pack.modes
    assert all(gate["next"] for gate in standing["gates"] if gate["state"] != "pass")
    assert set(evaluation.due_cards) <= set(loaded.pack.cards)
    for verdict in map(evaluation.gate, evaluation.blockers):
        assert verdict.path == next((p for p in documents if verdict.evidence[0].startswith(p)), "")
    assert list(flowmap.draw(standing))
    assert first_documents(ValidPack(loaded.pack, loaded.texts, LooseFiles({}), ""), "m")
