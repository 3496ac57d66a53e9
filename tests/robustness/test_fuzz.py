"""Whatever our parsers are given, they raise only our own errors."""

import contextlib
import os

from hypothesis import given, settings
from hypothesis import strategies as st

from brain.config.parser import parse_policy
from brain.context.foreign import read_foreign
from brain.context.native import NativeFile
from brain.context.nodes import read_nodes
from brain.context.seals import parse_seal
from brain.coordination.index_file import IndexFile
from brain.core import times
from brain.core.errors import BadInput
from brain.core.scopes.kinds import outline_of
from brain.core.scopes.typed import typed_scope
from brain.guardian.scenarios import parse_scenario
from brain.supervisor.telegram.updates import Audience, migrated_to, read_requests, strangers
from tests.simulator import Simulator

ROOT = os.path.dirname(__file__)
ODD = ["", " ", "\n", "\r\n", "\t", "\0", "\x85", "\ufeff", "\u0663", "\u00b2", "\u00e9", "9" * 30]
YAML = [*"-:[]{},#&*!|>'\"?%", "---\n", ": ", "- ", "\n  ", "<<", "&a ", "*a", "~", "1", "a"]
fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)), deadline=None)


def texts(*pieces):
    return st.lists(st.sampled_from([*pieces, *ODD]) | st.text(max_size=2), max_size=14).map(
        "".join
    )


def expected():
    return contextlib.suppress(BadInput)


@fuzz
@given(texts(*"*?/\\#.[]:", "**", "..", "a", "a.md", "## ", ".git", "C:", "\udcff"))
def test_scopes(text):
    with expected():
        scope = typed_scope(text, ROOT, "sub/")
        assert scope.overlaps(scope)


@fuzz
@given(texts(*"0159.-+hmsHe", "inf", "nan"))
def test_durations(text):
    with expected():
        assert times.format_duration(times.parse_duration(text))


@fuzz
@given(
    texts(*YAML, "\ncontent_hash: ", "\nlast_verified: ", "\ntrust_tier: ", "\nroles: ", "\nid: ")
)
def test_front_matter(text):
    data = f"---\nid: a\ndescription: b\n{text}\n---\n# Body\n".encode()
    with expected():
        assert read_foreign(data, "s/SKILL.md")[0].id
    with expected():
        document = NativeFile(data, "e.md")
        assert document.verify().status == "tampered"
        NativeFile(document.stamped("2026-01-02"), "e.md").verify()
    outline_of(data, "e.md")


@fuzz
@given(
    texts(
        *YAML,
        "modes: ",
        "claims: ",
        "ttl: ",
        "nodes: ",
        "node_id: ",
        "assigned_task: ",
        "events: ",
        "type: ",
        '"format": ',
    )
)
def test_policies_nodes_scenarios_and_seals(text):
    for parse in (parse_policy, read_nodes, parse_scenario, parse_seal):
        with expected():
            parse(text.encode(), "file")


CELL = texts(
    "|",
    "`",
    "-",
    "a/",
    " (dir)",
    "2026-01-02 ",
    "0001-01-01",
    "9999-12-31",
    "25:99",
    "10:30",
    "+2h",
    "actif",
    "INFO",
    "#",
    "..",
)


@fuzz
@given(st.lists(CELL, min_size=12, max_size=12))
def test_import(cells):
    claims = "## Claims actifs\n|Session|Port\u00e9e|Niveau|Ouvert le|Expire le|\u00c9tat|\n"
    signals = "## Signals\n|ID|De|Pour|Type|Payload|\u00c9tat|\n"
    index = IndexFile("i.md", lambda text: typed_scope(text, ROOT, ""), bool, "prod", 1.8e9)
    index.read(f"{claims}|s{'|'.join(cells[:5])}||\n{signals}|{'|'.join(cells[6:])}|\n")
    assert index.rows or index.findings


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "text", "from", "is_bot", "username", "message_id"]), inner
        )
    ),
    max_leaves=4,
)


@fuzz
@given(
    texts("/yes", "/answer", "/status", "@bot", " d-1", "OUI", "\ud83d"),
    st.dictionaries(
        st.sampled_from(["from", "date", "reply_to_message", "message_id", "migrate_to_chat_id"]),
        JSON,
    ),
)
def test_telegram_updates(text, junk):
    updates = [
        {"update_id": 1, "message": {"chat": {"id": 1}, "from": {"id": 1}, "text": text} | junk}
    ]
    audience = Audience(["1"], ["1"], lambda: "bot")
    requests = read_requests(updates, audience, Simulator().state)
    assert all(request.decision for request in requests if request.kind == "answer")
    assert not (requests and strangers(updates, audience))
    assert isinstance(migrated_to(updates, "1"), str)
