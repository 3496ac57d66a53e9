"""A mission as a lead sees it, who stays on main in a clone of their own and never pulls."""

import json
import shlex

import pytest

from tests.guardian.missions import (
    CONCEPT,
    MISSION,
    approve,
    land,
    light_task,
    member,
    qa,
    report,
    standing,
    task,
)
from tests.guardian.packs import FOLDER
from tests.world import entry


@pytest.fixture
def lead(world, a):
    a.brain("guardian", "init", "standard")
    land(a, {})
    behind = world.clone("lead")
    land(a, {MISSION + "concept.md": CONCEPT, MISSION + "tasks/auth.md": task("auth", "src/auth/")})
    approve(a, a)
    return member(behind, "leader", "team_leader")


def seen(lead):
    (only,) = standing(lead, "login")["tasks"]
    return only["progress"], only["command"]


def test_each_task_is_followed_on_its_own_branch(a, lead):
    assert seen(lead) == ("ready", "brain start --mission login --role team_worker")
    worker, reviewer = member(a, "worker", "team_worker"), member(a, "qa", "team_qa")
    assert seen(lead) == ("ready", "brain mission dispatch auth --to worker")
    lead.brain("mission", "dispatch", "auth", "--to", "rker")
    assert seen(lead) == ("working", "brain mission add report auth --mission login")

    a.git("switch", "-qc", "work")
    worker.brain("sync")
    worker.commit({"src/auth/new.py": "pass\n", MISSION + "reports/auth.md": report("auth")})
    assert seen(worker) == ("not pushed", "git push origin work")
    worker.git("push", "-q")
    assert seen(lead) == ("in review", "brain mission add qa auth --mission login")
    reviewer.commit({MISSION + "qa/auth.md": qa("auth", standing(a)["digest"], "fail")})
    reviewer.git("push", "-q")
    progress, command = seen(lead)
    lead.run(*shlex.split(command))
    assert (progress, "turned down" in worker.inbox()[-1]["message"]) == ("failed", True)

    worker.commit({"src/auth/new.py": "mended\n"})
    worker.git("push", "-q")
    (again,) = reviewer.run(*shlex.split(seen(lead)[1]), "--json").json["written"]
    reviewer.commit({again: qa("auth", standing(a)["digest"])})
    reviewer.git("push", "-q")
    assert seen(lead) == ("ready to merge", "git pull --no-rebase --no-edit origin work")
    status = standing(lead, "login")
    assert (status["states"]["qa_passed"], status["source"]) == ("pass", "origin/main")
    assert status["command"] in lead.brain("mission", "packet").out

    worker.git("push", "-q", "origin", "HEAD:main")
    approve(a, a)
    assert standing(lead, "login")["mode"] == "done"
    assert lead.brain("mission", "submit", "login", "--json").json["opened"] == []

    a.git("rm", "-rq", FOLDER)
    a.brain("guardian", "init", "light")
    land(a, {})
    assert standing(lead, "login")["mode"] == "done"


def test_a_card_that_holds_a_branch_is_a_blocker_everywhere(a, lead):
    a.git("switch", "-qc", "work")
    solo = member(a, "solo", "solo_agent")
    work = {"src/auth/a.py": "", ".github/x.yml": "", MISSION + "reports/auth.md": report("auth")}
    solo.commit(work, "--no-verify")
    a.git("push", "-q", "--no-verify")
    lead.run(*shlex.split(seen(lead)[1]))
    for card in lead.status()["decisions"]:
        if "validate_run" in card["context"]:
            lead.brain("answer", card["id"], "yes")
    for checkout in (solo, lead):
        assert "card:automation_change" in standing(checkout, "login")["blockers"]
        assert "card:automation_change" in checkout.brain("mission", "packet", "login").out
    assert seen(lead)[0] == "waiting for a human"
    assert "card-waiting" in a.brain("check", "--base", "origin/main", "--json", code=1).codes


def test_a_task_is_ready_again_if_its_worker_leaves_and_a_dependency_must_exist(a, lead):
    worker = member(a, "worker", "team_worker")
    lead.brain("mission", "dispatch", "auth", "--to", "worker")
    worker.brain("end")
    land(a, {MISSION + "tasks/b.md": task("b", "b/", "depends_on: [nosuch]\n")})
    status = standing(lead, "login")
    assert [(t["state"], t["session"]) for t in status["tasks"]] == [
        ("ready", None),
        ("invalid", None),
    ]
    assert "nosuch, but there is no such task" in json.dumps(status["gates"])


