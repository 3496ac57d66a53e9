from tests.world import POLICY, TOKEN

LONG_AGO = {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}


def test_a_trespass_made_with_no_verify_fails_at_push(a, intruder):
    intruder.commit({TOKEN: "x\n"}, "--no-verify")
    intruder.commit({"README.md": "hiding it\n"})
    said = intruder.refused("push")
    assert a.session in said
    assert intruder.rev("HEAD~1")[:10] in said


def test_a_trespass_made_with_a_cherry_pick_fails_at_push(intruder):
    intruder.git("switch", "-qc", "old")
    intruder.with_env(**LONG_AGO).commit({TOKEN: "x\n"}, "--no-verify")
    intruder.git("switch", "-q", "intruder")
    intruder.git("cherry-pick", "old")
    intruder.refused("push")


def test_a_push_is_judged_against_fresh_claims(a, b):
    a.brain("claim", "src/auth/")
    b.commit({TOKEN: "the commit could not know\n"})
    b.refused("push")


def test_it_is_the_net_change_that_counts(intruder):
    intruder.commit({TOKEN: "x\n"}, "--no-verify")
    intruder.git("revert", "--no-edit", "HEAD")
    intruder.git("push", "-q")


def test_every_ref_is_judged_and_deletions_and_tags_of_blobs_pass(intruder):
    intruder.git("branch", "clean")
    intruder.commit({TOKEN: "x\n"}, "--no-verify")
    intruder.refused("push", "origin", "clean", "intruder")
    intruder.git("tag", "blob", "HEAD:README.md")
    intruder.git("push", "-q", "origin", "clean", "blob")
    intruder.git("push", "-q", "origin", ":clean")


def test_a_commit_older_than_the_claim_may_go_to_a_side_branch_but_not_land(intruder):
    intruder.with_env(**LONG_AGO).commit({TOKEN: "x\n"}, "--no-verify")
    assert "older than the claim" in intruder.git("push").err
    intruder.refused("push", "origin", "HEAD:main")


def test_the_holders_earlier_unlabelled_commits_are_its_own_even_once_rebased(a, b):
    a.commit({TOKEN: "before the claim\n"})
    a.brain("claim", "src/auth/")
    b.commit({"README.md": "moved on\n"})
    b.git("push", "-q")
    a.git("pull", "-q", "--rebase")
    a.git("push", "-q", "origin", "HEAD:feature")
    b.git("pull", "-q", "origin", "feature")
    b.git("push", "-q")
    assert b.read(TOKEN) == "before the claim\n"


def test_the_holder_does_not_launder_another_sessions_trespass(a, intruder):
    intruder.brain("start")
    intruder.commit({TOKEN: "x\n"}, "--no-verify")
    a.git("pull", "-q", intruder.path, "intruder")
    assert intruder.session in a.refused("push", "origin", "HEAD:main")


def test_a_branch_cannot_choose_its_own_judge(intruder):
    own = "default_branch: intruder\nledger: {branch: elsewhere}\n"
    intruder.commit({TOKEN: "x\n", POLICY: own}, "--no-verify")
    said = intruder.refused("push")
    assert "rotate tokens" in said
    assert "Invariant" in said
