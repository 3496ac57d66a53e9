"""The default branch names the ledger's branch, so that every clone uses the same one."""

import pytest

from tests.world import POLICY, TOKEN

HELD = [("src/auth/", "held")]


@pytest.fixture(autouse=True)
def claimed(a, b):
    a.brain("claim", "src/auth/")
    b.brain("sync")


def land_setting(clone, setting):
    clone.stage({POLICY: clone.read(POLICY) + setting})
    clone.brain("approve", POLICY)
    clone.git("commit", "-qm", "Move the ledger")
    clone.git("push", "-q")


def test_a_setting_that_has_not_landed_moves_nothing(world, b):
    b.write({POLICY: "ledger: {branch: brain-legder}\n"})
    b.brain("claim", TOKEN, code=1)
    assert "ledger-setting-waits" in b.brain("doctor", "--repair", "--json").codes
    assert "brain-legder" not in world.remote.git("for-each-ref").out


def test_the_branch_is_renamed_as_the_manual_says(world, a, b):
    land_setting(a, "ledger: {branch: meta/claims}\n")
    assert a.brain("status", "--json", code=3).codes == ["ledger-deleted"]
    a.brain("doctor", "--repair")
    a.git("push", "-q", "origin", ":brain-ledger")
    assert "deleted or moved" in b.brain("claim", "docs/", code=3).err
    b.brain("doctor", "--repair")  # it has not fetched, and its work tree keeps the old name
    b.brain("claim", "docs/")
    b.git("switch", "-qc", "work")
    b.commit({"docs/new.md": "x\n"})
    b.git("push", "-q", "origin", "work")
    assert a.claims() == world.clone("c").claims() == [("docs/", "held"), *HELD]
    assert "brain-ledger" not in world.remote.git("for-each-ref").out


@pytest.mark.parametrize("mover", ["a", "fresh", "shallow"])
def test_the_copy_has_what_was_written_since_the_setting_landed(world, a, b, mover):
    land_setting(a, "ledger: {branch: meta/claims}\n")
    b.brain("claim", "docs/")
    clone = a if mover == "a" else world.clone(mover, *["--depth=1"] * (mover == "shallow"))
    for command in (["status"], ["claim", TOKEN], ["check", "--base", "origin/main"]):
        assert "the ledger is in the branch brain-ledger" in clone.brain(*command, code=3).text
    clone.brain("doctor", "--repair")
    assert a.claims() == [("docs/", "held"), *HELD]


def test_a_new_clone_finds_the_ledger_under_any_former_name(world, a):
    land_setting(a, "ledger: {branch: second}\n")
    a.brain("doctor", "--repair")
    a.brain("claim", "docs/")
    a.commit(a.replace(POLICY, "second", "third"), "--no-verify")
    a.git("push", "-q", "--no-verify")
    world.clone("c").brain("doctor", "--repair")
    assert a.claims() == [("docs/", "held"), *HELD]


def test_a_project_s_own_ledger_json_is_no_former_ledger(world, a):
    a.commit({"ledger.json": '{"format": 1, "sequence": 7}'})
    a.git("push", "-q", "origin", "main", ":brain-ledger")
    assert world.clone("c").claims() == []


def test_a_fetch_brings_claims_to_a_branch_cut_before_the_move(a, b):
    land_setting(a, "ledger: {branch: meta/claims}\n")
    a.brain("doctor", "--repair")
    a.brain("claim", "README.md")
    b.git("fetch", "-q")
    assert "is held by" in b.commit_refused({"README.md": "x\n"})


@pytest.mark.exclusive
def test_an_agent_on_an_older_branch_claims_under_the_new_name(a, b):
    land_setting(a, "ledger: {branch: meta/claims}\n")
    a.brain("doctor", "--repair")
    b.git("fetch", "-q")
    b.agent_hook("PreToolUse", tool_name="Write", tool_input={"file_path": str(b.path / "new.py")})
    assert a.claims() == [("new.py", "held"), *HELD]


def test_claims_made_under_the_old_name_meanwhile_are_carried_over(a, b):
    land_setting(a, "ledger: {branch: meta/claims}\n")
    a.brain("doctor", "--repair")
    b.brain("claim", "docs/")
    b.git("fetch", "-q")
    b.brain("sync", code=3)
    b.brain("doctor", "--repair")
    assert a.claims() == [("docs/", "held"), *HELD]


def fork_of(world):
    world.at(".").git("clone", "-q", "--bare", "--single-branch", world.remote.path, "fork.git")
    return world.at("fork.git")


def test_the_ledger_follows_the_repository_to_another_host(world, a, b):
    new = fork_of(world)
    for clone in (a, b):
        clone.git("remote", "set-url", "origin", new.path)
    a.brain("doctor", "--repair")
    b.brain("claim", "docs/")
    assert a.claims() == [("docs/", "held"), *HELD]
    assert "docs/" in new.git("show", "brain-ledger:BRAIN-INDEX.md").out


def test_a_fork_is_warned_of_its_own_ledger_until_the_shared_one_is_origin(world):
    world.at(".").git("clone", "-q", fork_of(world).path, "forked")
    forked = world.at("forked")
    forked.brain("install")
    forked.git("remote", "add", "-f", "upstream", world.remote.path)
    assert "other-ledger" in forked.brain("doctor", "--json").codes
    forked.git("remote", "rename", "origin", "fork")
    forked.git("remote", "rename", "upstream", "origin")
    assert "other-ledger" not in forked.brain("doctor", "--json").codes
    forked.brain("claim", TOKEN, code=1)
    forked.git("switch", "-qc", "work")
    forked.commit({"new.py": "x\n"})
    forked.git("push", "-q", "fork", "work")


def test_a_checkout_chooses_among_its_own_remotes(world):
    world.at(".").git("clone", "-q", fork_of(world).path, "forked")
    forked = world.at("forked")
    forked.write({POLICY: "ledger: {remote: upstream}\n"})
    assert "git remote add upstream" in forked.brain("status", code=2).err
    forked.git("remote", "add", "upstream", world.remote.path)
    assert forked.claims() == HELD


@pytest.mark.parametrize("branch", ["main", "release"])
def test_a_branch_of_code_named_as_the_ledger_is_never_written(world, a, branch):
    a.git("push", "-q", "origin", "main:release")
    a.commit({POLICY: f"ledger: {{branch: {branch}}}\n"}, "--no-verify")
    a.git("push", "-q", "--no-verify")
    before = world.remote.git("for-each-ref").out
    for checkout in (a, world.clone("fresh", install=False)):
        checkout.brain("claim", "x.py", code=3)
        assert "not-a-ledger" in checkout.brain("doctor", "--repair", "--json", code=1).codes
    assert world.remote.git("for-each-ref").out == before
