import os
import random

from tests.world import finish

ROUNDS = int(os.environ.get("RACE_ROUNDS", "5"))


def test_of_eight_racers_exactly_one_wins_and_the_others_are_told_who(world, a, b):
    clones = [a, b, world.clone("c"), world.clone("d")]
    racers = [*clones, *(clone.worktree(f"w{n}") for n, clone in enumerate(clones))]
    shuffle = random.Random(0).shuffle
    for number in range(ROUNDS):
        scopes = [f"r{number}/", f"r{number}/file.py"] * 4
        shuffle(scopes)
        shuffle(racers)
        started = [
            r.start("brain", "claim", s, "--json") for r, s in zip(racers, scopes, strict=True)
        ]
        results = sorted(map(finish, started), key=lambda done: done.code)
        assert [done.code for done in results] == [0] + [1] * 7
        assert all(results[0].json["session"] in loser.out for loser in results[1:])
    assert len(a.claims()) == ROUNDS


def test_with_no_remote_worktrees_race_the_same_way(world):
    a = world.project(remote=False)
    racers = [a.worktree(f"w{n}") for n in range(6)]
    started = [racer.start("brain", "claim", "src/") for racer in racers]
    assert sorted(finish(process).code for process in started) == [0] + [1] * 5


def test_concurrent_writes_are_all_kept_and_a_clone_batches_its_own(world, a, b):
    world.remote.script("hooks/pre-receive", "#!/bin/sh\nsleep 1\n")
    writers = [a.with_env(BRAIN_SESSION=f"s{n}") for n in range(10)] + [b]
    started = [writer.start("brain", "claim", f"f{n}.py") for n, writer in enumerate(writers)]
    assert [finish(process).code for process in started] == [0] * 11
    assert len(b.claims()) == 11
    assert world.ledger_commits() < 11