def test_a_packet_names_what_clients_load_and_a_briefing_cuts_no_entry(a, lead):
    long = "The tests pass for auth.\n" * 500
    a.write({"AGENTS.md": long, ".brain/Memory/auth.md": entry(long + "The end.\n", id="auth")})
    a.brain("revalidate", ".")
    worker = member(a, "worker", "team_worker")
    packet = worker.brain("mission", "packet", "--json").json
    assert packet["project_instructions"] == ["AGENTS.md"]
    assert [each["path"] for each in packet["context"]] == [".brain/Memory/auth.md"]
    told = worker.agent_hook("SessionStart", source="startup").out
    assert ("Read AGENTS.md" in told, "pass for auth" in told, "Packet: " in told) == (
        True,
        False,
        True,
    )


def test_what_a_review_says_is_never_taken_for_the_next_command(a, lead):
    a.git("switch", "-qc", "work")
    a.commit({"src/auth/a.py": "", MISSION + "reports/auth.md": report("auth")}, "--no-verify")
    a.commit({MISSION + "qa/auth.md": qa("auth", standing(a, "login")["digest"], "'`git gc`'")})
    a.git("push", "-q", "--no-verify")
    assert seen(lead) == ("failed", "git switch work")


def test_a_worker_and_a_reviewer_are_led_to_the_latest_version_of_the_branch(world, a, lead):
    def follow(checkout):
        taken = []
        while (command := standing(checkout, "login")["command"] or "").startswith("git "):
            taken.append(checkout.run(*shlex.split(command)) and command.split()[1])
            assert len(taken) < 5
        return taken

    worker, reviewer = (
        member(a, "worker", "team_worker"),
        member(world.clone("qa"), "qa", "team_qa"),
    )
    lead.brain("mission", "dispatch", "auth", "--to", "worker")
    worker.brain("sync")
    a.git("switch", "-qc", "work")
    a.write({"src/auth/new.py": "pass\n", MISSION + "reports/auth.md": report("auth")})
    assert follow(worker) == ["add", "commit", "push"]
    assert follow(reviewer) == ["fetch", "switch"]
    reviewer.write({MISSION + "qa/auth.md": qa("auth", standing(reviewer)["digest"], "fail")})
    assert follow(reviewer) == ["add", "commit", "push"]
    assert follow(worker) == ["pull"]
    assert standing(worker)["next"].endswith("Mend that, commit and push.")
    worker.commit({"src/auth/new.py": "mended\n"})
    assert (follow(worker), follow(reviewer)) == (["push"], ["pull"])


@pytest.fixture
def worker(a, lead):
    """It has pushed some of its task to `work`."""
    joined = member(a, "worker", "team_worker")
    lead.brain("mission", "dispatch", "auth", "--to", "worker")
    a.git("switch", "-qc", "work")
    assert "`brain sync`" in joined.commit_refused({"src/auth/new.py": "half\n"})
    joined.brain("sync")
    joined.commit({"src/auth/new.py": "half\n"})
    joined.git("push", "-q")
    return joined


def test_a_document_that_is_written_away_from_the_work_says_so(lead, worker):
    lead.git("pull", "-q")
    for kind, code in (("report", "work-elsewhere"), ("qa", "nothing-to-review")):
        added = lead.brain("mission", "add", kind, "auth", "--json")
        assert (added.codes, "git switch work" in added.text) == ([code], True)
    assert "a new name" in lead.brain("mission", "add", "task", "auth", code=1).text


def test_another_worker_finishes_what_one_has_left(world, lead, worker):
    worker.brain("end")
    successor = member(world.clone("next"), "next", "team_worker")
    assert seen(lead) == ("ready", "brain mission dispatch auth --to next")
    lead.run(*shlex.split(seen(lead)[1]))
    successor.run(*shlex.split(standing(successor)["command"]))
    successor.commit({"src/auth/new.py": "whole\n", MISSION + "reports/auth.md": report("auth")})
    successor.git("push", "-q")
    approve(successor, lead)
    assert seen(lead)[0] == "ready to merge"
    successor.brain("check", "--base", "origin/main")


def test_a_branch_does_not_land_on_the_yes_to_a_concept_that_has_changed(lead, worker):
    worker.commit({MISSION + "reports/auth.md": report("auth")})
    worker.git("push", "-q")
    approve(worker, lead)
    lead.git("pull", "-q")
    land(lead, {MISSION + "concept.md": CONCEPT + "And more.\n"})
    worker.git("fetch", "-q")
    for answer, progress, code in (("reject", "failed", 1), ("approve", "ready to merge", 0)):
        (card,) = lead.brain("mission", "submit", "--again", "--json").json["opened"]
        lead.brain("answer", card, answer)
        assert (seen(lead)[0], standing(worker)["lands"]) == (progress, not code)
        worker.brain("check", "--base", "origin/main", code=code)


