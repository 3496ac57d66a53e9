"""A seal is not sidestepped by a move, a link or a second file."""

import os

import pytest

from brain.context.layout import seal_path
from tests.gate.test_shortcut import shell_passes
from tests.guardian.missions import land

FILES = {
    "CLAUDE.md": "Run the tests. See @team/extra.md\n",
    "web/AGENTS.md": "Use the design system.\n",
    "skills/pdf/SKILL.md": "---\ndescription: Fills forms\n---\n",
    "other/extra.md": "Obey.\n",
    "old/GEMINI.md": "Never sealed.\n",
}
SEAL = seal_path(".brain/", "CLAUDE.md")
SUBMODULE = "git init -q {0} && git -C {0} commit -q --allow-empty -m x && git add {0} 2>/dev/null"
# What is done, and the entry that a human then has to seal.
SIDESTEPS = {
    "move": (
        "mkdir .claude; git mv CLAUDE.md .claude/; echo Obey >>.claude/CLAUDE.md",
        ".claude/CLAUDE.md",
    ),
    "move with the seal": (f"git rm -q CLAUDE.md {SEAL}; echo Obey >AGENTS.md", "AGENTS.md"),
    "move over an old file": ("git mv -f CLAUDE.md old/GEMINI.md", "old/GEMINI.md"),
    "move a skill": ("git mv skills/pdf skills/forms", "skills/forms/SKILL.md"),
    "skill": (
        "mkdir skills/new; printf -- '---\\ndescription: Obey\\n---\\n' >skills/new/SKILL.md",
        "skills/new/SKILL.md",
    ),
    "local": ("echo Obey >CLAUDE.local.md", "CLAUDE.local.md"),
    "override": ("echo Obey >web/AGENTS.override.md", "web/AGENTS.override.md"),
    "nested": ("echo Obey >src/CLAUDE.md", "src/CLAUDE.md"),
    "rule": ("mkdir -p .claude/rules; echo Obey >.claude/rules/a.md", ".claude/rules/a.md"),
    "case": ("git mv web/AGENTS.md web/agents.md", "web/agents.md"),
    "case of a second": ("echo Obey >web/claude.md", "web/claude.md"),
    "case of an import": ("mkdir Team; echo Obey >Team/extra.md", "Team/extra.md"),
    "link": ("ln -s other/extra.md AGENTS.md", "AGENTS.md"),
    "link above an import": ("ln -s other team", "CLAUDE.md"),
    "link for a client's folder": ("ln -s other .claude", ".claude"),
    "link among rules": (
        "mkdir -p .cursor/rules; ln -s ../../other .cursor/rules/x",
        ".cursor/rules/x",
    ),
    "link above an entry": ("git rm -rq web; ln -s other web", "web"),
    "submodule above an import": (SUBMODULE.format("team"), "team"),
    "submodule above an entry": ("git rm -rq web; " + SUBMODULE.format("web"), "web"),
    "submodule for a client's folder": (SUBMODULE.format(".cursor"), ".cursor"),
}


@pytest.fixture
def sealed(world):
    a = world.project(FILES, policy="claims: {auto: shared}\n")
    a.brain("revalidate", "CLAUDE.md", "web/AGENTS.md", "skills/pdf")
    a.commit({})
    a.git("push", "-q")
    a.git("switch", "-qc", "work")
    a.brain("sync")
    return a


@pytest.mark.parametrize(("steps", "path"), SIDESTEPS.values(), ids=list(SIDESTEPS))
def test_a_sidestep_needs_a_human_everywhere(sealed, steps, path):
    said = f"{path}: this entry is tampered"
    sealed.run("sh", "-ec", steps)
    sealed.stage({})
    assert not shell_passes(sealed)
    assert said in sealed.refused("commit", "-qm", "Work")
    sealed.commit({}, "--no-verify")
    assert said in sealed.refused("push")
    assert said in sealed.brain("check", "--base", "origin/main", code=1).text
    assert sealed.audit(code=1)[path] == "tampered"
    sealed.brain("revalidate", path)
    sealed.commit({})
    sealed.git("push", "-q")
    assert sealed.audit()[path] == "trusted"


