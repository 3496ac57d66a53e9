"""Text that would protect nothing is understood, or named."""

import json

import pytest

from tests.guardian.missions import land, light_task, sample_pack
from tests.guardian.packs import PACK
from tests.world import POLICY

MISREAD = {
    "docs/{a,b}.md": "braces",
    "docs/[ab].md": "character class",
    "!docs/a.md": "excluded",
    "docs/a.md,docs/b.md": "no list",
    "docs/a.md; docs/b.md": "no list",
    "docs/a.md docs/b.md": "no list",
    "[a](docs/a.md)": "Markdown link",
    "docs/a.md:1-5": "line ranges",
    "^docs/.*$": "regular expression",
    "~/docs/a.md": "home folder",
}
DOCS = {"docs/a.md": "# A\n", "docs/b.md": "# B\n"}
ODD_NAMES = {"app/[id]/page.tsx": "", "x,y.md": "", "{a,b}.md": "", "!.md": ""}


def messages(done):
    return [finding["message"] for finding in done.json["findings"]]


def index(*cells):
    rows = "".join(f"| sess-{n} | {cell} | +1h |\n" for n, cell in enumerate(cells))
    return {"INDEX.md": f"## Claims\n\n| Session | Scope | Expires |\n|---|---|---|\n{rows}"}


def test_a_claim_names_each_form(a):
    said = messages(a.brain("claim", *MISREAD, "--json"))
    for message, (text, reason) in zip(said, MISREAD.items(), strict=True):
        assert text in message
        assert reason in message


def test_an_invariant_is_named_by_its_commit_and_by_doctor(a):
    idle = MISREAD | {
        "docs/a.md#A": "covers all of docs/a.md",
        "doc/": "no tracked file matches",
        f"{a.path}/docs/a.md": "no tracked file matches",
    }
    a.stage(DOCS | {POLICY: f"invariants: {json.dumps([*idle, 'docs/*.md'])}\n"})
    committed = a.git("commit", "-qm", "Protect the docs", code=None).text
    examined = a.brain("doctor", "--json", code=None)
    said = [message for message in messages(examined) if "invariants" in message]
    for message, (text, reason) in zip(said, idle.items(), strict=True):
        assert text.lstrip("/") in message
        assert reason in message
        assert message in committed


def test_a_file_that_has_such_a_name_is_that_file(a):
    land(a, ODD_NAMES | {POLICY: f"invariants: {json.dumps([*ODD_NAMES])}\n"})
    assert a.brain("doctor", "--json").codes == ["claims-exclusive"]
    assert "Invariant" in a.commit_refused({"{a,b}.md": "Changed.\n"})
    assert a.brain("who", *ODD_NAMES, "app/[id]/new.tsx", "my notes.md", "--json").codes == []
    a.write(index(*ODD_NAMES))
    assert a.brain("import", "INDEX.md", "--json").codes == []
    assert [scope for scope, _ in a.claims()] == sorted(ODD_NAMES)


@pytest.mark.parametrize(
    ("cell", "scopes"),
    [
        ("a.md,b.md", ["a.md", "b.md"]),
        ("x.py; y.py;", ["x.py", "y.py"]),
        ("[x.py](x.py), [`the y`](my%20y.py)", ["my y.py", "x.py"]),
        ("[README.md](https://example.com/blob/README.md)", ["README.md"]),
        ("plan.md#Risks, costs; README.md", ["README.md", "plan.md#Risks, costs"]),
        ("a.md, b.md#B<br>c.md#C, new/c.py", ["a.md", "b.md#B", "c.md#C", "new/c.py"]),
    ],
)
def test_an_imported_list_or_link_is_understood(a, cell, scopes):
    a.write(index(cell))
    assert a.brain("import", "INDEX.md", "--json").codes == []
    assert [scope for scope, _ in a.claims()] == scopes


def test_an_imported_scope_that_is_not_understood_is_named_with_its_line(a):
    a.write(index("docs/{a,b}.md", "[the code](https://example.com/x.py)"))
    findings = a.brain("import", "INDEX.md", "--json").json["findings"]
    assert [(f["code"], f["line"]) for f in findings] == [
        ("literal-scope", 5),
        ("literal-scope", 6),
    ]


def test_a_pack_names_what_it_does_not_govern(a):
    a.write(sample_pack(PACK.replace('["src/**"]', '["src/{auth,billing}/**"]')) | {"src/db/a": ""})
    (said,) = messages(a.brain("guardian", "validate", "--json"))
    assert "braces" in said
    assert said in a.commit({}).text


def test_a_task_names_what_it_does_not_cover(a):
    a.brain("guardian", "init")
    a.write({".brain/missions/one/task.md": light_task("one", "src/auth/,src/billing")})
    assert "literal-scope" in a.brain("mission", "status", "one", "--json").codes
    assert "literal-scope" in a.brain("mission", "take", "one", "--json").codes
