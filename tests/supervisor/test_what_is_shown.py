"""A human approves what they were shown."""

import pytest

from tests.guardian.missions import CONCEPT, MISSION, land, sample_pack
from tests.world import POLICY

LONG = "x = '" + "word " * 41
CHANGES = {
    "long": (LONG + "a'\n", LONG + "b'\n", f"-{LONG}a'\n+{LONG}b'"),
    "longer": (LONG * 9 + "a'\n", LONG * 9 + "b'\n", "word b'\n(cut short: 2 long lines)"),
    "spaces": ("a b\n", "a  b \n", "-a·b\n+a··b·"),
    "tab": ("\tgo\n", "    go\n", "-\\tgo\n+····go"),
    "invisible": ("ab\n", "a\u200bb\ufe0f\n", "+a\\u200bb\\ufe0f"),
    "lookalike": ("admin\n", "\u0430dmin\n", "+\\u0430dmin"),
    "accent": ("\xe9\n", "e\u0301\n", "-\\xe9\n+e\\u0301"),
    "line-ends": ("a\n", "a\r\n", "-a\n+a\\r"),
    "crlf": ("a\r\n", "b\r\n", "-a\n+b"),
    "form-feed": ("a\nb\n", "a\x0cb\n", "+a\\x0cb"),
    "last-newline": ("a\n", "a", "+a\n\\ No newline at end of file"),
    "mark": ("a\n", "\ufeffa\n", "+(byte order mark: utf-8)"),
    "binary": (b"\0a", b"\0b", "is binary, and has 2 bytes)\n(A yes allows more"),
}


def ask(checkout, *paths):
    return checkout.brain("ask", "--change", *paths, "--json").json["decision"]


def test_no_difference_is_invisible(a):
    a.commit({name: old for name, (old, _, _) in CHANGES.items()})
    a.stage({name: new for name, (_, new, _) in CHANGES.items()})
    for name, (_, _, shown) in CHANGES.items():
        assert shown in ask(a, name)["excerpt"], name


def test_modes_and_links_are_shown(a):
    (a.path / "README.md").chmod(0o755)
    (a.path / "link").symlink_to("../outside")
    a.stage({})
    excerpt = ask(a, "README.md", "link")["excerpt"]
    assert "README.md (was a file, is now executable)\nlink (added, a link)" in excerpt
    assert excerpt.endswith("+../outside")


def test_a_yes_does_not_cover_a_mode_that_was_not_shown(a):
    a.stage({POLICY: "language: en\n"})
    a.brain("approve", POLICY)
    (a.path / POLICY).chmod(0o755)
    a.stage({})
    a.refused("commit", "-qm", "Work")
    a.brain("approve", POLICY)
    a.commit({})


def test_what_is_cut_is_said_and_shown_from_git(world, a, b, telegram, supervise):
    a.git("switch", "-qc", "work")
    a.stage({"big.txt": "".join(f"row {n}\n" for n in range(100))})
    asked = ask(a, "big.txt")["id"]
    supervise()
    assert "(cut short: 72 more lines)" in telegram.rings[0]["text"]
    assert f"`brain show {asked}`" in telegram.rings[0]["text"]
    assert "row 99" not in world.remote.git("log", "-p", "brain-ledger").out
    assert "+row 99" in a.brain("show", asked).out
    assert "this clone lacks it" in b.brain("show", asked).out

    a.commit({})
    a.git("push", "-q")
    b.git("fetch", "-q")
    assert b.brain("show", asked, "--json").json["diff"].endswith("+row 99")


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_cards_long_document_is_shown_whole(a, is_committed):
    concept = {MISSION + "concept.md": CONCEPT + "".join(f"Point {n}.\n" for n in range(200))}
    land(a, sample_pack() | (concept if is_committed else {}))
    a.write(concept)
    (card,) = a.brain("mission", "submit", "login", "--json").json["opened"]
    assert f"brain show {card}" in a.brain("status").out
    assert "Point 199." in a.brain("show", card).out
