"""What lands, what is handed back, and how many runs of the tests that takes."""

import pytest

from tests.landing.project import CALLER, LANDING, LIB, RENAME, SOURCE, Project, addition
from tests.work.steps import paste, started, work
from tests.world import POLICY


def failures(report):
    return {each["branch"]: each["breaks_with"] for each in report["failed"]}


def test_an_agent_lands_its_branch_and_nothing_else_changes(home):
    alpha = home.agent("alpha")
    alpha.write("one\n", "one.txt")
    alpha.commit()
    alpha.write("half done\n", "README.md")
    before = [each.git("status", "-sb").out.split("\n")[1:] for each in (home, alpha.checkout)]
    heads, worktrees = (home.rev(), alpha.checkout.rev()), home.git("worktree", "list").out

    done = alpha.checkout.brain("land")

    assert "alpha landed on main" in done.out
    assert "Testing alpha" in done.err
    assert "uncommitted changes, which do not land: README.md" in done.err
    assert home.tested == [home.main]
    assert home.on_main("one.txt") == "one\n"
    assert (home.rev(), alpha.checkout.rev()) == heads
    assert [e.git("status", "-sb").out.split("\n")[1:] for e in (home, alpha.checkout)] == before
    assert home.git("worktree", "list").out == worktrees
    assert not list((home.world.root / "tmp").iterdir())
    assert home.claims("--no-sync") == [("README.md", "held")]
    assert home.land("alpha")["had_landed"] == ["alpha"]


def test_ready_work_lands_in_one_run_and_other_work_is_left(world, home):
    for name in ("beta", "alpha"):
        home.finished(name, {f"{name}.txt": "x\n"})
    busy = home.agent("busy")
    busy.commit({"busy.txt": "x\n"})
    far = Project(world, world.clone("far").path)
    far.finished("elsewhere", {"far.txt": "x\n"}).git("push", "-q", "origin", "HEAD")
    assert work(home)["alpha"]["next"] == "brain land alpha"

    assert home.land("--ready")["landed"] == ["beta", "alpha"]

    assert len(home.tested) == 1
    assert set(work(home)) == {"busy", "elsewhere"}
    assert "No work of this clone is ready" in home.brain("land", "--ready").out
    assert home.land("elsewhere")["landed"] == ["elsewhere"]


@pytest.mark.parametrize("place", [0, 3, 7])
def test_one_bad_branch_of_eight_is_found_in_six_runs(home, place):
    names = [home.branch(f"b{n}", {f"{'bad' if n == place else 'ok'}{n}": "x"}) for n in range(8)]
    home.push_to_main({"later.txt": "x\n"})

    report = home.land(*names, code=1)

    assert failures(report) == {f"b{place}": []}
    assert report["landed"] == [name for name in names if name != f"b{place}"]
    assert f"bad{place} is broken" in report["failed"][0]["output"]
    assert len(home.tested) <= 6
    assert home.main in home.tested


@pytest.mark.parametrize(("first", "second"), [(0, 1), (2, 7), (6, 7)])
def test_two_that_break_together_are_named_in_ten_runs(home, first, second):
    special = {first: RENAME, second: CALLER}
    names = [home.branch(f"b{n}", special.get(n, {f"ok{n}": "x"})) for n in range(8)]

    report = home.land(*names, code=1)

    assert failures(report) == {f"b{second}": [f"b{first}"]}
    assert len(report["landed"]) == 7
    assert len(home.tested) <= 10


def test_a_caller_of_what_was_renamed_is_handed_back_mended_and_landed(home):
    home.finished("rename", RENAME)
    caller = home.agent("caller")
    caller.commit(CALLER)
    home.land("rename")
    home.push_to_main({"later.txt": "x\n"})
    main = home.main

    assert failures(home.land("caller", code=1)) == {"caller": ["rename"]}

    assert home.main == main
    told = caller.read()
    assert "with rename" in told
    assert "has no attribute 'greet'" in told
    row = work(home)["caller"]
    assert (row["state"], "rename" in row["reason"]) == ("failed", True)
    paste(home, row["next"])
    caller.commit({"use_it.py": "import lib\n\nlib.welcome()\n"})
    assert work(home)["caller"]["state"] == "working"
    assert caller.checkout.brain("land", "--json").json["landed"] == ["caller"]


