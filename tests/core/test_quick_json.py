import json

from hypothesis import example, given
from hypothesis import strategies as st

from brain.core import quick_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
EDGES = st.sampled_from(["", "", "\n", "\r\n ", "\x0c", "\ufeff", ",", "{}"])
ENCODINGS = st.sampled_from(["utf-8", "utf-8", "utf-16", "utf-16-le"])


def outcome(loads, data):
    try:
        return repr(loads(data))
    except (ValueError, RecursionError) as error:
        return type(error), str(error)


@given(EDGES, VALUES, EDGES, ENCODINGS, st.booleans())
def test_it_reads_what_json_reads(before, value, after, encoding, escaped):
    data = (before + json.dumps(value, ensure_ascii=escaped) + after).encode(encoding)
    assert outcome(quick_json.loads, data) == outcome(json.loads, data)


@given(st.binary(max_size=12))
@example(b'"a\nb"')
@example(b"[" * 100_000)
def test_it_refuses_what_json_refuses(data):
    assert outcome(quick_json.loads, data) == outcome(json.loads, data)
