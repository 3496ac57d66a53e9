import json

import pytest

from benchmarks.ledger_costs import MOST_BYTES_A_WRITE, packed_history
from benchmarks.sandbox import Sandbox
from brain.ledger.padding import padded
from brain.ledger.writing.packing import WRITES_PER_PACK


def loose_objects(clone):
    return int(clone.git("count-objects").out.split()[0])


def test_a_teams_history_packs_small(tmp_path):
    assert packed_history(Sandbox(tmp_path), "team", 400) / 400 < MOST_BYTES_A_WRITE


@pytest.mark.parametrize(
    ("size", "stored"), [(2, 2048), (2047, 2048), (2048, 4096), (9000, 12288), (300_000, 393_216)]
)
def test_padding_gives_round_sizes(size, stored):
    page = b"x" * (size - 1) + b"\n"
    assert (len(padded(page)), padded(page).rstrip()) == (stored, page.rstrip())


def test_an_emptied_shard_stays_and_the_local_board_has_no_padding(world, a):
    a.brain("claim", "docs/")
    a.brain("release")
    (shard,) = world.remote.git("ls-tree", "--name-only", "brain-ledger:live/claims").out.split()
    assert world.remote.git("show", f"brain-ledger:live/claims/{shard}").out == "{}\n"
    assert world.remote.git("cat-file", "-s", "brain-ledger:BRAIN-INDEX.md").out == "2048\n"
    assert a.read(".brain/BRAIN-INDEX.md").endswith("None.\n")


def test_the_cache_of_shards_is_used_and_never_believed(a):
    a.brain("claim", *(f"file{number}.py" for number in range(40)))
    claims, cache = a.claims(), a.path / ".git/brain/cache/blobs-live-claims"
    written = cache.stat().st_mtime_ns
    assert (a.claims(), cache.stat().st_mtime_ns) == (claims, written)
    for damaged in (cache.read_bytes().replace(b'"held"', b'"hold"'), b"garbage"):
        cache.write_bytes(damaged)
        assert a.claims() == claims
        assert b'"held"' in cache.read_bytes()


def test_the_ledgers_loose_objects_get_packed_lost_drafts_included(world, a, b):
    b.git("repack", "-adq")
    b.stage({"notes.txt": "The user's own, which stays where it is.\n"})
    b.brain("claim", "docs/")
    a.brain("claim", "src/")
    b.brain("claim", "lost/its/first/race.py")
    assert loose_objects(b) > 10
    world.edit_ledger({"ledger.json": json.dumps({"format": 1, "sequence": WRITES_PER_PACK})})
    b.brain("renew")
    assert loose_objects(b) == 1
    b.git("fsck", "--strict")
    assert len(b.claims("--no-sync")) == 3