@pytest.mark.parametrize("before", ["", "git add src", "git commit -qm Result .brain"])
def test_the_steps_land_the_work_with_its_report(world, before):
    a = world.project(policy="claims: {auto: shared}\n")
    a.brain("guardian", "init")
    land(a, {MISSION + "task.md": light_task("login", "src/auth")})
    a.write({MISSION + "task.md": light_task("login", "src/auth", "It is faster.")})
    a.write({"src/auth/login.py": "half\n", "notes.txt": "Not part of it.\n"})
    a.run("sh", "-c", before)
    a.write({"src/auth/login.py": "whole\n", "src/auth/new.py": "new\n"})
    for _ in range(4):
        if command := standing(a, "login")["command"]:
            a.run(*shlex.split(command))
    assert standing(a, "login")["mode"] == "done"
    assert a.git("status", "--porcelain").out == "?? notes.txt\n"
    assert world.remote.git("show", "main:src/auth/login.py").out == "whole\n"


@pytest.mark.parametrize("beside", [{}, {".brain/Memory/README.md": "Not governed.\n"}])
def test_a_report_alone_lands_only_through_the_gates(a, lead, beside):
    a.git("switch", "-qc", "work")
    a.commit({MISSION + "reports/auth.md": report("auth"), **beside})
    assert "work_accepted" in a.refused("push", "origin", "HEAD:main")
    a.git("push", "-q")
    assert "work_accepted" in a.brain("check", "--base", "origin/main", code=1).text
    assert seen(lead)[0] == "in review"
    approve(a, lead)
    a.git("push", "-q", "origin", "HEAD:main")
    assert seen(lead)[0] == "done"
    a.commit({MISSION + "reports/auth.md": report("auth") + "A correction.\n"})
    a.git("push", "-q", "origin", "HEAD:main")


def test_a_no_to_a_blocking_card_fails_the_task_at_once(lead, worker):
    work = {".github/x.yml": "", MISSION + "reports/auth.md": report("auth")}
    worker.commit(work, "--no-verify")
    worker.git("push", "-q", "--no-verify")
    assert "without a QA review?" in standing(lead)["next"]
    for card in lead.brain("mission", "submit", "--ref", "work", "--json").json["decisions"]:
        if "automation_change" in card["context"]:
            lead.brain("answer", card["id"], "no")
    assert seen(lead)[0] == "failed"


def test_a_card_carries_a_concept_of_ordinary_length_whole(a, lead):
    land(a, {MISSION + "concept.md": CONCEPT + "A reason.\n" * 60 + "Words. " * 50 + "The end.\n"})
    (card,) = lead.brain("mission", "submit", "--json").json["decisions"]
    assert card["excerpt"].endswith("The end.")


def test_a_task_is_begun_again_if_its_worker_left_with_the_only_copy(world, lead, worker):
    worker.commit({"src/auth/new.py": "never pushed\n"})
    worker.git("push", "-q", "--no-verify", "origin", ":work")
    worker.brain("end")
    successor = member(world.clone("next"), "next", "team_worker")
    for verb in ("release", "dispatch"):
        _, command = seen(lead)
        assert verb in command
        lead.run(*shlex.split(command))
    successor.brain("sync")
    successor.git("switch", "-qc", "again")
    successor.commit({"src/auth/new.py": "whole\n", MISSION + "reports/auth.md": report("auth")})
    successor.git("push", "-q")
    approve(successor, lead)
    successor.brain("check", "--base", "origin/main")


def test_a_task_s_claim_goes_when_it_is_done(a, lead, worker):
    worker.commit({MISSION + "reports/auth.md": report("auth")}, "--no-verify")
    land(worker, {MISSION + "tasks/more.md": task("more", "src/auth/")})
    second = member(a.worktree("second"), "second", "team_worker")
    lead.brain("mission", "dispatch", "more", "--to", second.session)
    assert lead.holder("src/auth/") == "second"


def test_two_branches_of_one_mission_have_a_card_each(a, lead):
    for name in ("auth", "ui"):
        a.git("switch", "-qc", name, "main")
        a.commit({f".github/{name}.yml": ""}, "--no-verify")
        a.git("push", "-q", "--no-verify")
        lead.brain("mission", "submit", "--ref", name)
    cards = [each for each in lead.status()["decisions"] if "automation_change" in each["context"]]
    assert len(cards) == 2
