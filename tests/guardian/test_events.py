from brain.guardian import catalogues
from brain.guardian.ledger_rules import IS_REACTION
from tests.guardian.missions import MISSION, land, report, sample_pack, standing
from tests.guardian.packs import PACK
from tests.pull_requests import errors
from tests.world import TOKEN

ADD_ON = """
from brain.core.events import TEXT, Catalogue, EventType

def drops(changes, read):
    for change in changes:
        if change.new and b"DROP" in read(change.path):
            yield "sql.dropped", {"path": change.path}

CATALOGUE = Catalogue("sql", (EventType("sql.dropped", "A table goes", {"path": TEXT}),), drops)
"""


def with_binding(line):
    return sample_pack(PACK.replace("event_policy:\n", f"event_policy:\n  - {line}\n"))


def test_a_push_opens_one_card_and_gives_one_notice(tasking):
    tasking.git("switch", "-qc", "work")
    tasking.brain("mission", "take", "auth")
    changes = {"src/db/1.sql": "a\n", "src/db/2.sql": "b\n", "src/auth/login.py": None}
    tasking.commit(changes | {MISSION + "reports/auth.md": report("auth")})
    for branch in ("work", "again"):
        tasking.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")
    tasking.brain("supervise")
    (card,) = tasking.status()["decisions"]
    assert card["question"] == "May src/db/1.sql, src/db/2.sql change?"
    told = tasking.with_env(BRAIN_SESSION="bystander").inbox()
    earlier_answer, notice = sorted(told, key=lambda signal: signal["to"])
    assert earlier_answer["to"] == "a"  # the clone, since the session that asked has ended
    assert earlier_answer["message"].endswith('approve by Tester: "Is login worth building?"')
    assert (notice["to"], notice["message"]) == ("all", "src/auth/login.py is gone")
    assert "card-waiting" in errors(tasking)
    tasking.brain("answer", card["id"], "approve")
    tasking.git("push", "-q", "origin", "HEAD:refs/heads/third")
    assert tasking.status()["decisions"] == []
    assert "card-waiting" not in errors(tasking)


def test_a_ledger_event_satisfies_a_gate(tasking):
    binding = "event: claim.granted, where: {scopes: {glob: docs/**}}"
    land(
        tasking,
        sample_pack(
            PACK.replace("event: document.changed, where: {document: {in: [qa]}}", binding)
        ),
    )
    tasking.brain("start", "--mission", "login")
    tasking.brain("claim", "docs/plan.md")
    assert standing(tasking)["states"]["review_filed"] == "waiting"
    tasking.brain("supervise")
    assert standing(tasking)["states"]["review_filed"] == "pass"
    before = tasking.world.ledger_commits()
    tasking.brain("supervise")
    assert tasking.world.ledger_commits() == before


def test_an_add_on_declares_and_produces_events(world, tasking):
    points = "[git_brain.events]\nsql = sql_events:CATALOGUE\nbroken = nowhere:X\n"
    metadata = {"METADATA": "Name: sql-events\n", "entry_points.txt": points}
    world.at("site").write(
        {"sql_events.py": ADD_ON} | {f"sql_events-1.dist-info/{n}": t for n, t in metadata.items()}
    )
    land(tasking, with_binding("{id: drop, event: sql.dropped, card: risky_change}"))
    assert "unknown-event" in tasking.brain("guardian", "validate", "--json", code=1).codes
    extended = tasking.with_env(PYTHONPATH=str(world.root / "site"))
    assert extended.brain("lab", "registry", "--json").codes == ["bad-add-on"]
    extended.commit({TOKEN: "DROP TABLE users\n"}, "--no-verify")
    assert "May src/auth/token.py change?" in extended.brain("mission", "submit", "login").out


def test_a_diff_produces_the_events_of_documents_and_entries(tasking):
    tasking.commit(
        {
            MISSION + "reports/a.md": report("a"),
            ".brain/Memory/e.md": "---\nid: e\ndescription: d\n---\n",
        },
        "--no-verify",
    )
    tasking.brain("claim", "docs/")
    seen = tasking.brain("lab", "stream", "--json").json["events"]
    types = catalogues.registry().types
    for event in seen:
        assert set(event["data"]) - {IS_REACTION} == set(types[event["type"]].fields), event
    assert {event["type"] for event in seen} == {
        *("file.changed", "document.changed", "task.reported", "context.changed"),
        *("context.tampered", "claim.granted", "session.started", "card.answered"),
        *("decision.opened", "decision.answered", "signal.sent"),
    }
