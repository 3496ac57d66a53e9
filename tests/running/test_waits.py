"""Agents that people start by hand."""

import pytest

from tests.landing.project import LIB
from tests.work.steps import Worker, work

HELLO, SHOUT = '"hello"', ".upper()"


def edit(agent, old, new, code=0):
    given = {"file_path": str(agent.checkout.path / LIB), "old_string": old, "new_string": new}
    return agent.use("Edit", agent.checkout.replace(LIB, old, new), code, **given)


def at_stop(agent):
    return agent.event("Stop").expecting(0).out


@pytest.fixture
def pair(home):
    """Beta has been denied alpha's line."""
    alpha, beta = home.agent("alpha"), home.agent("beta")
    edit(alpha, HELLO, '"hello" + ""')
    edit(beta, HELLO, '"hi"', code=2)
    return alpha, beta


def test_a_wait_outlives_its_agent_which_is_told_what_is_left(home, pair):
    alpha, beta = pair
    assert at_stop(beta) == ""
    beta.end()
    assert work(home)["beta"]["state"] == "waiting"

    alpha.commit()
    alpha.end()
    home.land("alpha")
    assert work(home)["beta"]["state"] == "stalled"
    told = beta.event("SessionStart", source="resume").out
    assert f"What you waited for in {LIB} is free" in told

    beta.checkout.brain("catch-up")
    edit(beta, HELLO, '"hi"')
    beta.commit()
    beta.end()
    assert work(home)["beta"]["state"] == "ready"


def test_an_agent_that_could_go_on_is_told_so_once_as_it_stops(home, pair):
    alpha, beta = pair
    alpha.commit()
    alpha.end()
    home.land("alpha")
    assert '"block"' in (said := at_stop(beta))
    assert "brain catch-up" in said
    assert at_stop(beta) == ""


def test_a_waiter_hears_that_it_can_build_on_what_is_committed(home, pair):
    alpha, beta = pair
    alpha.publish()
    home.brain("sync")
    assert "brain catch-up alpha" in beta.use("Read", {}, file_path=LIB)


def test_two_that_wait_for_each_other_both_land_with_no_human(home):
    alpha, beta = home.agent("alpha"), home.agent("beta")
    edit(alpha, HELLO, '"hello" + "a"')
    edit(beta, SHOUT, '.upper() + "b"')
    edit(alpha, SHOUT, '.upper() + "a"', code=2)
    edit(beta, HELLO, '"hello" + "b"', code=2)
    for agent in (alpha, beta):
        agent.commit()
        agent.end()
    assert [row["state"] for _, row in sorted(work(home).items())] == ["waiting", "stalled"]

    for agent, other, old in ((beta, "alpha", HELLO), (alpha, "beta", SHOUT)):
        assert f"brain catch-up {other}" in agent.event("SessionStart", source="resume").out
        agent.checkout.brain("catch-up", other)
        edit(agent, old, f'{old} + "again"')
        agent.commit()
        agent.end()
    home.land("--ready")
    assert (home.on_main(LIB).count("again"), work(home), home.status()["decisions"]) == (2, {}, [])


def test_attempts_at_one_task_share_a_session_and_so_its_lines(home):
    for name in ("first", "second"):
        attempt = Worker(home.worktree(name).with_env(BRAIN_SESSION="sess-attempts"), name).start()
        edit(attempt, HELLO, f'"{name}"')
        attempt.commit()
    edit(home.agent("other"), HELLO, '"mine"', code=2)


def test_resume_names_what_it_lacks(home, pair):
    assert "no branch gamma" in home.brain("resume", "gamma", code=2).err
    home.worktree("idle")
    assert "no agent has been at work" in home.brain("resume", "idle", code=2).err
