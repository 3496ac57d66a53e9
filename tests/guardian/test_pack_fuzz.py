from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from brain.claims.model import ROLES
from brain.core.findings import has_error
from tests.guardian.packs import load, mutated_packs

TRACKED = {"src/db/a.py": lambda: b"x = 1\n"}
repeatable = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def assert_findings_or_success(files):
    loaded = load(files, tracked=TRACKED)
    assert (loaded.pack is None) == has_error(loaded.findings)
    for finding in loaded.findings:
        assert finding.path == loaded.path
        assert finding.line >= 1
        assert finding.message
        assert finding.hint
    return loaded


@settings(repeatable, max_examples=400)
@given(mutated_packs())
def test_a_mutated_pack_gives_findings_or_a_pack_whose_names_all_resolve(files):
    loaded = assert_findings_or_success(files)
    if (pack := loaded.pack) is None:
        return
    assert loaded.partial == pack
    assert not loaded.broken_bindings
    assert set(pack.roles) <= set(ROLES)
    assert {layer.file for layer in pack.layers} <= loaded.texts.keys()
    assert set(pack.merge) <= pack.gates.keys()
    for step in pack.transitions:
        assert {step.source, step.target} <= pack.modes.keys()
        assert set(step.gates) <= pack.gates.keys()
    for gate in pack.gates.values():
        assert {
            "document": gate.document in pack.documents,
            "card": gate.card in pack.cards,
            "tasks": {"task", "report"} <= pack.documents.keys(),
            "event": gate.event in [binding.id for binding in pack.event_policy],
            "any": set(gate.any) <= pack.gates.keys(),
        }[gate.kind]
    reached = {pack.initial}
    for _ in pack.modes:
        reached = {step.target for step in pack.transitions if step.source in reached}
    assert not reached, "every walk ends"


@settings(repeatable, max_examples=200)
@given(
    st.sampled_from(["pack.yml", "pack.json"]),
    st.binary(max_size=30) | st.text('{}[]",:-&*?|a1 \n\t\\', max_size=30).map(str.encode),
)
def test_noise_is_never_a_pack(name, content):
    assert assert_findings_or_success({name: content}).pack is None
