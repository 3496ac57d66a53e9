import pytest

from tests.world import TOKEN, eventually

LANDING = [("src/auth/", "landing")]


@pytest.fixture
def feature(a):
    """A worktree of `a` that holds src/auth/, with two commits there."""
    feature = a.worktree("feature")
    feature.brain("claim", "src/auth/")
    feature.commit(feature.replace(TOKEN, "line 2\n", "second\n"))
    feature.commit({"src/auth/login.py": "attempts = 5\n"})
    return feature


def squash(checkout, branch):
    checkout.git("merge", "-q", "--squash", branch)
    checkout.commit({}, message="Squashed")


def test_the_next_claimant_waits_for_the_merge_and_is_told_to_pull(a, b, feature):
    feature.brain("end")
    assert "landing" in b.brain("claim", TOKEN, code=1).err
    b.commit_refused({TOKEN: "early\n"})
    a.git("merge", "-q", "--no-ff", "-m", "Merge", "feature")
    assert b.claims() == LANDING
    a.git("push", "-q")
    assert b.brain("claim", TOKEN, "--json").codes == ["pull-first"]
    b.git("pull", "-q")
    assert b.brain("claim", TOKEN, "--json").codes == []


def test_a_clone_that_did_not_see_it_land_is_told_to_pull_too(a, b, feature):
    feature.git("push", "-q", "origin", "HEAD:main")
    feature.brain("release")
    assert a.claims() == []
    assert b.brain("claim", TOKEN, "--json").codes == ["pull-first"]


def test_a_squash_frees_the_claim_even_after_main_edits_the_same_lines(world, b, feature):
    feature.git("push", "-q")
    feature.brain("release")
    host = world.clone("host", install=False)
    host.commit(host.replace(TOKEN, "line 19\n", "nearly last\n"))
    squash(host, "origin/feature")
    host.commit(host.replace(TOKEN, "second\n", "edited again\n"))
    host.git("push", "-q", "origin", "main", ":feature")
    assert b.claims() == []


def test_a_squash_of_a_branch_that_was_never_pushed_is_seen_by_other_clones(a, b, feature):
    feature.brain("release")
    squash(a, "feature")
    a.git("push", "-q")
    b.brain("claim", "src/auth/")


def test_unpushed_work_is_asked_for_again_only_once_its_scope_changes(world, b, feature):
    b.script("../upload", '#!/bin/sh\necho >>"$0.log"\nexec git upload-pack "$@"\n')
    b.git("config", "remote.origin.uploadpack", world.root / "upload")

    def fetches():
        world.at(".").write({"upload.log": ""})
        b.brain("sync")
        return len(world.at(".").read("upload.log"))

    feature.brain("release")
    assert [fetches(), fetches()] == [3, 2]
    host = world.clone("host", install=False)
    host.commit({"README.md": "moved on\n"})
    host.git("push", "-q")
    assert [fetches(), fetches()] == [3, 2]  # the one more is for main
    feature.git("push", "-q")
    host.git("fetch", "-q")
    squash(host, "origin/feature")
    host.git("push", "-q")
    assert (fetches(), b.claims("--no-sync")) == (4, [])


def test_a_partly_landed_branch_keeps_its_claim(a, b, feature):
    feature.git("push", "-q")
    feature.brain("release")
    a.commit({"README.md": "moved on\n"})
    a.git("cherry-pick", "feature~1")
    a.git("push", "-q")
    assert b.claims() == a.claims() == LANDING
    a.git("cherry-pick", "feature")
    a.git("push", "-q")
    assert b.claims() == []


def test_a_file_renamed_on_main_does_not_look_landed(world, a, b):
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/")
    a.commit(a.replace(TOKEN, "line 2\n", "second\n"))
    a.brain("release")
    host = world.clone("host", install=False)
    host.git("mv", TOKEN, "token.py")
    host.commit({})
    host.git("push", "-q")
    assert a.claims() == LANDING


