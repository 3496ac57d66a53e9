from tests.world import TOKEN


def test_a_claim_needs_the_remote_unless_told_otherwise(world, a, b):
    other = a.worktree("other")
    world.go_offline()
    assert "--offline" in a.brain("claim", "src/auth/", code=3).err
    a.brain("sync", code=3)
    assert a.claims() == []

    a.brain("claim", "src/auth/", "--offline")
    assert [claim["provisional"] for claim in other.status()["claims"]] == [True]
    other.brain("claim", TOKEN, "--offline", code=1)
    other.commit_refused({TOKEN: "x\n"})
    assert b.claims() == []

    world.go_online()
    other.brain("sync")
    (claim,) = b.status()["claims"]
    assert (claim["session"], claim["state"], claim["provisional"]) == (a.session, "held", False)


def test_a_provisional_claim_that_collides_becomes_a_contest(world, a, b):
    b.brain("claim", TOKEN)
    world.go_offline()
    a.brain("claim", "src/auth/", "--offline")
    assert a.brain("signal", "INFO", "Away", "--to", "all").out == "Will send INFO to all.\n"
    world.go_online()
    assert a.brain("sync", "--json").codes == ["offline-claim-lost"]
    assert a.claims() == [("src/auth/", "waiting"), (TOKEN, "held")]
    assert [decision["kind"] for decision in b.status()["decisions"]] == ["tie"]
    assert [signal["type"] for signal in a.inbox()] == ["BLOCKED_ON"]


def test_an_offline_request_to_queue_stays_one(world, a):
    a.brain("claim", TOKEN)
    world.go_offline()
    a.worktree("other").brain("claim", TOKEN, "--offline", "--queue", "--mode", "dev", code=1)
    world.go_online()
    assert (a.holder(TOKEN), a.status()["decisions"]) == (a.session, [])


def test_releases_renewals_and_signals_wait_and_are_replayed_on_the_remotes_tip(world, a, b):
    a.brain("claim", "src/auth/", "docs/", "--ttl", "10m")
    b.brain("claim", TOKEN, "--queue", code=1)
    world.go_offline()
    a.brain("release", "src/auth/")
    (renewed,) = a.brain("renew", "--ttl", "5h", "--json").json["claims"]
    assert a.brain("signal", "INFO", "From the train", "--to", "all", "--json").codes == [
        "queued-offline"
    ]
    assert (a.claims(), a.status()["outbox"]) == ([("docs/", "held")], 3)
    world.go_online()
    assert a.brain("sync", "--json").json["sent"] == 3
    assert b.claims() == [("docs/", "held"), (TOKEN, "held")]
    assert renewed in b.status()["claims"]
    assert "From the train" in [signal["message"] for signal in b.inbox()]


def test_an_offline_release_still_lands(world, a, b):
    a.brain("claim", "src/auth/")
    world.go_offline()
    a.commit({TOKEN: "offline\n"})
    a.brain("end")
    world.go_online()
    a.brain("sync")
    assert b.claims() == [("src/auth/", "landing")]


def test_a_commit_never_talks_to_the_remote(world, intruder):
    for program in ("uploadpack", "receivepack"):
        intruder.git("config", f"remote.origin.{program}", f"touch '{world.root}/called' #")
    intruder.commit({"README.md": "x\n"})
    intruder.commit_refused({TOKEN: "x\n"})
    assert not (world.root / "called").exists()


def test_pre_push_warns_and_uses_what_it_has(world, intruder):
    world.at(".").git("clone", "-q", "--bare", "remote.git", "backup.git")
    world.go_offline()
    intruder.commit({"README.md": "x\n"})
    assert "unreachable" in intruder.git("push", "../backup.git", "HEAD").err
    intruder.commit({TOKEN: "x\n"}, "--no-verify")
    intruder.refused("push", "../backup.git", "HEAD")
