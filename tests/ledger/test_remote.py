"""The ledger's manners towards the remote, and towards the user's clone."""

import json
import os
import signal
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.world import FILES, POLICY, TOKEN, eventually, finish

ONLY_BRANCHES = """#!/bin/sh
while read old new ref; do
    case $ref in refs/heads/*) ;; *) exit 1 ;; esac
done
"""


def test_it_works_on_a_remote_that_takes_only_branches_and_forbids_deletion(world, a, b):
    world.remote.script("hooks/pre-receive", ONLY_BRANCHES)
    world.remote.git("config", "receive.denyDeletes", "true")
    world.remote.git("config", "receive.denyNonFastForwards", "true")
    a.brain("claim", "src/")
    a.brain("end")
    b.brain("claim", "src/")
    refs = world.remote.git("for-each-ref", "--format=%(refname)").out.split()
    assert refs == ["refs/heads/brain-ledger", "refs/heads/main"]


def test_a_policy_refusal_is_an_error_and_is_not_retried(world, a):
    a.brain("claim", "src/")
    world.remote.script("hooks/pre-receive", "#!/bin/sh\necho x >>tries\necho protected\nexit 1\n")
    for count, command in enumerate((["claim", "docs/", "--offline"], ["release"]), start=1):
        done = a.brain(*command, "--json", code=3)
        assert (done.codes, world.remote.read("tries")) == (["remote-refused"], "x\n" * count)
        assert "protected" in done.out
    assert (a.claims(), a.status()["outbox"]) == ([("src/", "held")], 0)


