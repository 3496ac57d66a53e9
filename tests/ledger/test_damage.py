"""A damaged ledger is reported, never read as "no claims", and can be repaired."""

import json

import pytest

from brain.ledger.state import shard_of
from tests.world import TOKEN

BOTH = [("docs/", "held"), ("src/auth/", "held")]


@pytest.fixture
def claimed(a, b):
    a.brain("claim", "docs/")
    a.brain("claim", "src/auth/")
    b.brain("sync")


def a_shard(world, table="claims"):
    listed = world.remote.git("ls-tree", "-r", "--name-only", "brain-ledger", f"live/{table}")
    return listed.out.split()[0]


@pytest.mark.usefixtures("claimed")
@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (["-d", "refs/heads/brain-ledger"], "ledger-deleted"),
        (["refs/heads/brain-ledger", "brain-ledger~1"], "ledger-rewound"),
    ],
)
def test_deleted_or_rewound(world, a, b, damage, code):
    world.remote.git("update-ref", *damage)
    b.git("fetch", "-q", "--prune")
    for command in (["status"], ["sync"], ["claim", "free/"], ["claim", TOKEN, "--offline"]):
        assert b.brain(*command, "--json", code=3).codes == [code]
    b.commit_refused({TOKEN: "x\n"})
    assert code in b.brain("doctor", "--json", code=1).codes
    b.brain("doctor", "--repair")
    assert a.claims() == world.clone("c").claims() == BOTH


@pytest.mark.usefixtures("claimed")
def test_a_repair_keeps_what_was_written_after_the_rewind(world, a, b):
    world.remote.git("update-ref", "refs/heads/brain-ledger", "brain-ledger~1")
    newcomer = world.clone("c")
    newcomer.brain("claim", "later/")
    world.remote.git("config", "receive.denyNonFastForwards", "true")
    a.brain("doctor", "--repair")
    assert b.claims() == newcomer.claims() == sorted([*BOTH, ("later/", "held")])


@pytest.mark.usefixtures("claimed")
@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("ledger.json", None),
        ("{shard}", "<<<<<<< not JSON"),
        ("{shard}", '{"c-1": {"id": "c-1", "scope": 7}}'),
        ("live/claims/notes.txt", "hello"),
    ],
)
def test_corrupt(world, a, b, path, content):
    path = path.format(shard=a_shard(world))
    world.edit_ledger({path: content})
    damaged = world.remote.rev("brain-ledger")
    b.git("fetch", "-q")
    assert path in b.brain("claim", "free/", code=3).err
    assert "corrupt" in b.commit_refused({"README.md": "x\n"})
    assert world.remote.rev("brain-ledger") == damaged
    b.brain("doctor", "--repair")
    assert a.claims() == b.claims() == BOTH


@pytest.mark.usefixtures("claimed")
@pytest.mark.parametrize("table", ["claims", "sessions"])
def test_a_clone_that_met_the_damage_takes_anothers_repair_by_any_command(world, a, b, table):
    commands = (["sync"], ["claim", "free/"], ["doctor", "--repair"], ["doctor"])
    stuck = [a, *(world.clone(name) for name in "cde")]
    world.edit_ledger({a_shard(world, table): "{broken"})
    for clone in stuck:
        clone.brain("status", code=3)
    b.brain("doctor", "--repair")
    for clone, command in zip(stuck, commands, strict=True):
        clone.brain(*command)
        assert set(BOTH) <= set(clone.claims("--no-sync"))


@pytest.mark.usefixtures("claimed")
def test_a_deleted_file_is_damage_even_to_a_new_clone(world, a, b):
    world.edit_ledger({a_shard(world): None})
    assert "live/claims: a file has been deleted" in world.clone("c").brain("status", code=3).err
    b.brain("doctor", "--repair")
    assert a.claims() == BOTH


@pytest.mark.usefixtures("claimed")
@pytest.mark.parametrize("table", ["claims", "sessions"])
def test_a_record_removed_from_a_well_formed_file_is_damage(world, a, b, table):
    before = a.brain("status", "--json").json[table]
    world.edit_ledger({a_shard(world, table): "{}"})
    assert f"live/{table}: a record has been removed" in b.brain("status", code=3).err
    assert "ledger-corrupt" in world.clone("c").brain("doctor", "--json", code=1).codes
    b.brain("doctor", "--repair")
    assert a.brain("status", "--json").json[table] == before
    b.brain("claim", TOKEN, code=1)


@pytest.mark.usefixtures("claimed")
def test_a_commit_is_refused_while_a_claim_is_missing_from_its_file(world, b):
    world.edit_ledger({a_shard(world): "{}"})
    b.git("fetch", "-q")
    for _ in ("cold", "cached"):
        assert "a record has been removed" in b.commit_refused({"README.md": "x\n"})


@pytest.mark.usefixtures("claimed")
@pytest.mark.parametrize("content", [None, "{}", "not JSON"])
def test_damage_amended_into_a_write_is_undone_and_the_write_kept(world, a, b, content):
    damaged = a_shard(world)
    late = world.clone("late")
    while True:  # until the last write is to another file, which chance decides
        late.brain("claim", "later/")
        if damaged not in world.remote.git("diff", "--stat", "brain-ledger^!").out:
            break
        late.brain("release")
    editor = world.clone("editor", "-b", "brain-ledger", install=False)
    editor.stage({damaged: content})
    editor.git("commit", "-q", "--amend", "--no-edit")
    editor.git("push", "-q", "--force")
    b.brain("doctor", "--repair")
    assert a.claims() == sorted([*BOTH, ("later/", "held")])


