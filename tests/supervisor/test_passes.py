import pytest

from tests.world import TOKEN

NO_TELEGRAM = {"BRAIN_TELEGRAM_TOKEN": "", "BRAIN_TELEGRAM_CHAT_ID": ""}


def test_a_dry_run_prints_the_plan_and_changes_nothing(world, tie, a, telegram, supervise):
    other = a.brain("ask", "Pay?", "--json").json["id"]
    telegram.type(f"/yes {tie}")
    before = world.remote.git("for-each-ref").out
    plan = supervise("--dry-run", "--json").json
    assert (world.remote.git("for-each-ref").out, telegram.sent, len(telegram.queue)) == (
        before,
        [],
        1,
    )
    assert "claim.preempted" in [event["type"] for event in plan["events"]]
    assert other in plan["messages"][1]["text"]
    assert supervise("--json").json["messages"] == plan["messages"]


def test_with_no_telegram_questions_wait_in_the_job_summary(world, a, tie, telegram, supervise):
    summary = world.root / "summary.md"
    a.brain("answer", a.brain("ask", "Use <b>this</b> | that?", "--json").json["id"], "no")
    supervise(**NO_TELEGRAM, GITHUB_STEP_SUMMARY=str(summary))
    page = summary.read_text()
    sessions, pending, history = page.split("\n## ")[1:]
    assert (a.session in sessions, tie in pending, telegram.calls) == (True, True, [])
    assert "| NO |" in history
    assert "Use &lt;b&gt;this&lt;/b&gt; \\| that?" in history
    assert a.status()["supervisor"]["last_run"]
    assert page == world.remote.git("show", "brain-ledger:SUPERVISOR-STATE.md").out
    assert page == a.read(".brain/SUPERVISOR-STATE.md")


def test_an_idle_pass_writes_no_commit(world, tie, supervise):
    supervise()
    before = world.ledger_commits()
    assert "Nothing to do" in supervise().out
    assert world.ledger_commits() == before


def test_a_shallow_clone_frees_what_was_squashed_long_ago(world, a, b, supervise):
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/")
    a.commit({TOKEN: "new\n"})
    a.git("push", "-q")
    a.brain("end")
    b.brain("claim", TOKEN, "--queue", code=1)
    host = world.clone("host", install=False)
    host.git("merge", "-q", "--squash", "origin/feature")
    for text in ("new\n", "newer\n", "newest\n"):
        host.commit({TOKEN: text})
    host.git("push", "-q")
    supervise()
    b.git("fetch", "-q")
    assert b.claims("--no-sync") == [(TOKEN, "held")]


@pytest.fixture
def rivals(a, b):
    """Each starts on main, then pushes a branch that changes the same unclaimed line."""
    for name, checkout in (("left", a), ("right", b)):
        checkout.brain("start")
        checkout.git("switch", "-qc", name)
        checkout.commit(
            {"README.md": f"# {name}\n"}
            | checkout.replace(TOKEN, f"line {len(name) ** 2 - 10}\n", name + "\n")
        )
        checkout.git("push", "-q")


@pytest.mark.usefixtures("rivals")
def test_a_coming_conflict_is_signalled_once_to_both_until_it_is_gone(a, b, supervise):
    supervise()
    supervise()
    (conflict,) = a.status()["conflicts"]
    assert (conflict["branches"], conflict["files"]) == (["left", "right"], ["README.md"])
    assert "left and right" in b.brain("status").out
    for checkout in (a, b):
        (signal,) = checkout.inbox()
        assert "README.md" in signal["message"]
    b.commit({"README.md": "# left\n"})
    b.git("push", "-q")
    supervise()
    assert a.status()["conflicts"] == []


@pytest.mark.usefixtures("rivals")
def test_a_conflict_with_the_default_branch_is_for_the_branch_that_has_not_landed(
    world, a, b, supervise
):
    host = world.clone("host", install=False)
    host.git("merge", "-q", "--squash", "origin/left")
    host.commit({})
    host.commit({"README.md": "# edited since\n"})
    host.git("push", "-q")
    supervise()
    assert [conflict["branches"] for conflict in a.status()["conflicts"]] == [["right", "main"]]
    assert (len(a.inbox()), len(b.inbox())) == (0, 1)


@pytest.mark.usefixtures("rivals")
def test_a_daemon_that_sees_unpushed_work_and_the_action_do_not_undo_each_other(a, b, supervise):
    b.commit({"README.md": "# left\n"})
    local = b.worktree("local")
    local.brain("start")
    local.commit({"README.md": "# local\n"})
    for _ in range(2):
        b.brain("supervise")
        supervise()
    assert [c["branches"] for c in a.status()["conflicts"]] == [
        ["left", "local"],
        ["left", "right"],
    ]
    assert len(a.inbox()) == 2


def test_it_runs_with_no_remote_and_in_a_bare_clone(world, a):
    a.brain("claim", "src/")
    world.clone("bare", "--bare", install=False).brain("supervise")
    assert "src/" in world.remote.git("show", "brain-ledger:SUPERVISOR-STATE.md").out
    solo = world.repository()
    solo.brain("supervise")
    assert solo.status()["supervisor"]["last_run"]
