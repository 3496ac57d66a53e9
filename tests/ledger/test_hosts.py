"""If `git push` can sign in and is accepted, so is the ledger."""

import os
import sys

import pytest

from benchmarks.git_server import PASSWORD, git_server
from benchmarks.sandbox import Sandbox
from tests.keys import Key
from tests.world import POLICY

WANTS_SIGNATURES = """#!/bin/sh
while read old new ref; do
    git cat-file commit "$new" | grep -q '^gpgsig' && continue
    printf '\\n\\n=====\\nGH006: Protected branch update failed.\\n\\n- Commits must be signed.\\n'
    exit 1
done
"""


def sign_with(checkout, key_file):
    checkout.git("config", "commit.gpgsign", "true")
    checkout.git("config", "gpg.format", "ssh")
    checkout.git("config", "user.signingkey", key_file)


def is_signed(world):
    return "\ngpgsig " in world.remote.git("cat-file", "commit", "brain-ledger").out


def test_the_ledger_is_signed_once_the_remote_wants_it(world, a, b):
    sign_with(a, Key(world, "agent").path)
    a.brain("claim", "docs/")
    assert not is_signed(world)

    world.remote.script(
        "hooks/pre-receive", WANTS_SIGNATURES.replace("while", "echo >>tries; while")
    )
    a.brain("claim", "src/")
    a.brain("release", "docs/")
    assert (is_signed(world), len(world.remote.read("tries"))) == (True, 3)
    assert b.claims() == [("src/", "held")]
    assert b.events().count("claim.granted") == 2
    a.brain("doctor")


def test_a_refusal_is_shown_in_the_hosts_words_and_doctor_finds_it(world, a, b):
    a.brain("claim", "docs/")
    world.remote.script("hooks/pre-receive", WANTS_SIGNATURES)
    said = "GH006: Protected branch update failed.; - Commits must be signed."
    assert said in a.brain("claim", "src/", code=3).err
    for checkout in (a, b):  # one that was refused, and one that never tried
        assert said in checkout.brain("doctor", code=1).out


def test_a_key_that_needs_a_passphrase_prompts_nobody(world, a):
    a.run("ssh-keygen", "-qt", "ed25519", "-N", "secret", "-f", world.root / "locked")
    a.script("../askpass", f"#!/bin/sh\ntouch '{world.root}/asked'\n")
    sign_with(a, world.root / "locked")
    world.remote.script("hooks/pre-receive", WANTS_SIGNATURES)
    desktop = a.with_env(SSH_ASKPASS=str(world.root / "askpass"), DISPLAY=":0")
    done = desktop.brain("claim", "src/", "--json", code=3)
    assert done.codes == ["remote-refused", "signing-failed"]
    assert not (world.root / "asked").exists()


@pytest.mark.parametrize("fault", ["Internal Server Error", "fatal error in commit_refs"])
def test_a_passing_fault_is_tried_again_and_then_waits_in_the_outbox(world, a, b, fault):
    failing = f"#!/bin/sh\necho '{fault}'\n{{}}exit 1\n"
    world.remote.script("hooks/pre-receive", failing.format("rm hooks/pre-receive\n"))
    assert a.brain("claim", "src/", "--json").codes == []

    world.remote.script("hooks/pre-receive", failing.format(""))
    assert "queued-offline" in a.brain("release", "--json").codes
    (world.remote.path / "hooks/pre-receive").unlink()
    a.brain("sync")
    assert b.claims() == []


def test_a_fetch_that_meets_a_passing_fault_is_tried_again(world, a):
    met = world.root / "met"
    once = f"[ -e '{met}' ] || {{ touch '{met}'; echo '502 Bad Gateway' >&2; exit 1; }}"
    a.git("config", "remote.origin.uploadpack", f"{once}; git-upload-pack")
    assert a.brain("status", "--json").codes == []


@pytest.fixture
def behind_a_password(world, a):
    with git_server(Sandbox(world.root)) as server:
        world.env["no_proxy"] = "127.0.0.1"
        a.git(
            "remote",
            "set-url",
            "origin",
            server.url("me", "remote.git").replace(f":{PASSWORD}", ""),
        )
        yield a


def test_signing_in_through_an_askpass_program(world, behind_a_password):
    behind_a_password.script("../askpass", f"#!/bin/sh\necho {PASSWORD}\n")
    behind_a_password.with_env(GIT_ASKPASS=str(world.root / "askpass")).brain("claim", "src/")


def test_an_askpass_program_that_waits_is_ended(world, behind_a_password):
    a = behind_a_password
    a.script("../askpass", "#!/bin/sh\nsleep 600\n")
    a.write({POLICY: a.read(POLICY) + "ledger: {timeout: 1s}\n"})
    done = a.with_env(GIT_ASKPASS=str(world.root / "askpass")).brain("claim", "src/", code=3)
    assert "no answer in 1s" in done.err


def test_signing_in_through_settings_for_a_linked_folder(world, behind_a_password):
    (world.root / "work").symlink_to(world.root)
    helper = f'[credential]\nhelper = "!echo password={PASSWORD}; :"\n'
    behind_a_password.write({"../work.inc": helper})
    condition = f"includeIf.gitdir:{world.root}/work/.path"
    behind_a_password.git("config", "--global", condition, world.root / "work.inc")
    assert behind_a_password.brain("claim", "src/", "--json", code=3).codes == ["remote-refused"]

    through_link = world.at("work/a").with_env(PWD=str(world.root / "work/a"))
    through_link.git("fetch", "-q")
    through_link.brain("claim", "src/")


THROTTLE = """
import os, time
while data := os.read(0, 20_000):
    os.write(1, data)
    time.sleep(0.03)
"""


def test_a_slow_download_outlasts_the_time_out_while_data_arrives(world):
    a = world.project(policy="ledger: {timeout: 1s}\n")
    a.git("switch", "-qc", "large")
    a.commit({"large.bin": os.urandom(2_500_000)})
    a.git("push", "-q", "--no-verify")
    runner = world.clone("runner", "--depth=1", install=False)
    runner.write({"../throttle.py": THROTTLE})
    slow = (
        f'slow() {{ git-upload-pack "$@" | "{sys.executable}" "{world.root}/throttle.py"; }}; slow'
    )
    runner.git("config", "remote.origin.uploadpack", slow)
    assert runner.brain("check", "--base", "main", "--head", a.rev(), "--json").json["ok"]
