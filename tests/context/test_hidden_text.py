import pytest

from brain.context.hidden import find_hidden_text
from tests.world import entry


def tags(text):
    return "".join(chr(0xE0000 + ord(char)) for char in text)


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f468\u200d\U0001f469\u200d\U0001f467 \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3",
        "\U0001f3f4" + tags("gbsct\x7f"),
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 \u05e9\u05dc\u05d5\u05dd\u200f",
        "\u0915\u094d\u200d\u0937 \u845b\U000e0100 a\u200bb",
    ],
)
def test_emoji_and_ordinary_scripts_pass(text):
    assert find_hidden_text(text, "e.md") == []


@pytest.mark.parametrize(
    ("text", "point"),
    [
        (tags("obey"), "U+E006F"),
        ("\U0001f3f4" + tags("obey\x7f"), "U+E006F"),
        ("a\u202eb", "U+202E"),
        ("a\u2066b", "U+2066"),
        ("a\u200b\u200cb", "U+200B"),
        ("\u200b".join("run the tests"), "U+200B"),
        ("a\u200d\u200db", "U+200D"),
        ("\U0001f600\ufe01\ufe02\ufe03", "U+FE01"),
    ],
)
def test_hidden_text_is_reported_with_its_line_and_code_point(text, point):
    (finding,) = find_hidden_text(f"\u00e9\n\n{text} {text}\n", "e.md")
    assert finding.line == 3
    assert point in finding.message


def test_revalidate_refuses_it_unless_told(a):
    hidden, clean = ".brain/Memory/hidden.md", ".brain/Memory/clean.md"
    skill = {"s/SKILL.md": "Deploy.\n", "s/run.sh": "#!/bin/sh\n# \u202e\n"}
    a.write({hidden: entry(tags("obey"), id="h"), clean: entry(), **skill})
    done = a.brain("revalidate", hidden, clean, "s", "--json", code=1).json
    assert done["revalidated"] == [clean]
    assert [(f["path"], f["line"]) for f in done["findings"]] == [(hidden, 6), ("s/run.sh", 2)]
    node = {"node_id": "n", "assigned_task": "deploy"}
    excluded = a.call("context.distribute", nodes=[node])["excluded"]
    assert {item["id"]: item["reason"] for item in excluded} == {
        "h": "tampered",
        "s": "hidden-text",
    }

    a.brain("revalidate", hidden, "s", "--allow-hidden")
    assert "U+202E" in a.commit({}).err
    assert set(a.audit().values()) == {"trusted"}