def test_someone_who_may_not_write_the_ledger_is_still_bound_by_it(world, a, b):
    world.go_offline()
    b.brain("signal", "INFO", "stuck in the outbox", "--to", "all")
    world.go_online()
    a.brain("claim", "src/auth/")
    world.remote.script("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/brain-ledger ]\n')
    b.git("commit", "-qm", "Empty", "--allow-empty")
    b.git("push", "-q")
    assert b.brain("status", "--json").codes == ["remote-refused"]
    b.commit_refused({TOKEN: "x\n"})


def test_a_demand_for_a_password_is_a_refusal_and_prompts_nobody(world, a):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        a.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/r.git")
        asker = a.with_env(no_proxy="127.0.0.1")
        done = asker.brain("claim", "src/", "--offline", "--json", code=3)
        server.shutdown()
    assert done.codes == ["remote-refused"]
    assert "terminal prompts disabled" in done.out


def test_its_branch_starts_no_ci_run_or_deployment(world):
    a = world.project({".github/workflows/ci.yml": "on: push\n"})
    a.brain("claim", "src/")
    a.brain("release")
    git = world.remote.git
    assert git("merge-base", "main", "brain-ledger", code=1).out == ""
    top = git("ls-tree", "--name-only", "brain-ledger").out.split()
    assert top == ["BRAIN-INDEX.md", "ledger.json", "live", "vercel.json"]
    assert (
        json.loads(git("show", "brain-ledger:vercel.json").out)["git"]["deploymentEnabled"] is False
    )
    subjects = git("log", "--format=%s", "brain-ledger").out.splitlines()
    assert [subject.endswith("[skip ci]") for subject in subjects] == [True, True]


def test_it_leaves_the_users_refs_index_and_hooks_alone(world, a, b):
    b.brain("claim", "docs/")
    b.commit({"README.md": "newer\n"})
    b.git("push", "-q")
    a.git("config", "push.followTags", "true")
    a.git("tag", "-am", "Private", "private")
    a.stage({TOKEN: "staged\n"})
    for hook in ("reference-transaction", "pre-push"):
        a.script(f".git/hooks/{hook}", f"#!/bin/sh\ntouch '{world.root}/woken'\n")

    def users_things():
        refs = a.git("for-each-ref", "refs/heads", "refs/remotes", "refs/tags").out
        return refs, (a.path / ".git/index").read_bytes(), (a.path / ".git/config").read_bytes()

    before = users_things()
    a.brain("claim", "src/")
    a.brain("end")
    assert users_things() == before
    assert world.remote.git("tag").out == ""
    assert not any(path.exists() for path in (world.root / "woken", a.path / ".git/FETCH_HEAD"))


def test_an_uncontended_claim_is_one_push_and_no_fetch(world, a):
    a.brain("claim", "docs/")
    for program in ("upload", "receive"):
        a.script(
            f"../{program}", f'#!/bin/sh\necho {program} >>"$0.log"\nexec git {program}-pack "$@"\n'
        )
        a.git("config", f"remote.origin.{program}pack", world.root / program)
    a.brain("claim", "src/")
    assert [path.read_text() for path in world.root.glob("*.log")] == ["receive\n"]


def test_a_push_that_lands_while_its_answer_is_lost_is_applied_once(world, a, b):
    a.brain("start")
    world.remote.script("hooks/post-receive", "#!/bin/sh\nrm hooks/post-receive\nsleep 30\n")
    a.write({POLICY: a.read(POLICY) + "ledger: {timeout: 3s}\n"})
    before = world.ledger_commits()
    assert a.brain("signal", "INFO", "once", "--to", "all", "--json").codes == []
    assert (world.ledger_commits(), len(b.inbox())) == (before + 1, 1)


def test_a_writer_killed_after_its_push_is_not_replayed(world, a, b):
    a.brain("start")
    world.go_offline()
    a.brain("signal", "INFO", "once", "--to", "all")
    world.go_online()
    world.remote.script("hooks/post-receive", "#!/bin/sh\nrm hooks/post-receive\nsleep 2\n")
    syncing = a.start("brain", "sync")
    eventually(lambda: not (world.remote.path / "hooks/post-receive").exists())
    os.kill(syncing.pid, signal.SIGKILL)
    finish(syncing)
    a.brain("sync")
    assert b.events().count("signal.sent") == 1


def test_a_ref_lock_left_by_a_killed_writer_is_cleared(a):
    a.brain("claim", "docs/")
    a.write({".git/refs/brain/ledger.lock": "", ".git/refs/brain/draft.lock": ""})
    a.brain("claim", "src/")
    assert len(a.claims("--no-sync")) == 2


def test_a_fetch_that_meets_the_fetch_of_a_killed_writer_is_tried_again(world, a, b):
    b.brain("claim", "docs/")
    met, lock = world.root / "met", a.path / ".git/refs/brain/fetched/brain-ledger.lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    # The orphan holds the ref during our first fetch, and is done by the second.
    orphan = f"if [ -e '{met}' ]; then rm -f '{lock}'; else touch '{met}' '{lock}'; fi"
    a.git("config", "remote.origin.uploadpack", f"{orphan}; git-upload-pack")
    assert a.brain("sync", "--json").json["claim_count"] == 1


def test_a_clock_that_is_hours_ahead_of_the_file_system(a):
    ahead = "import time; real = time.time; time.time = lambda: real() + 4 * 3600"
    a.run(sys.executable, "-P", "-c", f"{ahead}; import brain.__main__", "claim", "src/")
    assert a.claims() == [("src/", "held")]


def test_a_hanging_remote_times_out(world):
    a = world.project(policy="ledger: {timeout: 1s}\n")
    a.git("config", "remote.origin.uploadpack", "sleep 600 #")
    assert "no answer in 1s" in a.brain("claim", "src/", code=3).err


def test_a_remote_added_later_is_joined_but_never_as_its_first_branch(world):
    a = world.project(remote=False)
    a.brain("claim", "src/")
    world.at(".").git("init", "-q", "--bare", "remote.git")
    a.git("remote", "add", "origin", world.remote.path)
    assert a.brain("claim", "docs/", "--json").codes == ["remote-empty"]
    assert world.remote.git("for-each-ref").out == ""
    a.git("push", "-q", "origin", "main")
    a.brain("sync")
    assert world.clone("b").claims() == [("docs/", "held"), ("src/", "held")]


def test_the_push_that_fills_an_empty_remote_is_not_told_to_push(world):
    a = world.project(remote=False)
    world.at(".").git("init", "-q", "--bare", "remote.git")
    a.git("remote", "add", "origin", world.remote.path)
    assert a.git("push", "-q", "origin", "main").err == ""


def test_joining_a_remote_that_has_its_own_ledger_contests_what_collides(world, a, b):
    b.git("remote", "remove", "origin")
    b.brain("claim", "src/auth/", "docs/")
    a.brain("claim", TOKEN)
    b.git("remote", "add", "origin", world.remote.path)
    b.brain("sync")
    assert a.claims() == [("docs/", "held"), ("src/auth/", "waiting"), (TOKEN, "held")]
    assert [decision["kind"] for decision in a.status()["decisions"]] == ["tie"]


def test_the_branch_and_the_remote_can_be_chosen(world):
    a = world.project(policy="ledger: {branch: meta/claims, remote: shared}\n")
    assert a.brain("claim", "src/", "--json", code=2).codes == ["unknown-remote"]
    a.git("remote", "add", "shared", world.remote.path)
    a.brain("claim", "src/")
    assert "src/" in world.remote.git("show", "meta/claims:BRAIN-INDEX.md").out


def test_shallow_clones_and_sha256_repositories(world):
    a = world.repository("a", "--object-format=sha256")
    world.at(".").git("init", "-q", "--bare", "--object-format=sha256", "remote.git")
    a.git("remote", "add", "origin", world.remote.path)
    a.brain("init")
    a.commit(FILES)
    a.git("push", "-q", "origin", "main")
    a.brain("claim", "src/auth/")
    shallow = world.clone("shallow", "--depth=1")
    shallow.commit_refused({TOKEN: "x\n"})
    shallow.brain("claim", "docs/")
    shallow.commit({"docs/new.md": "x\n"})
    shallow.git("push", "-q")
    assert a.events().count("claim.granted") == 2
    assert not (a.path / ".git/shallow").exists()


@pytest.mark.parametrize("content", ["# Kept by hand\n", None])
def test_the_local_view_never_replaces_a_file_that_we_did_not_generate(a, content):
    a.write({".brain/BRAIN-INDEX.md": content})
    a.brain("claim", "src/auth/")
    view = a.read(".brain/BRAIN-INDEX.md")
    assert view == content if content else "| src/auth/ | write | held |" in view
    assert a.git("status", "--porcelain").out == ""


def test_a_remote_that_cannot_store_a_push_is_an_outage_and_not_a_refusal(world, a, b):
    a.brain("claim", "src/")
    world.remote.git("config", "receive.maxInputSize", "1")
    assert a.brain("release", "--json").codes == ["queued-offline"]
    world.remote.git("config", "--unset", "receive.maxInputSize")
    a.brain("sync")
    assert b.claims() == []


@pytest.mark.parametrize("said", ["write error. Out of diskspace", "Read-only file system"])
def test_trouble_with_the_clones_own_disk_is_not_blamed_on_the_remote(a, said):
    a.git("config", "remote.origin.uploadpack", f"echo 'fatal: {said}' >&2; false")
    assert a.brain("sync", "--json", code=3).codes == ["git-failed"]
