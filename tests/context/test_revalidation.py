import pytest

from tests.terminal import on_terminal
from tests.world import entry

MEMORY = ".brain/Memory/deploys.md"


@pytest.fixture
def a(a):
    a.write({MEMORY: entry()})
    a.brain("revalidate", MEMORY)
    a.commit({})
    a.git("push", "-q")
    return a


def statuses(checkout, code=0):
    return {
        e["path"]: e["status"] for e in checkout.brain("audit", "--json", code=code).json["entries"]
    }


def test_an_edit_is_refused_until_it_is_revalidated(a):
    assert statuses(a) == {MEMORY: "trusted"}
    a.stage(a.replace(MEMORY, "main", "anywhere"))
    assert statuses(a, code=1) == {MEMORY: "tampered"}
    assert f"A human can also run `brain revalidate {MEMORY}`" in a.refused("commit", "-m", "x")
    a.inside(".brain").brain("revalidate", "Memory/deploys.md")
    a.refused("commit", "-m", "The index is judged, not the work tree")
    a.commit({})
    assert statuses(a) == {MEMORY: "trusted"}


def test_ways_round_the_hash_are_refused(a):
    tampered = a.replace(MEMORY, "main", "anywhere")
    a.commit_refused({".brain/Skills/new.md": entry(id="new")})
    a.commit_refused({MEMORY: "No front matter, so not an entry?\n"})
    a.commit_refused(tampered | {".brain/Memory/SKILL.md": "Now a skill's folder?\n"})
    (a.path / ".brain/Memory/link.md").symlink_to("../../README.md")
    assert "not a link" in a.commit_refused({})


def test_an_entry_in_the_very_first_commit_is_checked(world):
    solo = world.repository()
    solo.brain("install")
    solo.stage({"brain/brain-compose.yml": "", "brain/memory/a.md": entry()})
    assert "tampered" in solo.refused("commit", "-m", "First")


def test_only_the_entries_that_a_commit_changes_count(a):
    a.commit(a.replace(MEMORY, "main", "anywhere"), "--no-verify")
    a.commit({"README.md": "unrelated\n"})
    assert "tampered" in a.refused("push")
    a.commit({MEMORY: None})
    a.git("push", "-q")


@pytest.mark.parametrize("pull", [["--ff-only"], ["--squash"], ["--rebase"]])
def test_a_tampered_entry_that_comes_in_is_reported(a, b, pull):
    a.commit(a.replace(MEMORY, "main", "anywhere"), "--no-verify")
    a.git("push", "-q", "--no-verify")
    if pull == ["--rebase"]:
        b.commit({"README.md": "diverged\n"})
    assert f"{MEMORY}:6: this entry is tampered" in b.git("pull", "-q", *pull).text


def test_a_clone_with_autocrlf_still_verifies(world, a):
    windows = world.clone("windows", "-c", "core.autocrlf=true")
    assert "\r\n" in windows.read(MEMORY)
    assert statuses(windows) == {MEMORY: "trusted"}
    windows.write(windows.replace(MEMORY, "main", "mainline"))
    windows.brain("revalidate", "--all")
    windows.commit({})


def test_with_no_path_it_shows_each_difference_and_asks(a):
    other = ".brain/Skills/other.md"
    a.commit(
        a.replace(MEMORY, "main", "any\u202ewhere") | {other: entry(id="other")}, "--no-verify"
    )
    a.brain("revalidate", code=2)
    shown = on_terminal(a, "brain", "revalidate", "--allow-hidden", typed="n\ny\n")
    assert "-Deploy from main." in shown
    assert "+Deploy from any\\u202ewhere." in shown
    assert statuses(a, code=1) == {MEMORY: "tampered", other: "trusted"}


def test_the_review_says_when_only_the_seal_is_at_fault(a):
    a.write({"AGENTS.md": "Be brief.\n"})
    a.brain("revalidate", "AGENTS.md")
    a.commit({}, "--no-verify")
    (seal,) = (a.path / ".brain/seals").iterdir()
    seal.write_text("damaged")
    shown = on_terminal(a, "brain", "revalidate", typed="n\n")
    assert "AGENTS.md has the text that was last validated." in shown


def test_one_bad_path_changes_nothing(a):
    edited = a.replace(MEMORY, "main", "anywhere")
    a.write(edited | {".brain/Memory/bad.md": "---\nid: [\n---\n"})
    for path in (".brain/Memory/bad.md", "README.md", ".brain/Memory/absent.md"):
        assert path in a.brain("revalidate", MEMORY, path, code=2).err
    assert a.read(MEMORY) == edited[MEMORY]
