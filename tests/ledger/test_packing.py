import json

from brain.ledger.packing import WRITES_PER_PACK


def loose_objects(clone):
    return int(clone.git("count-objects").out.split()[0])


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
