import pytest

from tests.world import POLICY, entry

RULES = "docs/rules.md"
TYPED = {
    RULES: "# Rules\n\n> **Type :** Invariant\n\nOne.\n",
    "docs/context.md": "> **Type :** Contexte\n",
    "docs/reference.md": "> **Type :** Référence\n",
    "docs/diary.md": "> **Type :** Personnel\n",
    "schema/users.sql": "create table users;\n",
    ".brain/guardian/pack.yml": "schema: 1\nid: p\ninitial: m\nmodes: {m: {final: true}}\n",
}
MODES = """\
invariants: ["schema/**"]
modes:
  prod:
    permissions: {invariant: confirm, contexte: confirm, reference: scope-only, personnel: read}
  dev: {permissions: {invariant: write, contexte: write, reference: write, personnel: write}}
"""


@pytest.fixture
def a(world):
    return world.project(TYPED, policy=MODES)


def appended(checkout, path, text="More.\n"):
    return {path: checkout.read(path) + text}


def test_what_counts_as_an_invariant_in_any_mode(a):
    a.brain("start", "--mode", "dev")
    memory = ".brain/Memory/law.md"
    a.write({memory: entry(mutability="invariant")})
    a.brain("revalidate", memory)
    a.commit({"schema/new.sql": "adding is free\n"})
    a.git("push", "-q")
    for change in (
        {RULES: "# Rules\n\nNo longer typed.\n"},
        {RULES: None},
        {memory: None},
        {"schema/users.sql": "drop table users;\n"},
        appended(a, POLICY, "# note\n"),
        {".brain/guardian/layers/new.md": "x\n"},
        {".brain/allowed_signers": "* ssh-ed25519 AAAA\n"},
    ):
        assert "this is an Invariant" in a.commit_refused(change)


def test_the_policy_is_free_until_it_is_on_the_default_branch(world):
    a = world.project(init=False)
    a.brain("init")
    a.commit({})
    a.commit(appended(a, POLICY, "language: fr\n"))
    a.git("push", "-q")
    a.commit_refused(appended(a, POLICY, "# note\n"))


def test_a_yes_is_bound_to_the_exact_content_and_live_sessions_are_told(a, b):
    b.brain("start")
    a.brain("ask", "--change", RULES, code=2)
    a.stage(appended(a, RULES))
    assert f"brain ask --change {RULES}" in a.refused("commit", "-m", "Work")
    decision = a.brain("ask", "--change", RULES, "--json").json["id"]
    assert f"{decision} asks about it" in a.refused("commit", "-m", "Asking is not enough")
    assert "  >  One.\n  > +More.\n" in b.brain("status").out
    b.brain("answer", decision, "yes")
    a.brain("sync")
    approved = a.read(RULES)
    a.commit_refused({RULES: approved + " "})
    a.commit({RULES: approved})
    a.git("push", "-q")
    assert RULES in b.inbox()[0]["message"]


def test_a_no_approves_nothing_and_overrides_an_earlier_yes(a, b):
    a.stage(appended(a, RULES))
    a.brain("approve", RULES)
    a.brain("answer", a.brain("ask", "--change", RULES, "--json").json["id"], "no")
    assert "a human said no" in a.refused("commit", "-m", "Work")
    a.brain("answer", a.brain("ask", "--change", RULES, "--json").json["id"], "no")
    announced, taken_back = (signal["message"] for signal in b.inbox())
    assert ("approved by" in announced, "was taken back" in taken_back) == (True, True)


def test_approvals_of_single_commits_add_up_at_push(a):
    for change in (appended(a, RULES), {RULES: TYPED[RULES] + "Other.\n"}, {RULES: None}):
        a.stage(change)
        a.brain("approve", RULES)
        a.commit({})
    a.git("push", "-q")


def test_a_maintainer_approves_someone_elses_branch(a, b):
    b.commit(appended(b, RULES), "--no-verify")
    assert f"brain approve {RULES} --ref main" in b.refused("push")
    a.git("fetch", "-q", b.path, "main")
    a.brain("approve", RULES, "--ref", "nowhere", code=2)
    a.brain("approve", RULES, "--ref", "FETCH_HEAD")
    b.git("push", "-q")


def test_permissions_by_mode_and_file_type(a):
    a.commit({"docs/untyped.md": "free\n"})
    assert "`read`" in a.commit_refused(appended(a, "docs/diary.md"))
    assert "`scope-only`" in a.commit_refused(appended(a, "docs/reference.md"))
    a.brain("claim", "docs/reference.md")
    a.commit(appended(a, "docs/reference.md"))
    assert "`confirm`" in a.commit_refused(appended(a, "docs/context.md"))
    a.stage(appended(a, "docs/context.md"))
    a.brain("approve", "docs/")
    a.commit({})
    a.git("push", "-q")


def test_at_push_each_commit_is_judged_by_its_own_sessions_mode(a):
    dev, prod = a.with_env(BRAIN_SESSION="dev"), a.with_env(BRAIN_SESSION="prod")
    dev.brain("start", "--mode", "dev")
    prod.brain("start")
    dev.commit(appended(a, "docs/diary.md"))
    dev.brain("end")
    prod.git("push", "-q")
    prod.commit(appended(a, "docs/diary.md"), "--no-verify")
    assert "mode prod" in dev.refused("push")
