import sys

import pytest

from tests.world import POLICY, TOKEN


def test_a_refusal_says_who_why_until_when_and_what_to_do(a, intruder):
    said = intruder.commit_refused({TOKEN: "mine\n", "README.md": "free\n"})
    for expected in (
        TOKEN,
        a.session,
        "rotate tokens",
        "UTC, in 2h",
        f"brain claim {TOKEN} --queue",
    ):
        assert expected in said
    assert "README.md" not in said
    assert "verify" not in said
    a.commit({TOKEN: "the holder may\n"})


@pytest.mark.parametrize(
    "command",
    [
        ["rm", "-q", TOKEN],
        ["mv", TOKEN, "token.py"],
        ["mv", "README.md", "src/auth/README.md"],
        ["update-index", "--chmod=+x", TOKEN],
        ["update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},src/auth/vendored"],
    ],
    ids=["delete", "rename out", "rename in", "mode", "submodule"],
)
def test_every_kind_of_change_counts(intruder, command):
    intruder.git("config", "diff.ignoreSubmodules", "all")
    intruder.git(*command)
    intruder.refused("commit", "-m", "Work")


@pytest.mark.parametrize(
    "name", ["\u00e9t\u00e9.py", "\u8a8d\u8a3c.py", "a b.py", 'it\'s "q".py', "a\nb.py"]
)
def test_odd_file_names_are_enforced(a, b, name):
    a.brain("claim", f"odd/{name}")
    b.git("fetch", "-q")
    b.commit({"odd/other.py": "free\n"})
    b.commit_refused({f"odd/{name}": "x\n"})
    b.commit({f"odd/{name}": "x\n"}, "--no-verify")
    b.refused("push")


def test_commit_all_and_commit_path_are_judged_on_their_own_index(intruder):
    intruder.write({TOKEN: "unstaged\n", "README.md": "free\n"})
    intruder.refused("commit", "-am", "All")
    intruder.refused("commit", "-m", "Path", TOKEN)
    intruder.git("add", TOKEN)
    intruder.git("commit", "-qm", "Only the free file", "README.md")
    assert intruder.git("status", "--porcelain").out == f"M  {TOKEN}\n"


def test_ledger_writes_from_a_hook_leave_the_index_and_the_commit_alone(world, a):
    feature = a.worktree("feature")
    feature.brain("claim", "src/auth/")
    feature.stage({"README.md": "staged for later\n"})
    feature.write({TOKEN: "now\n"})
    before = world.ledger_commits()
    feature.git("commit", "-qm", "Work", TOKEN)
    feature.wait_for_outbox()
    assert world.ledger_commits() == before + 1
    assert feature.git("show", "--format=", "--name-only").out == f"{TOKEN}\n"
    assert feature.git("status", "--porcelain").out == "M  README.md\n"


def test_another_machines_claim_is_seen_after_a_fetch(a, b):
    a.brain("claim", "src/auth/")
    b.commit({TOKEN: "not known yet\n"})
    b.git("fetch", "-q")
    b.commit_refused({TOKEN: "known now\n"})


def test_claims_are_enforced_with_no_brain_folder_and_no_commit(world):
    solo = world.repository()
    solo.brain("install")
    solo.with_env(BRAIN_SESSION="other").brain("claim", "a.py")
    solo.stage({"a.py": "x\n"})
    solo.refused("commit", "-m", "First")


def test_claims_can_be_required_and_a_change_does_not_judge_itself(world):
    a = world.project(policy="claims: {require: true}\n")
    assert f"brain claim {TOKEN}" in a.commit_refused(
        {TOKEN: "x\n", POLICY: "default_branch: main\n"}
    )
    a.brain("claim", TOKEN)
    a.commit({TOKEN: "x\n"})
    a.git("push", "-q")


def test_a_broken_policy_is_refused_and_once_in_passes_only_its_repair(a):
    good = a.read(POLICY)
    assert f"{POLICY}:1: this is not valid YAML" in a.commit_refused({POLICY: "modes: [\n"})
    assert "two brain folders" in a.commit_refused({"brain-compose.yml": ""})
    a.commit({POLICY: "modes: [\n"}, "--no-verify")
    assert "not valid YAML" in a.commit_refused({"README.md": "x\n"})
    a.commit({POLICY: good})


def test_the_commit_path_imports_no_library(intruder):
    intruder.stage({"README.md": "x\n", "src/new.py": "x\n"})
    code = (
        "import sys; from brain.cli.hooks import main; sys.argv[1:] = ['pre-commit'];"
        "assert main() == 0; print(*sys.modules)"
    )
    unmeasured = intruder.with_env(COVERAGE_PROCESS_START="")
    loaded = set(unmeasured.run(sys.executable, "-P", "-c", code).out.split())
    assert "brain.gate.rules.claims" in loaded
    assert not loaded & {
        "git",
        "yaml",
        "rich",
        "requests",
        "markdown_it",
        "dataclasses",
    }
