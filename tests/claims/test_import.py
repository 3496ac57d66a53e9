from datetime import UTC, datetime, timedelta, timezone

PARIS = timezone(timedelta(hours=1))


def local(hours):
    return (datetime.now(PARIS) + timedelta(hours=hours)).strftime("%Y-%m-%d %H:%M")


def french_index():
    return f"""\
# BRAIN-INDEX.md

## Claims actifs

| Session | Instance | Portée | Niveau | Ouvert le | Expire le | État |
|---------|----------|--------|--------|-----------|-----------|------|
| — | — | — | — | — | — | — |
| `sess-a` | prod@desk | `agents/ (dir)` | dir | {local(-1)} | {local(1)} | 🟢 actif |
| sess-b | — | docs/plan.md ## Backend | section | {local(-9)} | {local(-5)} | actif |
| sess-c | — | old.md | fichier | {local(-9)} | {local(-5)} | fermé |

## Claims stale — contrôle humain requis

| Session | Portée |
|---|---|
| sess-z | ignored.md |

## Signals

| ID | De | Pour | Type | Concerné | Payload | État |
|----|----|------|------|----------|---------|------|
| sig-1 | sess-a | b | READY_FOR_REVIEW | agents/x.md | Run `a \\| b` | pending |
"""


def test_a_french_index_in_local_time(a, b):
    a.write({"INDEX.md": ("\ufeff" + french_index()).replace("\n", "\r\n")})
    done = a.with_env(TZ="CET-1").brain("import", "INDEX.md", "--json")
    assert (done.json["imported"], done.codes) == (3, ["row-closed"])
    assert b.claims() == [("agents/", "held"), ("docs/plan.md#Backend", "stale")]
    held = next(claim for claim in b.status()["claims"] if claim["session"] == "sess-a")
    left = datetime.fromisoformat(held["expires_at"]) - datetime.now(UTC)
    assert timedelta(minutes=55) < left <= timedelta(hours=1)
    assert [signal["message"] for signal in b.inbox()] == ["Run `a | b`"]
    assert "sess-a" in b.commit_refused({"agents/x.md": "x\n"})


def test_importing_twice_adds_nothing_even_after_a_release(world, a):
    a.write({"INDEX.md": french_index()})
    a.brain("import", "INDEX.md")
    a.brain("release", "--session", "sess-a")
    before = world.ledger_commits()
    again = a.brain("import", "INDEX.md", "--json").json
    assert (again["imported"], again["already_imported"], world.ledger_commits()) == (0, 3, before)


def test_each_row_that_cannot_be_imported_is_named(a):
    a.brain("claim", "taken/")
    rows = [
        "| one | a.py | file | yesterday | soon | active |",
        "| two | ../out.py | file | | 2099-01-01 10:00 | active |",
        "| three | b.py |",
        "| four | taken/x.py | file | | 2099-01-01T10:00Z | active |",
        "| five | good.py | file | | 2099-01-01 10:00 | Active |",
    ]
    header = (
        "## Active claims\n| Session | Scope | Level | Opened | Expires | State |\n|-|-|-|-|-|-|\n"
    )
    a.write({"INDEX.md": header + "\n".join(rows)})
    findings = a.brain("import", "INDEX.md", "--json", code=1).json["findings"]
    assert [f["line"] for f in findings if f["severity"] == "error"] == [4, 5, 6, 7]
    assert a.claims() == [("good.py", "held"), ("taken/", "held")]


def test_files_that_are_no_index(a):
    for path in ("missing.md", "README.md", ".brain/BRAIN-INDEX.md"):
        assert path in a.brain("import", path, code=2).err