def test_only_the_next_agent_of_its_worktree_hears_why_it_was_handed_back(home):
    failing, other = home.finished("failing", {"bad": "x"}), home.agent("other")
    home.push_to_main({"later.txt": "x\n"})
    home.land("--ready", code=1)
    assert work(home)["failing"]["next"] == "brain land failing"
    assert "handed back" not in other.read()
    assert "bad is broken" in started(failing.checkout, "next").told


def test_a_branch_with_no_agent_is_failed_until_its_next_commit(home):
    home.land(home.branch("plain", {"bad": "x"}), code=1)
    assert work(home)["plain"]["state"] == "failed"
    assert home.land("--ready")["landed"] == []
    home.git("switch", "-q", "plain")
    home.commit({"bad": None, "good": "x"})
    assert home.land("--ready")["landed"] == ["plain"]
    assert work(home) == {}


def test_a_red_target_blames_nobody_and_can_be_mended(home):
    home.push_to_main({"bad": "x"})
    names = [home.branch(name, {name: "x"}) for name in ("one", "two", "three")]

    report = home.land(*names, code=1)

    assert (report["error"]["code"], report["failed"], report["landed"]) == ("target-red", [], [])
    assert "bad is broken" in report["output"]
    assert work(home) == {}
    assert len(home.land(*names, home.branch("mend", {"bad": None}))["landed"]) == 4


def test_a_target_that_moves_is_tested_again(world, home):
    other = world.clone("other", install=False)
    other.commit({"direct.txt": "x\n"})
    home.while_testing(f"git -C {other.path} push -q origin main; rm ~/meanwhile")

    home.land(home.branch("one", {"one": "x"}))

    assert home.tested[1:] == [home.main]
    assert home.on_main("direct.txt") == "x\n"


def test_a_dry_run_tests_and_changes_nothing(world, home):
    names = [home.branch("good", {"good": "x"}), home.branch("worse", {"bad": "x"})]
    refs = world.remote.git("for-each-ref").out

    report = home.land("--dry-run", *names, code=1)

    assert (report["landed"], report["would_land"], failures(report)) == (
        [],
        ["good"],
        {"worse": []},
    )
    assert world.remote.git("for-each-ref").out == refs


def test_the_settings_and_the_rules_are_the_target_s(home):
    lenient = home.replace(POLICY, "sh check.sh", "exit 0")
    report = home.land(home.branch("lenient", lenient | {"bad": "x"}), code=1)
    assert "the check refuses it" in report["failed"][0]["reason"]
    home.git("switch", "-q", "lenient")
    home.brain("approve", POLICY, "--ref", "lenient")
    assert "bad is broken" in home.land(code=1)["failed"][0]["output"]


def test_a_branch_is_judged_by_what_lands_before_it(home):
    home.branch("edit", {"README.md": "# Other\n"})
    home.branch("guard", {POLICY: home.read(POLICY) + "invariants: [README.md]\n"})
    home.brain("approve", POLICY, "--ref", "guard")
    report = home.land("guard", "edit", code=1)
    assert (report["landed"], list(failures(report))) == (["guard"], ["edit"])


def test_a_claim_stops_a_landing_and_its_holder_lands(home):
    holder = home.agent("holder")
    holder.checkout.brain("claim", LIB)
    holder.commit(RENAME)
    report = home.land(home.branch("other", {LIB: SOURCE + "# end\n"}), code=1)
    assert "is held by" in report["failed"][0]["reason"]
    assert home.land("holder", home.branch("apart", {"apart": "x"}))["failed"] == []


