"""For every refusal of the gate, what its `next:` says is done to the letter, and gets through."""

import re

import pytest

from tests.guardian.missions import land, light_task
from tests.keys import SIGNERS, Key
from tests.review.steps import edit, follow, news, project, say_yes
from tests.sharing.team import change, sync
from tests.world import POLICY, PROJECT, TOKEN, entry

MEMORY, PACK = ".brain/Memory/deploys.md", ".brain/guardian/pack.yml"
FOLLOWED = set()


def follows(*codes):
    FOLLOWED.update(codes)
    return lambda test: test


def refusal(checkout, files):
    checkout.stage(files)
    return checkout.refused("commit", "-qm", "Work")


def gets_through(checkout, to="work"):
    checkout.commit({}, "--allow-empty")
    checkout.git("push", "-q", "origin", f"HEAD:refs/heads/{to}")
    checkout.brain("check", "--base", "origin/main")


def with_policy(checkout, lines, files=None):
    land(checkout, {POLICY: f"default_branch: main\n{lines}\n"} | (files or {}))


def ask_and_hear_yes(checkout, said):
    follow(checkout, said, "brain ask")
    say_yes(checkout.world.clone("human"))
    checkout.brain("sync")


@follows("claim-conflict")
@pytest.mark.parametrize("way", ["queue", "signal", "ask"])
def test_a_held_claim(a, intruder, way):
    said = refusal(intruder, {f"src/auth/{number}.py": "x\n" for number in range(9)})
    if way == "ask":
        ask_and_hear_yes(intruder, said)
    elif way == "queue":
        follow(intruder, said, "brain claim", code=1)
        a.brain("release")
        assert "You now hold" in news(intruder)
    else:
        follow(intruder, said, "brain signal")
        assert "I need src/auth/" in news(a)
        a.brain("release")
        intruder.brain("sync")
    gets_through(intruder)


def test_a_landing_claim_that_a_human_frees(holder, b):
    holder.brain("end")
    b.git("fetch", "-q")
    follow(b, refusal(b, edit(b, 9)), "brain release")
    gets_through(b)


def test_a_stale_claim(a, b):
    with_policy(a, "claims: {stale: ask}")
    a.brain("claim", TOKEN, "--ttl", "1s")
    b.run("sleep", "1")
    b.git("pull", "-q")
    follow(b, refusal(b, edit(b, 9)), "brain claim", code=1)
    say_yes(a)
    b.brain("sync")
    gets_through(b)


def test_a_trespass_that_only_the_push_and_the_check_see(a, intruder):
    intruder.commit(edit(intruder, 9), "--no-verify")
    intruder.refused("push", "origin", "HEAD:work")
    ask_and_hear_yes(intruder, intruder.brain("check", "--base", "origin/main", code=1).out)
    gets_through(intruder)


def test_another_s_commit_in_one_s_own_claim(holder, b):
    b.brain("start")
    b.commit({"src/auth/login.py": "mine\n"}, "--no-verify")
    holder.git("fetch", "-q", b.path, "main")
    holder.git("cherry-pick", "FETCH_HEAD")
    follow(holder, holder.refused("push", "origin", "HEAD:main"), "brain release")
    gets_through(holder)


def test_a_rewrite_that_the_holder_s_hooks_missed(holder):
    holder.stage(edit(holder, 9))
    holder.git("-c", "core.hooksPath=/dev/null", "commit", "-q", "--amend", "--no-edit")
    follow(holder, holder.brain("check", "--base", "origin/main", code=1).out, "brain renew")
    gets_through(holder)


@follows("lines-conflict")
@pytest.mark.parametrize("way", ["queue", "catch up", "ask"])
def test_lines(world, way):
    a = project(world, "shared")
    b = a.worktree("b")
    a.git("switch", "-qc", "a")
    change(a, 2, TOKEN)
    if way != "queue":
        a.commit({})
    sync(a)
    said = refusal(b, edit(b, 2))
    if way == "ask":
        ask_and_hear_yes(b, said)
    elif way == "queue":
        follow(b, said, "brain claim", code=1)
        a.git("reset", "-q", "--hard")
        sync(a)
        assert "are free" in news(b)
    else:
        follow(b, said, "brain catch-up", code=1)
        b.stage({TOKEN: a.read(TOKEN).replace("by a", "by both")})
    gets_through(b)


@follows("number-taken")
def test_a_number_that_is_taken(a):
    land(a, {"db/001_start.sql": "x\n"})
    first = a.worktree("first")
    first.brain("claim", "db/002_users.sql", "--shared")
    first.commit({"db/002_users.sql": "x\n"})
    follow(a, refusal(a, {"db/002_orders.sql": "x\n"}), "git mv")
    gets_through(a)


@follows("work-abandoned")
def test_abandoned_work_in_a_branch(world):
    a = project(world, "shared")
    below, above = a.worktree("below"), a.worktree("above")
    change(below, 2, TOKEN)
    below.commit({})
    below.git("push", "-qu")
    above.brain("catch-up", "below")
    above.commit({"own.txt": "x\n"})
    below.brain("end")
    a.git("push", "-q", "origin", ":below")
    follow(above, above.brain("check", "--base", "origin/main", code=1).out, "git rebase")
    gets_through(above)


@follows("claim-required")
def test_a_required_claim(a):
    with_policy(a, "claims: {require: true}")
    follow(a, refusal(a, {"new file.txt": "x\n"}), "brain claim")
    gets_through(a)


