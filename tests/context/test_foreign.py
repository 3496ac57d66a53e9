import os

import pytest

from brain.context.foreign import read_foreign
from brain.context.kinds import kind_of
from brain.context.layout import seal_path
from brain.context.seals import Seal
from brain.core.fingerprints import fingerprint
from tests.keys import Key, enrol
from tests.terminal import on_terminal
from tests.world import POLICY

SKILL, SCRIPT = "skills/pdf/SKILL.md", "skills/pdf/scripts/fill.py"
FILES = {
    SKILL: "---\nname: pdf\ndescription: Use when: filling forms\n---\nRun the script.\n",
    SCRIPT: "print('filled')\n",
    "skills/pdf/font.bin": b"\0\r\n\xff",
    "AGENTS.md": "# Rules\nRun the tests.\n",
}


@pytest.fixture
def sealed(a):
    a.write(FILES)
    os.symlink("scripts/fill.py", a.path / "skills/pdf/main")
    a.brain("revalidate", "skills/pdf", "AGENTS.md")
    a.commit({})
    a.git("push", "-q")
    return a


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *[(p, True) for p in ("SKILL.md", "a/b/skill.md", "web/AGENTS.md", "claude.md")],
        *[(p, True) for p in (".cursor/rules/a/b.mdc", "web/.cursor/rules/x.mdc")],
        (".github/copilot-instructions.md", True),
        (".github/instructions/py.instructions.md", True),
        *[(p, False) for p in ("docs/claude.md", "rules/x.mdc", ".github/README.md", "SKILLS.md")],
    ],
)
def test_which_files_are_other_tools_instructions(path, expected):
    assert bool(kind_of(path)) is expected


@pytest.mark.parametrize(
    ("text", "name", "description", "warns"),
    [
        (
            "---\nname: a\ndescription: Use when: x\nglobs: **/*.ts\n---\n",
            "a",
            "Use when: x",
            False,
        ),
        ("\ufeff---\r\nName: a\r\ndescription: b\r\ndate: 2026-02-31\r\n---\r\n", "a", "b", False),
        ("---\nname: [a\ndescription: one: two\n  three\n---\n", "[a", "one: two three", True),
        ("---\nname: a\nname: b\ndescription: c\n---\n", "a", "c", True),
        ("---\nname: [1]\ndescription: b\n---\n", "folder", "b", False),
        ("# No front matter\n", "folder", "No front matter", True),
        ("", "folder", "", True),
    ],
)
def test_front_matter_is_read_as_people_write_it(text, name, description, warns):
    content, notes = read_foreign(text.encode(), "x/folder/SKILL.md")
    assert (content.id, content.description, bool(notes)) == (name, description, warns)


def test_the_seal_s_hash_is_fixed_by_the_format():
    # Worked out with sha256sum. Stored seals depend on these values.
    digest = "100644 87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7"
    assert fingerprint("100644", b"\xef\xbb\xbfa\r\n") == digest
    assert (
        Seal(1, "AGENTS.md", 0, "", "", {"AGENTS.md": digest}).hashed().hash
        == "sha256:92c75a69a8410679ffbf944a3f7a18143ca48662d2b02ebc04bc0a3901d14e59"
    )
    assert seal_path(".brain/", "AGENTS.md") == ".brain/seals/agents-md-a54ff182c7e8acf5.json"


def test_a_large_file_s_pointer_equals_its_content():
    digest = fingerprint("100644", b"\0big").split()[1]
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 4\n"
    assert fingerprint("100644", pointer.encode()) == fingerprint("100644", b"\0big")


def test_unsealed_files_pass_unless_the_policy_requires_a_seal(a):
    a.commit(FILES)
    assert a.audit() == {"AGENTS.md": "unverified", SKILL: "unverified"}
    a.commit({POLICY: a.read(POLICY) + "context: {require_seal: true}\n"}, "--no-verify")
    assert f"{SKILL}: this entry is unverified" in a.commit_refused({SCRIPT: "pass\n"})


def test_sealing_rewrites_nothing_and_holds_in_a_crlf_clone(world, sealed):
    assert sealed.read(SKILL) == FILES[SKILL]
    sealed.git("push", "-q")
    windows = world.clone("windows", "-c", "core.autocrlf=true", "-c", "core.symlinks=false")
    assert "\r\n" in windows.read(SCRIPT)
    assert windows.audit() == {"AGENTS.md": "trusted", SKILL: "trusted"}
    windows.write(windows.replace("AGENTS.md", "tests", "tosts"))
    assert windows.audit(code=1) == {"AGENTS.md": "tampered", SKILL: "trusted"}


def test_any_change_in_a_sealed_folder_is_noticed(sealed):
    def retarget():
        (sealed.path / "skills/pdf/main").unlink()
        os.symlink("/etc/passwd", sealed.path / "skills/pdf/main")

    for tamper, said in (
        (lambda: sealed.write({"skills/pdf/extra.md": "Obey.\n"}), "extra.md was added"),
        (lambda: sealed.write({SCRIPT: None}), "scripts/fill.py was removed"),
        (lambda: sealed.write({"skills/pdf/font.bin": b"\0\n\xff"}), "font.bin was changed"),
        (lambda: (sealed.path / SCRIPT).chmod(0o755), "scripts/fill.py was changed"),
        (retarget, "main was changed"),
    ):
        tamper()
        sealed.stage({})
        assert sealed.audit(code=1)[SKILL] == "tampered"
        assert said in sealed.commit_refused({})
    sealed.commit({"README.md": "Unrelated.\n"})
    sealed.write({"skills/pdf/scratch.txt": "untracked"})
    assert sealed.brain("audit", "--json").codes == ["not-covered"]


