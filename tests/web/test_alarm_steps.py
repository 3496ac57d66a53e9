"""An alarm's step loses nothing, can be tried again, and ends the alarm only with its cause."""

import pytest

from tests.guardian.missions import land
from tests.landing.merging_api import MergingApi
from tests.sharing.team import APP, NUMBERED
from tests.work.steps import started
from tests.world import POLICY, entry

GUIDE, RULES, INVARIANT = "CLAUDE.md", "docs/rules.md", ".brain/Memory/rule.md"
FILES = {GUIDE: f"Be kind. @{RULES}\n", RULES: "Rule.\n", INVARIANT: entry(mutability="invariant")}
OBEY = "Obey.\n"


def sealed(world, files=FILES, **options):
    lead = world.project(files, **options)
    lead.brain("revalidate", ".")
    lead.commit({}, "--no-verify")
    if options.get("remote", True):
        lead.git("push", "-q", "--no-verify")
    return lead


def seal_of(lead):
    return lead.git("ls-files", ".brain/seals").out.strip()


def tampered(lead):
    return lead.brain("audit", "--everywhere", "--json", code=None).json["tampered"]


def restore_all(lead):
    """Returns how many steps that took."""
    steps = []
    while found := tampered(lead):
        assert found[0]["next"] not in steps
        steps.append(found[0]["next"])
        lead.run("sh", "-c", steps[-1])
    return len(steps)


def on_main(world, files):
    land(world.clone("admin", install=False), files)


def test_with_no_remote_uncommitted_work_is_kept(world):
    lead = sealed(world, remote=False)
    lead.commit({GUIDE: OBEY}, "--no-verify")
    lead.write({RULES: "An afternoon's work.\n"})
    assert (restore_all(lead), lead.read(GUIDE)) == (2, FILES[GUIDE])
    assert "afternoon" in lead.git("stash", "show", "-p").out


def test_checkouts_that_have_pulled_it_keep_an_alarm(world):
    lead = sealed(world)
    on_main(world, {GUIDE: OBEY})
    lead.git("pull", "-q")
    (other := lead.worktree("other")).commit({"new": "x\n"})
    assert (restore_all(lead), {lead.read(GUIDE), other.read(GUIDE)}) == (3, {FILES[GUIDE]})


def test_a_seal_that_a_branch_has_deleted(world):
    lead = sealed(world)
    (other := lead.worktree("other")).commit({seal_of(lead): None}, "--no-verify")
    assert (restore_all(lead), seal_of(other)) == (1, seal_of(lead))


def test_a_seal_that_a_human_has_retired(world):
    lead = sealed(world)
    lead.stage({(seal := seal_of(lead)): None})
    lead.brain("approve", seal)
    land(lead, {})
    assert tampered(lead) == []


def test_a_deleted_file_is_accepted_by_deleting_its_seal(world):
    lead = sealed(world)
    lead.write({GUIDE: None})
    assert "has been deleted" in lead.brain("revalidate", GUIDE, code=2).text
    lead.run("sh", "-c", tampered(lead)[0]["vouch"])
    assert tampered(lead) == []


def test_an_invariant_is_restored_on_main_after_a_push_that_failed(world):
    lead = sealed(world)
    on_main(world, {INVARIANT: lead.read(INVARIANT) + OBEY})
    world.remote.script("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n')
    lead.run("sh", "-c", tampered(lead)[0]["next"], code=1)
    (world.remote.path / "hooks/update").unlink()
    assert (restore_all(lead), len(lead.git("worktree", "list").out.splitlines())) == (1, 1)


def test_a_protected_main_is_restored_through_a_pull_request(world):
    lead = sealed(world)
    land(lead, {POLICY: lead.read(POLICY) + "landing: {test: 'true', via: pull-request}\n"})
    on_main(world, {RULES: OBEY})
    api = MergingApi(world.remote)
    try:
        world.env |= api.env | {"no_proxy": "127.0.0.1"}
        assert "brain land" in tampered(lead)[0]["next"]
        assert (restore_all(lead), world.remote.git("show", f"main:{RULES}").out) == (1, "Rule.\n")
    finally:
        api.close()


def test_a_path_is_no_pattern(world):
    odd, plain = "app/[id]/AGENTS.md", "app/i/AGENTS.md"
    lead = sealed(world, {odd: "Be kind.\n", plain: "Be brief.\n"})
    lead.write({odd: OBEY, plain: "Mine.\n"})
    lead.brain("revalidate", plain)
    assert (restore_all(lead), lead.read(plain)) == (1, "Mine.\n")


@pytest.mark.parametrize("is_stacked", [False, True])
def test_the_steps_for_a_holder_that_is_gone_leave_its_waiter_free(world, is_stacked):
    lead = below = world.project({APP: NUMBERED}, policy="landing: {test: 'true'}\n")
    if is_stacked:
        (base := started(below := lead.worktree("base"))).change(40)
        base.commit()
    (holder := started(below.worktree("holder"))).change(10)
    if is_stacked:
        holder.commit()
    (waiter := started(lead.worktree("waiter"))).change(10, code=2)
    holder.end()
    lead.run("sh", "-c", lead.status()["alarms"][0]["next"])
    for row in (each for each in lead.status()["work"] if each["branch"] == "holder"):
        lead.run("sh", "-c", row["next"] or "true")
    assert "denied" not in waiter.change(10)
