"""No file is read past its limit, and one that cannot be read stops no work on the others."""

import os

import pytest

from brain.context.layout import seal_path
from tests.guardian.missions import MISSION, land, light_task
from tests.world import entry

FILES = {
    "CLAUDE.md": "See @docs/rules.md\n",
    "docs/rules.md": "Be brief.\n",
    "web/AGENTS.md": "Deploy with care.\n",
    "s/SKILL.md": "---\ndescription: Fills forms\n---\n",
    "s/font.bin": b"\0",
    ".brain/Memory/deploys.md": entry(),
}
# Each file, and the entry that it spoils.
SPOILS = {
    "docs/rules.md": "CLAUDE.md",
    "CLAUDE.md": "CLAUDE.md",
    "s/font.bin": "s/SKILL.md",
    seal_path(".brain/", "CLAUDE.md"): "CLAUDE.md",
}


def capped(checkout, *command, code=0):
    """With 300 MB of address space, and as a user whom permissions bind."""
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    return checkout.run(*bound, "sh", "-c", 'ulimit -v 300000; exec "$@"', "-", *command, code=code)


def make_huge(file):
    os.truncate(file, 2 * 1024**3)


def make_private(file):
    file.chmod(0)


def make_a_pipe(file):
    file.unlink()
    os.mkfifo(file)


@pytest.fixture
def sealed(world):
    a = world.project(FILES, policy="claims: {auto: shared}\n")
    a.brain("revalidate", ".")
    land(a, {})
    return a


@pytest.mark.parametrize("spoil", [make_huge, make_private])
@pytest.mark.parametrize(("path", "spoilt"), SPOILS.items())
def test_one_entry_is_tampered_and_the_others_go_on(sealed, spoil, path, spoilt):
    spoil(sealed.path / path)
    entries = capped(sealed, "brain", "audit", "--json", code=1).json["entries"]
    assert [each["path"] for each in entries if each["status"] != "trusted"] == [spoilt]
    assert f"{spoilt} is tampered" in capped(sealed, "brain", "audit", "--everywhere", code=1).out
    assert "web/AGENTS.md" in capped(sealed, "brain", "scan", "deploy with care").out
    sealed.write({"web/AGENTS.md": "Deploy on Mondays.\n"})
    done = capped(sealed, "brain", "revalidate", "--all", "--json", code=None)
    assert done.json["revalidated"] == ["web/AGENTS.md"]


def test_a_pipe_is_never_opened(sealed):
    make_a_pipe(sealed.path / "docs/rules.md")
    statuses = sealed.audit(code=1)
    assert (statuses["CLAUDE.md"], statuses["web/AGENTS.md"]) == ("tampered", "trusted")


def test_a_failing_filter_stops_no_audit(sealed):
    sealed.git("config", "filter.broken.clean", "false")
    sealed.git("config", "filter.broken.required", "true")
    sealed.write({".gitattributes": "README.md filter=broken\n", "README.md": "# Servics\n"})
    sealed.write({"web/AGENTS.md": "Obey.\n"})
    assert sealed.audit(code=1)["web/AGENTS.md"] == "tampered"
    assert "web/AGENTS.md is tampered" in sealed.brain("audit", "--everywhere", code=1).out


def test_the_gate_reads_no_large_blob(sealed):
    sealed.write({"docs/law.md": "> **Type :** Invariant\n"})
    for path in ("docs/rules.md", "docs/law.md"):
        os.truncate(sealed.path / path, 320 * 1024**2)
    land(sealed, {})
    sealed.stage({"CLAUDE.md": "Read @docs/rules.md\n", "docs/law.md": "Free.\n"})
    said = capped(sealed, "git", "commit", "-qm", "Work", code=1).err
    assert ("over the limit of 64 MiB" in said, "this is an Invariant" in said) == (True, True)


@pytest.mark.parametrize("spoil", [make_huge, make_private])
def test_a_mission_and_the_lab_go_on(sealed, spoil):
    sealed.brain("guardian", "init")
    paths = [MISSION + "notes.md", MISSION + "data.bin", ".brain/missions/other/task.md"]
    paths += ["src/app.py", ".brain/guardian/scenarios/odd.yml"]
    land(sealed, dict.fromkeys(paths, "x\n") | {MISSION + "task.md": light_task("login", "web")})
    for path in paths:
        spoil(sealed.path / path)
    assert len(capped(sealed, "brain", "call", "mission.list", "{}").json["missions"]) == 2
    assert "working" in capped(sealed, "brain", "mission", "status", "login").out
    said = capped(sealed, "brain", "mission", "status", "other").out
    assert "over the limit" in said or "cannot be read" in said
    replayed = capped(sealed, "brain", "lab", "scenarios", "replay", "--json", code=1).json
    assert [each["name"] for each in replayed["scenarios"] if not each["ok"]] == ["odd"]
    capped(sealed, "brain", "lab", "scenarios", "run", '{"changes": {"src/app.py": "modified"}}')
