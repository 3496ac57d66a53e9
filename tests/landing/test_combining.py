"""Changes that only meet stop nobody, and are both kept."""

import pytest

from tests.landing.project import LIB, SOURCE, Project, addition
from tests.work.steps import pass_on
from tests.world import POLICY, entry

BOTH = """\
import os
import re
import sys

__all__ = [
    "greet",
    "use_re",
    "use_sys",
]


def greet():
    return "hello"


def shout():
    return greet().upper()


@staticmethod
def use_re():
    return True


@staticmethod
def use_sys():
    return True
"""


@pytest.mark.parametrize("where", ["one clone", "two clones"])
@pytest.mark.parametrize("is_committed", [False, True])
def test_an_import_an_export_and_a_test_at_the_same_places(world, home, where, is_committed):
    other = home if where == "one clone" else Project(world, world.clone("far").path)
    alpha, beta = home.agent("alpha"), other.agent("beta")
    alpha.write(addition("re")[LIB], LIB)
    if is_committed:
        alpha.publish()
    pass_on(alpha, beta)

    told = beta.write(addition("sys")[LIB], LIB)

    assert "both changes will be kept" in told
    assert ("def use_re" in told) == (is_committed or where == "one clone")
    beta.publish()
    if not is_committed:
        alpha.publish()
    assert beta.check() == ["lines-combined"]
    assert alpha.check() == []
    assert home.status()["collisions"] == []
    assert home.land("alpha", "beta")["combined"] == ["lib.py:2", "lib.py:7", "lib.py:18"]
    assert home.on_main(LIB) == BOTH
    assert "Brain-Combined: lib.py:7" in home.log_of_main("-1")
    assert home.claims() == []


def test_the_same_name_twice_is_stopped_at_the_edit(home):
    home.agent("alpha").write(SOURCE + "\n\ndef helper():\n    return 1\n", LIB)
    said = home.agent("beta").write(SOURCE + "\n\ndef helper():\n    return 2\n", LIB, code=2)
    assert "it would define helper twice" in said


def test_one_line_changed_in_two_ways_is_still_stopped(home):
    home.agent("alpha").edit('"hello"', '"hi"', LIB)
    beta = home.agent("beta")
    beta.edit('"hello"', '"hey"', LIB, code=2)
    assert "both changes will be kept" in beta.edit("greet():", "greet(name=''):", LIB)


def test_without_the_setting_they_conflict(home):
    home.set_policy("combine: true", "combine: false")
    home.finished("alpha", addition("re"))
    home.agent("beta").write(addition("sys")[LIB], LIB, code=2)
    home.land("alpha")
    plain = home.branch("plain", addition("sys"), start="main")
    assert "conflicts with alpha" in home.land(plain, code=1)["failed"][0]["reason"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("AGENTS.md", "# Rules\n"),
        ("docs/rules.md", "# Rules\n> **Type:** Invariant\n"),
        (".brain/Memory/deploys.md", entry()),
        (POLICY, None),
    ],
)
def test_what_a_human_vouches_for_is_never_combined(home, path, text):
    text = text or home.read(path)
    home.push_to_main({path: text, "moved": "x"})
    home.branch("later", {path: f"{text}# two\n"})
    home.push_to_main({path: f"{text}# one\n"})
    assert "it conflicts with" in home.land("later", code=1)["failed"][0]["reason"]


@pytest.mark.parametrize(
    ("base", "one", "other", "both"),
    [
        ("a\r\n", "a\r\nb\r\n", "a\r\nc\r\n", "a\r\nb\r\nc\r\n"),
        ("a", "a\nb", "a\nc", "a\nb\nc"),
        ("", "b\n", "c\n", "b\nc\n"),
        ("\ufeffa\n", "\ufeffa\nb\n", "\ufeffa\nb\nc\n", "\ufeffa\nb\nc\n"),
    ],
)
def test_files_as_people_save_them(world, home, base, one, other, both):
    path = "my notes é.txt"
    home.push_to_main({path: base})
    home.land(home.branch("one", {path: one}), home.branch("other", {path: other}))
    assert world.clone("fresh", install=False).read(path) == both


def test_the_target_s_union_attribute_is_followed(home):
    home.set_policy("combine: true", "combine: false")
    home.push_to_main({".gitattributes": "NEWS merge=union\n", "NEWS": "old\n"})
    home.land(*(home.branch(name, {"NEWS": f"{name}\nold\n"}) for name in ("one", "two")))
    assert home.on_main("NEWS") == "one\ntwo\nold\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (addition("sys"), "can be combined"),
        ({LIB: addition("re")[LIB].replace("True", "1")}, "cannot"),
    ],
)
def test_the_supervisor_says_whether_a_conflict_can_be_combined(home, supervise, files, said):
    alpha, beta = home.agent("alpha"), home.agent("beta")
    alpha.publish(addition("re"))
    beta.checkout.brain("start")
    beta.checkout.commit(files, "--no-verify")
    beta.git("push", "-q", "--no-verify", "origin", "HEAD")
    home.brain("sync")
    supervise()
    assert any(said in each["message"] for each in alpha.checkout.inbox())


STEP = "migrations/0002_{}.sql"


def test_the_later_migration_is_told_the_next_free_number(home):
    alpha, beta = home.agent("alpha"), home.agent("beta")
    alpha.write("one\n", STEP.format("users"))
    alpha.write("one\n", "migrations/0003_roles.sql")

    said = beta.write("two\n", STEP.format("orders"), code=2)

    assert "0002_users.sql on alpha" in said
    assert "Name it migrations/0004_orders.sql" in said
    beta.checkout.stage({STEP.format("orders"): "two\n"})
    assert "git mv" in beta.checkout.refused("commit", "-m", "Orders")
    alpha.publish()
    assert alpha.check() == []
    beta.git("mv", STEP.format("orders"), "migrations/0004_orders.sql")
    beta.commit()
    assert home.land("alpha", "beta")["failed"] == []


def test_two_migrations_that_no_hook_saw_do_not_both_land(home):
    names = [home.branch(name, {STEP.format(name): "x\n"}) for name in ("users", "orders")]
    (failed,) = home.land(*names, code=1)["failed"]
    assert (failed["branch"], "next free one is 0003" in failed["reason"]) == ("orders", True)


@pytest.mark.parametrize(
    ("present", "first", "second", "code"),
    [
        (["db/V1__a.sql"], "db/V2__b.sql", "db/V2__c.sql", 1),
        (["db/001_a/up.sql"], "db/002_b/up.sql", "db/002_c/up.sql", 1),
        (["db/01_a.up.sql", "db/01_a.down.sql"], "db/02_b.up.sql", "db/02_b.down.sql", 0),
        (["posts/2025-01-01-a.md"], "posts/2026-01-01-b.md", "posts/2026-02-01-c.md", 0),
        (["conf.d/00-a", "conf.d/10-b"], "conf.d/20-c", "conf.d/20-d", 0),
        (["news/1200.fix.md"], "news/1201-a.md", "news/1201-b.md", 0),
    ],
)
def test_which_folders_are_numbered_in_sequence(home, present, first, second, code):
    home.push_to_main(dict.fromkeys(present, "x\n"))
    home.branch("later", {second: "x\n"})
    home.push_to_main({first: "x\n"})
    home.brain("check", "--base", "origin/main", "--head", "later", code=code)