@pytest.mark.usefixtures("claimed")
@pytest.mark.parametrize("is_buried", [False, True])
def test_a_reverted_write_is_damage_even_to_a_new_clone(world, a, b, is_buried):
    editor = world.clone("editor", "-b", "brain-ledger", install=False)
    editor.git("revert", "--no-edit", "HEAD")
    if is_buried:
        editor.commit({"NOTES.md": "by hand\n"})
    editor.git("push", "-q")
    for clone in (b, world.clone("c")):
        assert "a write has been reverted" in clone.brain("claim", TOKEN, code=3).err
    b.brain("doctor", "--repair")
    assert a.claims() == BOTH


def test_a_claim_in_an_unknown_state_still_blocks(world, a, b):
    a.brain("claim", "src/auth/")
    stored = world.remote.git("show", f"brain-ledger:{a_shard(world)}").out
    world.edit_ledger({a_shard(world): stored.replace('"held"', '"hled"')})
    b.brain("claim", TOKEN, code=1)
    b.commit_refused({TOKEN: "x\n"})


@pytest.mark.usefixtures("claimed")
def test_a_holder_whose_scope_was_claimed_after_a_rewind_is_told(world, a):
    world.remote.git("update-ref", "refs/heads/brain-ledger", "brain-ledger~1")
    world.clone("c").brain("claim", TOKEN)
    a.brain("doctor", "--repair")
    assert ("src/auth/", "waiting") in a.claims()
    assert [(signal["type"], signal["about"]) for signal in a.inbox()] == [
        ("BLOCKED_ON", "src/auth/")
    ]


@pytest.mark.usefixtures("claimed")
def test_a_push_that_deletes_the_ledger_is_warned_of(a):
    assert "brain doctor --repair" in a.git("push", "origin", ":brain-ledger").err


@pytest.mark.usefixtures("claimed")
def test_a_newer_format_is_neither_read_nor_repaired(world, a):
    world.edit_ledger({"ledger.json": '{"format": 3}'})
    newer = world.remote.rev("brain-ledger")
    assert "Upgrade git-brain" in a.brain("status", code=3).err
    a.brain("doctor", "--repair", code=1)
    assert world.remote.rev("brain-ledger") == newer


@pytest.mark.usefixtures("claimed")
def test_fields_and_files_of_a_later_release_survive_a_write(world, a):
    shard = a_shard(world)
    records = json.loads(world.remote.git("show", f"brain-ledger:{shard}").out)
    later = {key: record | {"colour": "red"} for key, record in records.items()}
    world.edit_ledger({shard: json.dumps(later), "live/future/00.json": "{}"})
    a.brain("renew")
    assert '"colour": "red"' in world.remote.git("show", f"brain-ledger:{shard}").out
    assert world.remote.git("show", "brain-ledger:live/future/00.json").out == "{}"


@pytest.mark.usefixtures("claimed")
def test_a_repair_keeps_the_writes_that_went_past_the_damage(world, a, b):
    world.edit_ledger({"archive/handoffs/00.json": "not JSON"})
    a.brain("release", "docs/")
    b.brain("claim", "docs/guide.md")
    bystander = world.clone("c")
    a.brain("doctor", "--repair")
    assert b.claims() == [("docs/guide.md", "held"), ("src/auth/", "held")]
    b.brain("release")
    bystander.git("fetch", "-q")
    assert bystander.claims("--no-sync") == [("src/auth/", "held")]


@pytest.mark.usefixtures("claimed")
def test_a_clone_that_is_behind_repairs_a_deletion_and_one_ahead_adds_the_rest(world, a, b):
    a.brain("claim", "later/")
    world.remote.git("update-ref", "-d", "refs/heads/brain-ledger")
    b.brain("doctor", "--repair")
    assert a.brain("sync", "--json", code=3).codes == ["ledger-rewound"]
    a.brain("doctor", "--repair")
    assert b.claims() == sorted([*BOTH, ("later/", "held")])


@pytest.mark.usefixtures("claimed")
def test_a_repair_carries_over_the_supervisors_tables_and_unknown_ones(world, a):
    rows = {"live/oddities": {"at": 1.0, "value": "d-1"}, "live/future": {"colour": "red"}}
    files = {f"{name}/{shard_of('key')}.json": {"key": row} for name, row in rows.items()}
    world.edit_ledger({path: json.dumps(shard) for path, shard in files.items()})
    a.brain("sync")
    world.remote.git("update-ref", "refs/heads/brain-ledger", "brain-ledger~1")
    world.clone("c").brain("claim", "later/")
    a.brain("doctor", "--repair")
    for path, shard in files.items():
        assert json.loads(world.remote.git("show", f"brain-ledger:{path}").out) == shard


@pytest.mark.usefixtures("claimed")
def test_refs_emptied_by_a_power_cut_are_fetched_again(b):
    b.write({".git/refs/brain/ledger": "", ".git/refs/brain/fetched/brain-ledger": ""})
    assert b.brain("status", "--json").codes == []
    assert b.claims("--no-sync") == BOTH