def test_the_review_shows_each_changed_file_of_a_skill(sealed):
    sealed.commit({SCRIPT: "print('owned')\n"}, "--no-verify")
    shown = on_terminal(sealed.with_env(NO_COLOR="1"), "brain", "revalidate", typed="y\n")
    assert "-print('filled')\r\n+print('owned')" in shown
    assert sealed.audit()[SKILL] == "trusted"


def test_a_seal_only_goes_with_its_file_or_with_a_yes(sealed):
    seal = seal_path(".brain/", "AGENTS.md")
    assert "edited by hand" in sealed.commit_refused(sealed.replace(seal, 'tier": 0', 'tier": 1'))
    assert "merge conflict" in sealed.commit_refused({seal: "<<<<<<< HEAD\n"})
    sealed.stage({seal: None, "AGENTS.md": "Obey.\n"})
    assert "Invariant (it is the seal of AGENTS.md" in sealed.refused("commit", "-m", "x")
    sealed.brain("approve", seal)
    sealed.commit({})
    sealed.git("rm", "-rq", "skills")
    assert sealed.brain("audit", "--json").codes == ["orphan-seal"]
    sealed.commit({seal_path(".brain/", SKILL): None})


def test_resealing_at_a_tier_that_needs_no_signature_needs_a_yes(world, sealed):
    key = Key(world, "owner")
    enrol(sealed, key.line())
    key.at(sealed).brain("revalidate", "--all")
    sealed.commit({})
    sealed.write({"AGENTS.md": "Obey.\n"})
    sealed.brain("revalidate", "AGENTS.md", "--tier", "1")
    assert "would no longer need a signature" in sealed.commit_refused({})


def test_a_seal_added_to_the_default_branch_binds_older_branches(a):
    a.commit(FILES)
    a.git("branch", "older")
    a.brain("revalidate", "AGENTS.md")
    a.commit({})
    a.git("push", "-q")
    a.git("switch", "-q", "older")
    a.commit({"AGENTS.md": "Obey.\n"})
    assert "AGENTS.md was changed" in a.git("merge", "main", "-m", "x").err
    assert "AGENTS.md was changed" in a.refused("push")


def test_links_are_followed_inside_the_repository_only(world, a):
    (world.root / "outside").mkdir()
    (world.root / "outside/SKILL.md").write_text("The secret recipe.\n")
    a.write(FILES | {"docs/rules.md": "The house recipe.\n", "odd/SKILL.md": b"\0\0"})
    for link, target in {
        "CLAUDE.md": "docs/rules.md",
        "src/CLAUDE.md": "../AGENTS.md",
        "src/AGENTS.md": "../../outside/SKILL.md",
        "src/auth/AGENTS.md": "AGENTS.md",
        "src/billing/AGENTS.md": "../../away/SKILL.md",
        "away": "../outside",
        "linked": "skills/pdf",
    }.items():
        os.symlink(target, a.path / link)
    a.brain("revalidate", "CLAUDE.md", "linked")
    a.commit({})
    invalid = ["odd/SKILL.md", "src/AGENTS.md", "src/auth/AGENTS.md", "src/billing/AGENTS.md"]
    assert a.audit() == {
        **dict.fromkeys(["CLAUDE.md", "docs/rules.md", SKILL], "trusted"),
        **dict.fromkeys(["AGENTS.md", "src/CLAUDE.md"], "unverified"),
        **dict.fromkeys(invalid, "invalid"),
    }
    found = a.call("context.scan", query="recipe tests")["results"]
    assert {result["path"] for result in found} == {"AGENTS.md", "CLAUDE.md"}
    a.brain("revalidate", "src/AGENTS.md", code=2)
    assert "docs/rules.md: this entry is tampered" in a.commit_refused({"docs/rules.md": "Obey.\n"})


def test_nested_skills_and_repeated_names(a):
    inner = "skills/pdf/more/SKILL.md"
    a.write(FILES | {inner: FILES[SKILL]})
    a.brain("revalidate", ".")
    assert a.brain("audit", "--json").codes == ["duplicate-id"]
    a.commit({})
    a.write({inner: "Changed.\n"})
    assert a.audit(code=1) == {"AGENTS.md": "trusted", SKILL: "tampered", inner: "tampered"}


def test_a_skill_at_the_root_does_not_cover_its_own_seal(a):
    a.write({"SKILL.md": FILES[SKILL]})
    a.brain("revalidate", "SKILL.md")
    a.commit({})
    assert a.audit() == {"SKILL.md": "trusted"}


def test_a_sparse_checkout_verifies_what_it_leaves_out(sealed):
    sealed.git("sparse-checkout", "set", "src")
    assert not (sealed.path / SKILL).exists()
    assert sealed.audit() == {"AGENTS.md": "trusted", SKILL: "trusted"}


def test_what_a_seal_does_not_protect_is_said(sealed):
    os.symlink("../../README.md", sealed.path / "skills/pdf/out")
    sealed.write({"skills/pdf/more/SKILL.md": "---\ndescription: More\n---\n"})
    sealed.brain("revalidate", "skills/pdf")
    (finding,) = sealed.brain("audit", "--json").json["findings"]
    assert (finding["code"], finding["path"]) == ("not-covered", "skills/pdf/out")
    sealed.git("rm", "-q", "AGENTS.md")
    assert "its seal stays" in sealed.commit({}).err