def test_each_candidate_is_exactly_its_tree_and_has_no_secrets(home):
    setup = "worktrees:\n  setup: test ! -e built && touch built && echo x >>lib.py\n"
    home.set_policy(LANDING, LANDING + setup)
    home.while_testing("test -e built && git diff --quiet && ! env | grep -q made-up")
    names = [home.branch("good", {"good": "x"}), home.branch("worse", {"bad": "x"})]
    secrets = dict.fromkeys(("BRAIN_TELEGRAM_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"), "made-up")
    home.git("sparse-checkout", "set", "--no-cone", "/.brain/")
    report = home.with_env(**secrets).brain("land", "--json", *names, code=1).json
    assert (report["landed"], list(failures(report))) == (["good"], ["worse"])


def test_a_secret_in_the_output_does_not_reach_the_remote(world, home):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    home.finished("leaky", {"use_it.py": "import os\nraise SystemExit(os.environ['KEY'])\n"})
    home.with_env(KEY=f"no access with {secret}").brain("land", "leaky", code=1)
    history = world.remote.git("log", "-p", "brain-ledger").out
    assert "no access with [withheld]" in history
    assert secret not in history


@pytest.mark.parametrize("method", ["home", "squashing"])
def test_a_stack_lands_in_order(request, method):
    home = request.getfixturevalue(method)
    home.finished("parent", {LIB: SOURCE.replace("hello", "hi")})
    home.finished("child", {LIB: SOURCE.replace("hello", "hi there")}, start="parent")

    (waiting,) = home.land("child", code=1)["failed"]
    assert "builds on parent" in waiting["reason"]
    assert work(home)["child"]["state"] == "ready"

    assert home.land("child", "parent")["landed"] == ["parent", "child"]
    assert "hi there" in home.on_main(LIB)
    assert (work(home), home.claims()) == ({}, [])


def test_what_builds_on_a_bad_branch_waits_for_it(home):
    home.branch("parent", {"bad": "x"})
    home.branch("child", {"child": "x"}, start="parent")
    report = home.land("parent", "child", home.branch("apart", {"apart": "x"}), code=1)
    assert (report["landed"], sorted(failures(report))) == (["apart"], ["child", "parent"])
    assert set(work(home)) == {"parent"}


def test_a_squash_keeps_the_author_and_the_branch_can_go_on(squashing):
    home = squashing
    home.finished("first", addition("re"))
    alpha = home.agent("alpha")
    alpha.write(addition("sys")[LIB], LIB)
    alpha.git("commit", "-qam", "Use sys", "--author", "Ada <ada@example.com>")
    alpha.commit({"more.txt": "x\n"})
    home.land("first", "alpha")

    newest = home.log_of_main("-1", "--format=%p|%an|%s|%(trailers:key=Brain-Session,valueonly)")
    parents, *rest = newest.strip().split("|")
    assert (len(parents.split()), rest) == (1, ["Ada", "Use sys", alpha.checkout.session])
    assert home.claims() == []
    assert home.land("alpha")["had_landed"] == ["alpha"]

    alpha.commit(alpha.checkout.replace(LIB, "import sys", "import json"))
    home.land("alpha")
    assert "import os\nimport re\nimport json\n" in home.on_main(LIB)
    assert home.log_of_main("-1", "--format=%s") == "Work\n"


def test_a_real_conflict_is_handed_back_with_the_other_s_name(home):
    names = [home.branch(word, {LIB: SOURCE.replace("hello", word)}) for word in ("hi", "hey")]
    assert failures(home.land(*names, code=1)) == {"hey": ["hi"]}


def test_a_reviewer_s_commit_is_not_left_behind(world, home):
    alpha = home.finished("alpha", {"one.txt": "x\n"})
    alpha.git("push", "-q", "origin", "HEAD")
    reviewer = world.clone("reviewer", "-b", "alpha", install=False)
    reviewer.commit({"one.txt": "better\n"})
    reviewer.git("push", "-q")

    assert "brain catch-up origin/alpha" in home.brain("land", "alpha", code=1).err

    alpha.checkout.brain("catch-up", "origin/alpha")
    home.land("alpha")
    assert home.on_main("one.txt") == "better\n"