@follows("invariant-unapproved", "change-unapproved")
@pytest.mark.parametrize("kind", ["Invariant", "Context"])
@pytest.mark.parametrize("way", ["ask", "approve"])
def test_a_change_that_needs_a_yes(a, kind, way):
    page = f"> **Type:** {kind}\n"
    with_policy(a, "modes: {prod: {permissions: {context: confirm}}}", {"page.md": page})
    said = refusal(a, {"page.md": page + "More.\n"})
    ask_and_hear_yes(a, said) if way == "ask" else follow(a, said, "brain approve")
    gets_through(a)


@follows("entry-tampered")
@pytest.mark.parametrize("way", ["ask", "revalidate"])
def test_a_tampered_entry(a, way):
    said = refusal(a, {MEMORY: entry()})
    if way == "ask":
        ask_and_hear_yes(a, said)
        follow(a, refusal(a, {}), "brain revalidate --approved")
    else:
        follow(a, said, f"brain revalidate {MEMORY}")
    gets_through(a)


@follows("entry-invalid", "entry-unverified")
def test_an_invalid_and_an_unsealed_entry(a):
    with_policy(a, "context: {require_seal: true}")
    said = refusal(a, {MEMORY: "No front matter.\n", "AGENTS.md": "Be careful.\n"})
    assert "Correct the file" in said
    a.write({MEMORY: entry()})
    follow(a, said, f"brain revalidate {MEMORY}")
    follow(a, said, "brain revalidate AGENTS.md")
    gets_through(a)


@follows("permission-denied", "yaml-syntax", "bad-policy", "bad-signers")
def test_what_has_to_be_undone_or_corrected(world, a):
    personal = "> **Type:** Personal\n"
    with_policy(a, "modes: {prod: {permissions: {personal: read}}}", {"me.md": personal})
    assert "next: Undo the change" in refusal(a, {"me.md": personal + "Mine.\n"})
    a.write({"me.md": personal})
    assert f"{POLICY}:2" in refusal(a, {POLICY: "default_branch: main\n\tlanguage: fr\n"})
    assert "next: Use one of: en, fr" in refusal(a, {POLICY: "language: de\n"})
    follow(a, refusal(a, {POLICY: "language: fr\n"}), f"brain approve {POLICY}")
    assert "next: Write one signer a line" in refusal(a, {SIGNERS: "owner\n"})
    follow(a, refusal(a, {SIGNERS: Key(world, "owner").line()}), f"brain approve {SIGNERS}")
    gets_through(a)


@follows("seals-orphaned")
def test_removing_a_key(world, a, owner):
    heir = Key(world, "heir")
    a.write({MEMORY: entry()})
    owner.at(a).brain("revalidate", MEMORY)
    land(a, {SIGNERS: owner.line() + heir.line()})
    said = refusal(a, {SIGNERS: heir.line()})
    follow(heir.at(a), said, "brain revalidate")
    follow(heir.at(a), said, "brain approve")
    gets_through(a)


@follows("role-forbids", "gate-*", "mission-missing")
def test_a_mission(a):
    a.brain("guardian", "init")
    land(a, {})
    a.git("switch", "-qc", "loose")
    a.commit({"loose.txt": "x\n"})
    follow(a, a.brain("check", "--base", "origin/main", code=1).out, "brain approve")
    a.brain("check", "--base", "origin/main")

    a.git("switch", "-qc", "work", "main")
    task = ".brain/missions/greet/task.md"
    a.write({task: light_task("greet")})
    a.brain("start", "--role", "solo_agent", "--mission", "greet")
    said = refusal(a, {"greet/hello.py": "x\n"})
    assert "With `brain mission take`, take a task whose scope covers this" in said
    a.brain("mission", "take", "greet")
    a.commit({})
    said = a.refused("push", "origin", "HEAD:main")
    assert "next: Finish task.md" in said
    a.write({task: light_task("greet", result="It greets.")})
    gets_through(a)
    assert "fail" not in a.brain("check", "--base", "origin/main").out
    a.git("push", "-q", "origin", "HEAD:main")


@follows("card-*")
def test_a_card(a):
    a.brain("guardian", "init", "standard")
    land(a, {})
    a.commit({".github/workflows/new.yml": "on: push\n"})
    follow(a, a.refused("push", "origin", "HEAD:main"), "brain answer")
    a.git("push", "-q", "origin", "HEAD:main")


@follows("GUARDIAN_PACK_UNAVAILABLE")
def test_a_broken_pack(a):
    a.brain("guardian", "init")
    sound = a.read(PACK)
    land(a, {PACK: sound + "merge: [\n"})
    said = a.commit_refused({"new.txt": "x\n"})
    assert PACK in follow(a, said, "brain guardian validate", code=None).text
    follow(a, refusal(a, {PACK: sound}), "brain approve")
    a.commit({})
    a.git("push", "-q")
    a.commit({"new.txt": "x\n"})


def test_no_refusal_in_the_manual_is_left_out():
    table = (PROJECT / "docs/hooks.md").read_text().partition("## What the hooks refuse")[2]
    first_cells = re.findall(r"(?m)^\| (`[^|]+)\|", table.partition("\n#")[0])
    listed = {code for cell in first_cells for code in re.findall("`([^`]+)`", cell)}
    assert len(listed) > 10
    assert listed <= FOLLOWED
