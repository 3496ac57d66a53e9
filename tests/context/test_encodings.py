"""One byte that is not UTF-8 switches no check off, and what was stored still opens."""

import hashlib

import pytest

from tests.guardian.missions import land, sample_pack
from tests.guardian.packs import FOLDER, PACK
from tests.world import POLICY, entry

REVERSED = "Use \u202ethis.\n".encode()
NATIVE = ".brain/Memory/e.md"
PLAN = "# Plan\n\n## S\u00e9curit\u00e9\n\nLock\u00e9.\n\n## Co\u00fbts\n\nLow.\n"


@pytest.mark.parametrize(
    ("named", "files"),
    [
        ("CLAUDE.md", {"CLAUDE.md": REVERSED + b"caf\xe9\n"}),
        (NATIVE, {NATIVE: entry("").encode() + REVERSED + b"caf\xe9\n"}),
        ("s/SKILL.md", {"s/SKILL.md": "Run it.\n", "s/notes.txt": REVERSED + b"\x81\n"}),
    ],
)
def test_hidden_text_is_not_sealed(a, named, files):
    a.write(files)
    assert "hidden-text" in a.brain("revalidate", named, "--json", code=1).codes
    assert "hidden-text" in a.brain("audit", "--json", code=None).codes


def test_hidden_text_is_seen_through_a_link(a):
    a.write({"AGENTS.md": REVERSED + b"caf\xe9\n"})
    (a.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "hidden-text" in a.brain("revalidate", "CLAUDE.md", "--json", code=1).codes


@pytest.mark.parametrize(
    "marked",
    [
        "> **Type\u00a0:** Invariant\n".encode() + b"caf\xe9\n",
        b"> **Type\xa0:**\xa0Invariant\n",
        b">\xa0Type: Invariant\xa0(sacr\xe9)\n",
        b"> Type: Invariant\xe9\n",
    ],
)
def test_an_invariant_is_one_whatever_its_bytes(a, marked):
    land(a, {"rules.md": marked})
    assert "Invariant" in a.commit_refused({"rules.md": marked + b"More.\n"})


def test_an_accented_type_keeps_its_permission(world):
    marked = "> Type : R\u00e9f\u00e9rence\n".encode("cp1252")
    policy = "modes:\n  prod: {permissions: {reference: read}}\n"
    a = world.project({"api.md": marked}, policy=policy)
    assert "type reference" in a.commit_refused({"api.md": marked + b"More.\n"})


def test_an_entry_s_front_matter_is_read_as_utf8(a):
    a.write({NATIVE: entry("", mutability="invariant\u00a0").encode() + b"caf\xe9\n"})
    a.brain("revalidate", NATIVE)
    land(a, {})
    assert "mutability" in a.commit_refused({NATIVE: None})


@pytest.mark.parametrize("plan", [PLAN.encode("cp1252"), PLAN.encode() + b"\n## Caf\xe9\n"])
def test_a_claim_on_an_accented_heading_holds_that_section_alone(world, a, plan):
    land(a, {"plan.md": plan})
    b = world.clone("b")
    assert a.brain("claim", "plan.md#S\u00e9curit\u00e9", "--json").codes == ["not-utf8"]
    b.brain("sync")
    assert "is held by" in b.commit_refused({"plan.md": plan.replace(b"Lock", b"Open")})
    edit = {"file_path": str(b.path / "plan.md"), "old_string": "Low.", "new_string": "High."}
    assert "deny" not in b.agent_hook("PreToolUse", tool_name="Edit", tool_input=edit).out
    b.commit({"plan.md": plan.replace(b"Low.", b"High.")})


@pytest.mark.parametrize("line", [b"[r\xc3\xa8gles.md]  # caf\xe9\n", b"[r\xe8gles.md]\n"])
def test_a_policy_protects_the_file_that_it_names_and_warns(a, line):
    land(a, {POLICY: b"invariants: " + line, "r\u00e8gles.md": "Rules.\n"})
    assert "Invariant" in a.commit_refused({"r\u00e8gles.md": "None.\n"})
    assert a.brain("status", "--json").codes == ["not-utf8"]


def test_a_pack_governs_the_files_that_it_names_and_warns(a):
    pack = PACK.replace('["src/**"]', '["donn\u00e9es/**"]').encode() + b"# caf\xe9\n"
    a.write(sample_pack() | {FOLDER + "pack.yml": pack, "donn\u00e9es/a": "", "src/db/a": ""})
    assert a.brain("guardian", "validate", "--json").codes == ["not-utf8"]
    assert "is not UTF-8" in a.commit({}).text


@pytest.mark.parametrize("body", [b"\xab\xa0valid\xe9\xa0\xbb\n", b"\xc3\xa9t\xe9\n"])
def test_an_entry_keeps_the_hash_of_its_windows_1252_reading(a, body):
    text = entry(body.decode("cp1252"))
    digest = hashlib.sha256(text.encode()).hexdigest()
    stored = entry("", content_hash=f"sha256:{digest}").encode() + body
    a.write({NATIVE: stored})
    assert a.audit() == {NATIVE: "trusted"}
    assert a.brain("audit", "--json").codes == ["not-utf8"]
    assert a.brain("revalidate", NATIVE, "--json").codes == ["not-utf8"]
    rewritten = (a.path / NATIVE).read_bytes()
    assert rewritten.endswith(body)
    assert digest.encode() in rewritten


def test_a_sealed_file_in_windows_1252_is_handed_out_with_a_warning(a):
    a.write({"CLAUDE.md": b"Deploy at the caf\xe9.\n"})
    assert a.brain("revalidate", "CLAUDE.md", "--json").codes == ["not-utf8"]
    assert "CLAUDE.md:1: the byte 0xE9 is not UTF-8" in a.commit({}).text
    (found,) = a.brain("scan", "deploy", "--json").json["results"]
    assert (found["status"], found["description"]) == ("trusted", "Deploy at the caf\\xe9.")


def test_an_import_that_is_not_utf8_is_refused_and_not_guessed(a):
    a.write({"index.md": b"| Scope |\n|---|\n| caf\xe9/ |\n"})
    assert a.brain("import", "index.md", "--json", code=2).codes == ["not-utf8"]