def test_post_merge_frees_it_and_shows_the_waiter_its_signal(world, b, feature):
    b.brain("claim", TOKEN, "--queue", code=1)
    feature.brain("release")
    feature.git("push", "-q", "origin", "HEAD:main")
    assert "You now hold" in b.git("pull", "-q").text
    assert b.claims("--no-sync") == [(TOKEN, "held")]


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_with_no_remote_it_lands_on_the_local_default_branch(world, how):
    a = world.project(remote=False)
    feature = a.worktree("feature")
    feature.brain("claim", "src/auth/")
    feature.commit({TOKEN: "new\n"})
    feature.brain("release")
    assert a.claims() == LANDING
    a.git("merge", "-q", "feature") if how == "merge" else squash(a, "feature")
    assert a.claims("--no-sync") == []


def test_a_claim_that_expires_with_unpushed_commits_is_landing_for_everyone(a, b):
    a.brain("claim", "src/auth/", "--ttl", "2s")
    a.commit({TOKEN: "unpushed\n"})
    eventually(lambda: b.claims() == LANDING)
    b.brain("claim", TOKEN, code=1)


def test_a_commit_needs_no_sync_to_see_that_it_landed(b, feature):
    feature.brain("release")
    feature.git("push", "-q", "origin", "HEAD:main")
    b.git("-c", "core.hooksPath=/dev/null", "pull", "-q")
    assert b.claims("--no-sync") == LANDING
    b.commit({TOKEN: "after\n"})


def test_commits_elsewhere_leave_nothing_to_land(a):
    a.brain("claim", "src/auth/")
    a.commit({"README.md": "elsewhere\n"})
    assert a.brain("release", "--json").json["released"] == ["src/auth/"]


def test_work_left_on_another_branch_still_counts(feature):
    feature.git("switch", "-qc", "other", "main")
    feature.brain("release")
    assert feature.claims() == LANDING
    feature.brain("release", "--now")
    assert feature.claims() == []


def test_work_that_was_thrown_away_does_not(feature):
    feature.git("reset", "-q", "--hard", "main")
    feature.brain("release")
    assert feature.claims() == []


def test_a_worktree_inherits_its_own_landing_claim(a, feature):
    feature.brain("end")
    feature.commit({TOKEN: "review fix\n"})
    feature.brain("claim", TOKEN)
    assert {claim["session"] for claim in a.status()["claims"]} == {feature.session}
    feature.git("push", "-q", "origin", "HEAD:main")
    assert a.claims() == [(TOKEN, "held")]


def test_a_branch_that_is_deleted_everywhere_has_nothing_left_to_land(a, feature):
    feature.git("push", "-q")
    a.git("worktree", "remove", feature.path)
    a.git("branch", "-D", "feature")
    assert "brain release --session" in a.brain("claim", TOKEN, code=1).err
    a.git("push", "-q", "origin", ":feature")
    assert a.claims() == []


def test_deleting_a_branch_after_a_squash_that_is_not_pushed_frees_nothing(a, feature):
    squash(a, "feature")
    a.git("worktree", "remove", feature.path)
    a.git("branch", "-D", "feature")
    assert a.claims() == LANDING


def test_a_branch_that_a_reviewer_touched_up_lands_too(world, b, feature):
    feature.git("push", "-q")
    feature.brain("end")
    host = world.clone("host", "-b", "feature", install=False)
    host.commit(host.replace(TOKEN, "second\n", "suggested\n"))
    host.git("switch", "-q", "main")
    squash(host, "feature")
    host.git("push", "-q", "origin", "main", "feature")
    b.git("fetch", "-q")
    assert b.claims() == []


def test_status_remembers_what_it_has_worked_out_about_landing(world):
    tasks = [[f"task{task}/file{number}.py" for number in range(15)] for task in range(5)]
    lines = "".join(f"line {number}\n" for number in range(20))
    a = world.project({path: lines for paths in tasks for path in paths})
    for number, paths in enumerate(tasks):
        worker = a.worktree(f"task{number}")
        worker.brain("claim", *paths)
        worker.commit(dict.fromkeys(paths, f"{lines}more\n"))
        worker.git("push", "-q")
        worker.brain("release")
    a.commit({path: f"# Header\n{lines}" for paths in tasks for path in paths}, "--no-verify")
    a.git("push", "-q", "--no-verify")
    assert [state for _, state in a.claims()] == ["landing"] * 75
    trace = world.root / "trace"
    a.with_env(GIT_TRACE=str(trace)).status()
    assert 0 < trace.read_text().count("trace: built-in:") <= 20
