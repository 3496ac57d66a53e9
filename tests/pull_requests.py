"""A pull request, and its checkout, as GitHub makes them."""

import time


def merge_ref_checkout(world, author):
    """One commit, detached: the merge of the author's HEAD into main. No branch is fetched."""
    author.git("push", "-qf", "--no-verify", world.remote.path, "HEAD:refs/pull/1/head")
    tree = world.remote.git("merge-tree", "--write-tree", "main", "refs/pull/1/head").out.strip()
    merge = world.remote.git("commit-tree", "-m", "Merge", "-p", "main", "-p", author.rev(), tree)
    world.remote.git("update-ref", "refs/pull/1/merge", merge.out.strip())
    runner = world.repository(f"runner-{time.time_ns()}")
    runner.git("remote", "add", "origin", world.remote.path.as_uri())
    runner.git("fetch", "-q", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge")
    runner.git("checkout", "-q", "refs/remotes/pull/1/merge")
    return runner


def errors(checkout, *options):
    """The codes that make `brain check` fail."""
    done = checkout.brain("check", "--base", "origin/main", "--json", *options, code=None)
    codes = sorted({f["code"] for f in done.json["findings"] if f["severity"] == "error"})
    assert done.code == int(bool(codes)), done.text
    return codes


def verdict(world, author):
    return errors(merge_ref_checkout(world, author))
