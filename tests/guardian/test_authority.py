"""Who may dispatch, use which tool, and write where."""

from tests.guardian.missions import CONCEPT, MISSION, land, member, report, sample_pack, task
from tests.guardian.packs import FOLDER, PACK
from tests.world import TOKEN


def refusal(checkout, *command):
    return checkout.brain(*command, "--json", code=1).codes[0]


def test_the_seven_refusals_and_then_a_dispatch(tasking):
    leader, worker = member(tasking, "lead", "team_leader"), member(tasking, "w", "team_worker")

    def dispatch(by, name):
        return refusal(by, "mission", "dispatch", name, "--to", "w")

    assert [dispatch(worker, "auth"), dispatch(tasking, "auth")] == ["not-leader"] * 2
    leader.write({MISSION + "concept.md": CONCEPT + "More.\n"})
    assert dispatch(leader, "auth") == "mode-forbids"
    leader.write({MISSION + "concept.md": CONCEPT, MISSION + "tasks/bad.md": task("bad", "../up")})
    assert dispatch(leader, "JIRA-7") == "alias-not-id"
    assert [dispatch(leader, "bad"), dispatch(leader, "none")] == ["task-invalid"] * 2
    assert dispatch(leader, "billing") == "dependency-open"
    leader.brain("claim", TOKEN)
    assert dispatch(leader, "auth") == "scope-conflict"
    leader.brain("release")

    before = tasking.world.ledger_commits()
    granted = leader.brain("mission", "dispatch", "auth", "--to", "w", "--json").json
    assert tasking.world.ledger_commits() == before + 1
    assert granted["blob"] == tasking.rev(f"HEAD:{MISSION}tasks/auth.md")
    assert tasking.holder("src/auth/") == "w"
    assert dispatch(leader, "auth") == "already-dispatched"


def test_a_mission_has_one_leader(tasking):
    first, second = (
        member(tasking, "first", "team_leader"),
        tasking.with_env(BRAIN_SESSION="second"),
    )
    lead = ("start", "--mission", "login", "--role", "team_leader")
    assert refusal(second, *lead) == "not-leader"
    assert "Did you mean team_leader?" in second.brain("start", "--role", "team_leeder", code=2).err
    tasking.brain("release", "--session", "first")
    second.brain(*lead)
    assert refusal(first, "mission", "dispatch", "auth", "--to", "second") == "not-leader"


def test_the_tool_policy_holds_from_every_front(tasking):
    worker = member(tasking, "w", "team_worker")
    assert refusal(worker, "audit") == refusal(worker, "call", "context.audit") == "tool-forbidden"
    python = "import brain\ntry: brain.audit()\nexcept Exception as e: print(e.finding.code)"
    assert worker.run("python", "-c", python).out == "tool-forbidden\n"
    assert refusal(worker, "mission", "take", "auth") == "tool-forbidden"
    assert refusal(worker, "call", "task.dispatch", '{"task": "auth", "to": "w"}') == "not-leader"
    worker.brain("scan", "anything")
    worker.brain("claim", "notes/")
    tasking.brain("audit")

    land(tasking, sample_pack(PACK.replace("[task.take]", "[task.take, claims.claim]")))
    assert refusal(worker, "claim", "docs/") == "tool-forbidden"


def test_each_role_writes_only_its_own(tasking):
    leader, worker = member(tasking, "lead", "team_leader"), member(tasking, "w", "team_worker")
    heir = member(tasking, "heir", "team_worker")
    tasking.git("switch", "-qc", "work")
    assert "has no task" in worker.commit_refused({TOKEN: "early\n"})
    leader.brain("mission", "dispatch", "auth", "--to", "w")
    assert "may not write task" in worker.commit_refused(
        {MISSION + "tasks/auth.md": task("auth", ".")}
    )
    assert "may not change" in leader.commit_refused({"src/billing/invoice.py": "led\n"})
    worker.commit(
        {TOKEN: "work\n", MISSION + "reports/auth.md": report("auth"), "README.md": "!\n"}
    )
    worker.brain("handoff", "heir")
    heir.commit({TOKEN: "more work\n"})
    heir.git("push", "-q")
    heir.commit({"src/billing/invoice.py": "not mine\n"}, "--no-verify")
    assert "may only write in its task's scope" in heir.refused("push")


def test_a_draft_reports_and_never_blocks(tasking):
    land(tasking, sample_pack(PACK.replace("status: validated", "status: draft_for_validation")))
    observer = member(tasking, "watcher", "team_observer")
    assert "warning: src/auth/token.py" in observer.commit({TOKEN: "anyway\n"}).err
    assert observer.brain("audit", "--json").codes == ["tool-forbidden"]
    assert "gate-fail" in tasking.brain("check", "--base", "origin/main", "--json").codes


def test_a_broken_pack_blocks_governed_work_until_it_is_mended(tasking):
    broken = sample_pack(PACK.replace("initial: concept", "initial: concpet"))
    assert "Did you mean" in tasking.commit_refused(broken)
    land(tasking, broken)
    assert "the pack that governs this is broken" in tasking.commit_refused({TOKEN: "work\n"})
    tasking.commit({"README.md": "Not governed.\n"})
    tasking.stage(sample_pack())
    tasking.brain("approve", FOLDER)
    tasking.commit({})
    tasking.brain("check", "--base", "origin/main")
    tasking.git("push", "-q")