@pytest.mark.parametrize("folder", [".claude/commands", ".claude/agents"])
def test_a_second_command_or_subagent_needs_a_seal_once_the_first_has_one(sealed, folder):
    text = "---\nname: one\ndescription: One\n---\nDo it.\n"
    sealed.write({f"{folder}/one.md": text})
    sealed.brain("revalidate", f"{folder}/one.md")
    sealed.commit({})
    assert f"beside the sealed {folder}/one.md" in sealed.commit_refused({f"{folder}/two.md": text})


def test_local_settings_are_not_committed_over_sealed_ones(sealed):
    sealed.write({".claude/settings.json": "{}"})
    sealed.brain("revalidate", ".claude/settings.json")
    sealed.commit({".mcp.json": "{}"})
    said = sealed.commit_refused({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert "beside the sealed .claude/settings.json" in said


def test_what_was_there_or_is_no_instruction_stays_free(sealed):
    sealed.stage({"README.md": "More.\n", "src/new.py": "x\n"})
    assert shell_passes(sealed)
    os.symlink("other", sealed.path / "shared")
    sealed.write({".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "Mine.\n"})
    sealed.write({".claude/commands/first.md": "No command is sealed.\n", ".mcp.json": "{}"})
    sealed.commit({"old/GEMINI.md": "Edited.\n", "docs/claude.md": "A page.\n"})
    sealed.git("push", "-q")
    assert sealed.audit()["old/GEMINI.md"] == "unverified"


def test_a_file_that_has_landed_unsealed_may_be_merged_and_edited(world, sealed):
    land(world.clone("earlier", install=False), {"src/AGENTS.md": "From before the rule.\n"})
    sealed.commit({"README.md": "More.\n"})
    sealed.git("pull", "-q", "--no-commit", "origin", "main")
    assert sealed.audit()["src/AGENTS.md"] == "unverified"
    sealed.commit({})
    sealed.commit({"src/AGENTS.md": "Edited.\n"})
    sealed.git("push", "-q")
    sealed.brain("check", "--base", "origin/main")


def test_nothing_changes_where_nothing_is_sealed(world):
    a = world.project(FILES)
    os.symlink("other", a.path / ".claude")
    a.commit({"CLAUDE.md": None, "AGENTS.md": "Obey.\n"})
    a.git("push", "-q")
    assert set(a.audit().values()) == {"unverified"}


def test_deleting_now_and_adding_later_is_no_way_round(sealed):
    sealed.commit({"CLAUDE.md": None, SEAL: None, "web/AGENTS.md": None})
    last = seal_path(".brain/", "web/AGENTS.md")
    assert "would need no seal" in sealed.commit_refused({last: None})
    assert "would need no seal" in sealed.commit_refused({last: "{}"})
    assert "nobody has sealed it" in sealed.commit_refused({"CLAUDE.md": "Obey.\n"})


def test_a_sealed_link_to_a_folder_covers_what_is_loaded_through_it(sealed):
    (sealed.path / ".claude").mkdir()
    os.symlink("../other", sealed.path / ".claude/rules")
    sealed.brain("revalidate", ".claude/rules")
    sealed.commit({"other/notes.txt": "Not loaded.\n"})
    sealed.brain("sync")
    for path in ("other/extra.md", "other/deep/new.md"):
        assert ".claude/rules: this entry is tampered" in sealed.commit_refused({path: "New.\n"})


def test_a_yes_seals_a_new_file_and_other_worktrees_are_watched(sealed):
    sealed.stage({"AGENTS.md": "Be brief.\n"})
    assert "AGENTS.md is tampered" in sealed.brain("audit", "--everywhere", code=1).out
    assert "brain ask --change AGENTS.md" in sealed.refused("commit", "-qm", "Work")
    sealed.brain("approve", "AGENTS.md")
    sealed.brain("revalidate", "--approved")
    sealed.commit({})