def test_a_hot_fix_lands_on_its_release_branch(world, home):
    home.set_policy(LANDING, f"{LANDING}landing_branches: ['release/*']\n")
    home.branch("release/1", {"version": "1"})
    home.git("push", "-q", "--no-verify", "origin", "release/1")
    home.finished("fix", {"fix.txt": "x\n"}, start="origin/release/1")
    main = home.main
    assert "fix landed on release/1" in home.brain("land", "--ready").out
    assert (home.main, world.remote.rev("release/1^2")) == (main, home.rev("fix"))


def test_commits_on_the_local_default_branch_land(home):
    home.commit({"one.txt": "x\n"})
    assert home.land()["landed"] == ["main"]
    home.git("pull", "-q", "--ff-only")


def test_with_no_remote_the_checkout_of_the_target_follows(home):
    home.branch("one", {"one.txt": "x\n"})
    home.git("remote", "remove", "origin")
    home.write({"README.md": "unfinished\n"})
    home.land("one")
    assert home.tested == [home.rev("main")]
    assert home.git("status", "--short").out == " M README.md\n"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("brain land", 0),
        ("brain land alpha --json 2>&1 | tail", 0),
        ("brain land beta --dry-run", 0),
        ("brain land beta", 2),
        ("git brain land origin/beta", 2),
        ("brain land --ready", 2),
        ("git -C ../beta brain land", 2),
    ],
)
def test_an_agent_lands_only_its_own_work(home, command, code):
    home.finished("beta", {"beta.txt": "x\n"})
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    said = home.agent("alpha").event("PreToolUse", **call).expecting(code).text
    assert ("a human's step" in said) == bool(code)


def test_what_has_landed_on_a_release_branch_can_be_ported(home):
    home.set_policy(LANDING, f"{LANDING}landing_branches: ['release/*']\n")
    home.branch("release/1", {"fix.txt": "x\n"})
    home.git("push", "-q", "--no-verify", "origin", "release/1")
    home.push_to_main({"later.txt": "x\n"})
    assert home.land(home.branch("port", {"fix.txt": "x\n"}))["landed"] == ["port"]


def test_a_branch_that_has_partly_landed_is_not_taken_for_landed(home):
    same = {"README.md": "# Mended\n"}
    names = [home.branch(w, same | {LIB: SOURCE.replace("hello", w)}) for w in ("hi", "hey")]
    home.land(names[0])
    assert failures(home.land(names[1], code=1)) == {"hey": ["hi"]}


def test_a_squash_that_was_reverted_lands_again(squashing):
    squashing.land(squashing.branch("one", {"one.txt": "x\n"}))
    squashing.push_to_main({"one.txt": None})
    squashing.land("one")
    assert squashing.on_main("one.txt") == "x\n"


@pytest.mark.parametrize("method", ["home", "squashing"])
def test_a_child_does_not_bring_back_what_its_parent_took_out(request, method):
    home = request.getfixturevalue(method)
    parent = home.finished("parent", {"kept.txt": "x\n", "oops.txt": "x\n"})
    child = home.finished("child", {"child.txt": "x\n"}, start="parent").checkout
    parent.checkout.commit({"oops.txt": None}, "--amend")
    for _ in range(2):
        assert "brain catch-up" in home.brain("land", "parent", "child", code=1).err
    child.brain("catch-up")
    home.land("child")
    assert "oops" not in home.world.remote.git("ls-tree", "main").out


def test_a_commit_that_was_red_itself_is_not_what_a_branch_breaks_with(home):
    home.branch("caller", CALLER)
    home.push_to_main({"bad": "x"})
    home.push_to_main({"bad": None})
    home.land(home.branch("rename", RENAME))
    assert failures(home.land("caller", code=1)) == {"caller": ["rename"]}


def test_an_unresolved_conflict_is_handed_back(home):
    markers = "<<<<<<< Updated upstream\na\n=======\nb\n>>>>>>> Stashed changes\n"
    careless, title = home.branch("careless", {"n.txt": markers}), {"t.rst": "Changes\n=======\n"}
    outcome = home.land(careless, home.branch("title", title), code=1)
    assert (outcome["landed"], "in n.txt" in outcome["failed"][0]["reason"]) == (["title"], True)
